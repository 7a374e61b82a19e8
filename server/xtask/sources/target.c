// Each target's own intrinsics and vector types.
#if defined(_WIN32)
void risky(int *);
int guarded(int value) {
  __try {
    __try { risky(&value); } __finally { value++; }
  } __except (value == __exception_code()) { return -1; }
  return value;
}
#elif defined(__x86_64__)
#include <immintrin.h>
__m512 blend(__m512 values, __m512i places, const float *table, __mmask16 mask, __m256i bytes) {
  __m512 gathered = _mm512_mask_i32gather_ps(values, mask, places, table, 4);
  _mm_sfence();
  mask ^= _mm_crc32_u32(_mm256_movemask_epi8(_mm256_shuffle_epi8(bytes, bytes)), __rdtsc());
  return _mm512_mask_add_round_ps(values, mask, gathered, _mm512_maskz_loadu_ps(mask, table), 8);
}
#elif defined(__aarch64__)
#include <arm_sve.h>
float pairs(float *values, int count) {
  svfloat32_t total = svdup_f32(0);
  for (int index = 0; index < count; index += svcntw()) {
    svbool_t active = svwhilelt_b32(index, count);
    svfloat32x2_t pair = svld2(active, values + 2 * index);
    total = svmla_m(active, total, svget2(pair, 0), svget2(pair, 1));
    svst1(svcmpgt(active, total, 0.0f), values + index, total);
  }
  return svaddv(svptrue_b32(), total);
}
#elif defined(__riscv)
#include <riscv_vector.h>
void pairs(float *values, size_t count) {
  for (size_t step; count; count -= step, values += step) {
    step = __riscv_vsetvl_e32m2(count);
    vfloat32m2x2_t pair = __riscv_vlseg2e32_v_f32m2x2(values, step);
    vfloat32m2_t left = __riscv_vget_f32m2(pair, 0), right = __riscv_vget_f32m2(pair, 1);
    __riscv_vse32(__riscv_vmfgt(left, right, step), values, __riscv_vfmacc(left, 2.0f, right, step), step);
  }
}
#elif defined(__hexagon__)
#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>
HVX_Vector larger(HVX_Vector left, HVX_Vector right, int shift) {
  HVX_VectorPair products = Q6_Ww_vmpy_VhVh(left, right);
  HVX_Vector shifted = Q6_Vw_vasr_VwR(Q6_V_lo_W(products), __builtin_HEXAGON_A2_addsat(shift, 1));
  return Q6_V_vmux_QVV(Q6_Q_vcmp_gt_VwVw(left, right), shifted, right);
}
#elif defined(__wasm__)
#include <wasm_simd128.h>
static __externref_t table[0];
int mix(v128_t left, v128_t right, __externref_t host) {
  __builtin_wasm_table_set(table, 0, host);
  v128_t mixed = wasm_i8x16_swizzle(wasm_i32x4_dot_i16x8(left, right), right);
  return wasm_i8x16_bitmask(mixed) + __builtin_wasm_memory_grow(0, 1);
}
#endif
