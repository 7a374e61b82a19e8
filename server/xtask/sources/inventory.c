// An ordinary small C program that needs no headers.
typedef __SIZE_TYPE__ size_t;
void *malloc(size_t);
void free(void *);
int printf(const char *, ...);

enum state { EMPTY, STOCKED, ORDERED, RETIRED };
struct part {
  const char *name;
  unsigned count : 20, shelf : 12;
  enum state state;
  union { double weight; long long serial; } detail;
  struct part *next;
};
static struct part *buckets[64];
_Thread_local int last_error;

static unsigned hash(const char *name) {
  unsigned value = 2166136261u;
  while (*name) value = (value ^ (unsigned char)*name++) * 16777619u;
  return value % 64;
}

static int same(const char *left, const char *right) {
  for (; *left && *left == *right; left++) right++;
  return *left == *right;
}

struct part *find(const char *name) {
  for (struct part *part = buckets[hash(name)]; part; part = part->next)
    if (same(part->name, name)) return part;
  return 0;
}

struct part *stock(const char *name, unsigned count) {
  struct part *part = find(name);
  if (!part) {
    if (!(part = malloc(sizeof *part))) return last_error = 12, part;
    *part = (struct part){.name = name, .next = buckets[hash(name)]};
    buckets[hash(name)] = part;
  }
  part->count += count;
  part->state = part->count ? STOCKED : EMPTY;
  return part;
}

double report(int width) {
  double weights[width], total = 0;
  for (int index = 0; index < width; index++) {
    weights[index] = 0;
    for (struct part *part = buckets[index % 64]; part; part = part->next) switch (part->state) {
      case STOCKED: weights[index] += part->detail.weight * part->count; break;
      case ORDERED: printf("%s: order %lld\n", part->name, part->detail.serial); break;
      case RETIRED: free(part); break;
      default: continue;
      }
    total += weights[index];
  }
  return total;
}

int sum(int count, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, count);
  int total = 0;
  while (count--) total += __builtin_va_arg(arguments, int);
  __builtin_va_end(arguments);
  return total;
}

int interpret(const unsigned char *code) {
  static const void *steps[] = {&&increment, &&twice, &&stop};
  int value = 0;
increment: value++; goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
stop: return value;
}
