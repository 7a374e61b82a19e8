// Atomics, generic intrinsics, inline assembly and attributes, on any target.
typedef float floats __attribute__((vector_size(16)));
typedef int integers __attribute__((vector_size(16)));
typedef float matrix __attribute__((matrix_type(2, 2)));
_Atomic int counter;
_Atomic float level;
extern int optional __attribute__((weak));
__attribute__((used, annotate("kept"))) static const char tag[] = "tag\0\xff";

int atomics(int *shared, int expected) {
  counter++;
  level += 1.5f;
  __atomic_store_n(shared, __atomic_load_n(shared, __ATOMIC_ACQUIRE) + 1, __ATOMIC_RELEASE);
  __atomic_compare_exchange_n(shared, &expected, 3, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_signal_fence(__ATOMIC_ACQUIRE);
  return __atomic_fetch_nand(shared, 1, __ATOMIC_RELAXED) + __atomic_fetch_max(shared, 2, __ATOMIC_SEQ_CST);
}

unsigned bits(unsigned value, char *restrict to, const char *from) {
  unsigned product;
  __builtin_assume(value != 0);
  __builtin_prefetch(from, 0, 3);
  __builtin_memcpy(__builtin_assume_aligned(to, 16), from, value);
  __builtin_memset(to, 0, __builtin_dynamic_object_size(to, 0) & 63);
  if (__builtin_expect(__builtin_mul_overflow(value, value, &product), 0)) __builtin_trap();
  return __builtin_popcount(value) + __builtin_clz(value) + __builtin_bswap32(product) +
         __builtin_rotateleft32(value, 7) + __builtin_constant_p(value) + (&optional != 0);
}

float vectors(floats left, floats right, integers counts) {
  floats mixed = __builtin_shufflevector(left, __builtin_elementwise_fma(left, right, left), 0, 5, 2, 7);
  return __builtin_reduce_maximum(mixed) + __builtin_reduce_add(__builtin_elementwise_add_sat(counts, counts));
}

void square(matrix *value) { *value = __builtin_matrix_transpose(*value) * *value; }
long double wide(long double value, _Complex double pair) { return value * 0.1L + __real__(pair * pair); }
unsigned _BitInt(77) odd(unsigned _BitInt(77) value) { return value * value + __builtin_isnan((double)value); }

int assembly(int value) {
  __asm__ volatile("" : "+r"(value) : "m"(counter), "i"(4) : "memory");
  __asm__ goto("" : : "r"(value) : : failed);
  return value;
failed:
  return -1;
}

__attribute__((constructor, cold)) static void start(void) { counter = assembly(1); }
int other_name(int) __attribute__((alias("assembly")));
