// One very long function, or with -DTABLE or -DPOINTERS one very large global.
#define TIMES_5(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
#define TIMES_10(...) TIMES_5(__VA_ARGS__) TIMES_5(__VA_ARGS__)
#define TIMES_2500(...) TIMES_5(TIMES_5(TIMES_10(TIMES_10(__VA_ARGS__))))

#ifdef TABLE
#define ENTRIES 1779033703, -1150833019, 1013904242, -1521486534, 1359893119,
const int table[] = {TIMES_2500(TIMES_10(TIMES_5(ENTRIES)))};
#elif defined POINTERS
extern char pool[];
#define ENTRIES pool + 1033, pool + 19, pool + 904242, 0, pool + 6534,
const char *const table[] = {TIMES_2500(TIMES_10(ENTRIES ENTRIES))};
#else
int observe(int);
int long_function(int *values, int total) {
  TIMES_2500(if (values[total] > 7) total += observe(total ^ 3) * 5 - 1;)
  return total;
}
#endif
