// The C names of conversions between registers (C-API/reg/data_type_convert). A name has the two types, then the
// rounding, then `_sat` if it saturates, and then `_v2` to `_v4` for the narrow element's position.
#pragma once

#include "ascsim/api/c/registers.h"

#define ASCSIM_CAST(name, To, From, rounding, saturation, position)                                                  \
  inline void name(vector_##To& dst, const vector_##From& src, const vector_bool& mask, ASCSIM_SITE) {               \
    using namespace ascsim::isa;                                                                                     \
    reg::cast({position, reg::Saturation::saturation, Rounding::rounding, false}, AscendC::Reg::inner::operand(dst), \
              AscendC::Reg::inner::operand(src), mask, {#name, site});                                               \
  }
#define ASCSIM_AT_1(name, ...) ASCSIM_CAST(name, __VA_ARGS__, 0)
#define ASCSIM_AT_2(name, ...) ASCSIM_AT_1(name, __VA_ARGS__) ASCSIM_CAST(name##_v2, __VA_ARGS__, 1)
#define ASCSIM_AT_4(name, ...) \
  ASCSIM_AT_2(name, __VA_ARGS__) ASCSIM_CAST(name##_v3, __VA_ARGS__, 2) ASCSIM_CAST(name##_v4, __VA_ARGS__, 3)
// A conversion that cannot overflow, and one that can.
#define ASCSIM_SAFE(name, To, From, positions, rounding) ASCSIM_AT_##positions(name, To, From, rounding, unstated)
#define ASCSIM_SAT(name, To, From, positions, rounding) \
  ASCSIM_AT_##positions(name, To, From, rounding, off) ASCSIM_AT_##positions(name##_sat, To, From, rounding, on)
#define ASCSIM_ROUNDED(FORM, name, ...)       \
  FORM(name##_rn, __VA_ARGS__, nearest_even)  \
  FORM(name##_rna, __VA_ARGS__, nearest_away) \
  FORM(name##_rd, __VA_ARGS__, down)          \
  FORM(name##_ru, __VA_ARGS__, up)            \
  FORM(name##_rz, __VA_ARGS__, toward_zero)

ASCSIM_ROUNDED(ASCSIM_SAT, asc_float2half, half, float, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_float2bfloat16, bfloat16_t, float, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_float2int16, int16_t, float, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_float2int32, int32_t, float, 1)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_float2int64, int64_t, float, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_half2int4x2, int4x2_t, half, 4)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_half2int8, int8_t, half, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_half2uint8, uint8_t, half, 2)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_half2int16, int16_t, half, 1)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_bfloat162half, half, bfloat16_t, 1)
ASCSIM_ROUNDED(ASCSIM_SAT, asc_bfloat162int32, int32_t, bfloat16_t, 2)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_half2int32, int32_t, half, 2)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_half2bfloat16, bfloat16_t, half, 1)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t, 4)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t, 4)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_int162half, half, int16_t, 1)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_int322float, float, int32_t, 1)
ASCSIM_ROUNDED(ASCSIM_SAFE, asc_int642float, float, int64_t, 2)
ASCSIM_SAT(asc_float2half_ro, half, float, 2, odd)
ASCSIM_SAT(asc_float2e4m3_rn, fp8_e4m3fn_t, float, 4, nearest_even)
ASCSIM_SAT(asc_float2e5m2_rn, fp8_e5m2_t, float, 4, nearest_even)
ASCSIM_SAT(asc_float2hif8_rna, hifloat8_t, float, 4, nearest_away)
ASCSIM_SAT(asc_float2hif8_rh, hifloat8_t, float, 4, hybrid)
ASCSIM_SAT(asc_half2hif8_rna, hifloat8_t, half, 2, nearest_away)
ASCSIM_SAT(asc_half2hif8_rh, hifloat8_t, half, 2, hybrid)
ASCSIM_SAT(asc_int162uint8, uint8_t, int16_t, 2, none)
ASCSIM_SAT(asc_uint162uint8, uint8_t, uint16_t, 2, none)
ASCSIM_SAT(asc_int322uint8, uint8_t, int32_t, 4, none)
ASCSIM_SAT(asc_int322int16, int16_t, int32_t, 2, none)
ASCSIM_SAT(asc_int322uint16, uint16_t, int32_t, 2, none)
ASCSIM_SAT(asc_uint322uint8, uint8_t, uint32_t, 4, none)
ASCSIM_SAT(asc_uint322int16, int16_t, uint32_t, 2, none)
ASCSIM_SAT(asc_uint322uint16, uint16_t, uint32_t, 2, none)
ASCSIM_SAT(asc_int642int32, int32_t, int64_t, 2, none)
ASCSIM_SAFE(asc_half2float, float, half, 2, none)
ASCSIM_SAFE(asc_bfloat162float, float, bfloat16_t, 2, none)
ASCSIM_SAFE(asc_e4m32float, float, fp8_e4m3fn_t, 4, none)
ASCSIM_SAFE(asc_e5m22float, float, fp8_e5m2_t, 4, none)
ASCSIM_SAFE(asc_hif82float, float, hifloat8_t, 4, none)
ASCSIM_SAFE(asc_hif82half, half, hifloat8_t, 2, none)
ASCSIM_SAFE(asc_e2m1x22bfloat16, bfloat16_t, fp4x2_e2m1_t, 4, none)
ASCSIM_SAFE(asc_e1m2x22bfloat16, bfloat16_t, fp4x2_e1m2_t, 4, none)
ASCSIM_SAFE(asc_int4x22half, half, int4x2_t, 4, none)
ASCSIM_SAFE(asc_int4x22bfloat16, bfloat16_t, int4x2_t, 4, none)
ASCSIM_SAFE(asc_int4x22int16, int16_t, int4x2_t, 4, none)
ASCSIM_SAFE(asc_int82half, half, int8_t, 2, none)
ASCSIM_SAFE(asc_int82int16, int16_t, int8_t, 2, none)
ASCSIM_SAFE(asc_int82int32, int32_t, int8_t, 4, none)
ASCSIM_SAFE(asc_uint82half, half, uint8_t, 2, none)
ASCSIM_SAFE(asc_uint82uint16, uint16_t, uint8_t, 2, none)
ASCSIM_SAFE(asc_uint82uint32, uint32_t, uint8_t, 4, none)
ASCSIM_SAFE(asc_int162float, float, int16_t, 2, none)
ASCSIM_SAFE(asc_int162int32, int32_t, int16_t, 2, none)
ASCSIM_SAFE(asc_int162uint32, uint32_t, int16_t, 2, none)
ASCSIM_SAFE(asc_uint162uint32, uint32_t, uint16_t, 2, none)
ASCSIM_SAFE(asc_int322int64, int64_t, int32_t, 2, none)

#undef ASCSIM_ROUNDED
#undef ASCSIM_SAT
#undef ASCSIM_SAFE
#undef ASCSIM_AT_4
#undef ASCSIM_AT_2
#undef ASCSIM_AT_1
#undef ASCSIM_CAST
