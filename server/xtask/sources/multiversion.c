// Functions whose features differ from those of the translation unit.
#if defined(__x86_64__)
#include <immintrin.h>
__attribute__((target("avx2"))) void multiply(__m256i *out, const __m256i *in) {
  *out = _mm256_madd_epi16(in[0], in[1]);
}
__attribute__((target("arch=icelake-server"))) void accumulate(__m512i *out, const __m512i *in) {
  *out = _mm512_dpbusd_epi32(*out, in[0], in[1]);
}
__attribute__((target("avxvnni"))) void accumulate_narrow(__m256i *out, const __m256i *in) {
  *out = _mm256_dpbusd_avx_epi32(*out, in[0], in[1]);
}
__attribute__((target("default"))) unsigned deposit(unsigned value) { return value; }
__attribute__((target("bmi2,no-sse4.2"))) unsigned extract(unsigned value) { return _pext_u32(value, 85); }
__attribute__((target("bmi2"))) unsigned deposit(unsigned value) { return _pdep_u32(value, 85); }
__attribute__((cpu_specific(haswell))) int shuffle(const __m256i *in) { return _mm256_testz_si256(in[0], in[1]); }
__attribute__((cpu_specific(generic))) int shuffle(const __m256i *in) { return 0; }
__attribute__((cpu_dispatch(generic, haswell))) int shuffle(const __m256i *in);
#define CLONES "avx512f", "arch=x86-64-v3", "default"
#elif defined(__aarch64__)
#include <arm_acle.h>
#include <arm_sme.h>
__attribute__((target("+sve2"))) void multiply(int *out, const int *in) {
  svint32_t values = svld1(svptrue_b32(), in);
  svst1(svptrue_b32(), out, svqdmulh(values, values));
}
__attribute__((target("+sme"))) void stream(int *out, const int *in) __arm_streaming {
  svint32_t values = svld1(svptrue_b32(), in);
  svst1(svptrue_b32(), out, svqdmulh(values, values));
}
__attribute__((target_version("crc"))) unsigned deposit(unsigned value) { return __crc32w(0, value); }
__attribute__((target_version("default"))) unsigned deposit(unsigned value) { return value; }
#define CLONES "sve2", "dotprod", "default"
#elif defined(__riscv)
#include <riscv_vector.h>
__attribute__((target("arch=+zve32x"))) void multiply(int *out, const int *in) {
  vint32m1_t values = __riscv_vle32_v_i32m1(in, 4);
  __riscv_vse32(out, __riscv_vmul(values, values, 4), 4);
}
__attribute__((target("arch=+zbkc"))) unsigned deposit(unsigned value) { return __builtin_riscv_clmul_32(value, 85); }
#define CLONES "arch=+v", "arch=+zbb", "default"
#endif

__attribute__((target_clones(CLONES))) int sum(const int *values, int count) {
  int total = 0;
  for (int index = 0; index < count; index++) total += values[index];
  return total + deposit(count);
}
