// The C interface: element-wise vector instructions.
#pragma once

#include "ascsim/api/c/common.h"

// Each macro declares a function's count form and its strided form. `...` is a statement that issues `form`, the
// destination `dst` and `sources`.
#define ASCSIM_C_FORMS(name, templates, operands, terms, strides, layout, ...)                         \
  ASCSIM_C_FUNCTION(name, templates, (ASCSIM_C_LIST operands, int32_t count),                          \
                    const lowering::Form form = lowering::Form::first(count);                          \
                    const lowering::Sources sources = {ASCSIM_C_LIST terms}; __VA_ARGS__)              \
  ASCSIM_C_FUNCTION(name, templates,                                                                   \
                    (ASCSIM_C_LIST operands, ascsim::lowering::Repeats repeat, ASCSIM_C_LIST strides), \
                    const lowering::Form form = c_api::strided(repeat, ASCSIM_C_LIST layout);          \
                    const lowering::Sources sources = {ASCSIM_C_LIST terms}; __VA_ARGS__)

#define ASCSIM_C_TWO_STRIDES \
  uint16_t dst_block_stride, uint16_t src_block_stride, uint16_t dst_repeat_stride, uint16_t src_repeat_stride
#define ASCSIM_C_TWO_LAYOUTS \
  {dst_block_stride, dst_repeat_stride}, { src_block_stride, src_repeat_stride }
#define ASCSIM_C_THREE_STRIDES                                                                               \
  uint8_t dst_block_stride, uint8_t src0_block_stride, uint8_t src1_block_stride, uint8_t dst_repeat_stride, \
      uint8_t src0_repeat_stride, uint8_t src1_repeat_stride
#define ASCSIM_C_THREE_LAYOUTS                                                      \
  {dst_block_stride, dst_repeat_stride}, {src0_block_stride, src0_repeat_stride}, { \
    src1_block_stride, src1_repeat_stride                                           \
  }

#define ASCSIM_C_MAP(api, op, ...) \
  lowering::map(lowering::operation<T, U>(api, isa::MapOp::op, __VA_ARGS__), c_api::local(dst), sources, form, site)

#define ASCSIM_C_ONE_SOURCE(name, templates, ...)                                                                 \
  ASCSIM_C_FORMS(name, templates,                                                                                 \
                 (__ubuf__ ascsim::lowering::Exactly<T> * dst, const __ubuf__ ascsim::lowering::Exactly<U>* src), \
                 (c_api::vector(src), {}), (ASCSIM_C_TWO_STRIDES), (ASCSIM_C_TWO_LAYOUTS), __VA_ARGS__)
#define ASCSIM_C_UNARY(name, api, op)                                                           \
  ASCSIM_C_FORMS(name, (typename T, typename U = T), (__ubuf__ T * dst, const __ubuf__ T* src), \
                 (c_api::vector(src), {}), (ASCSIM_C_TWO_STRIDES), (ASCSIM_C_TWO_LAYOUTS), ASCSIM_C_MAP(api, op, 0))
#define ASCSIM_C_SCALAR(name, api, op)                                                                           \
  ASCSIM_C_FORMS(name, (typename T, typename U),                                                                 \
                 (__ubuf__ T * dst, const __ubuf__ U* src, ascsim::lowering::Exactly<U> value),                  \
                 (c_api::vector(src), lowering::term<U>(value)), (ASCSIM_C_TWO_STRIDES), (ASCSIM_C_TWO_LAYOUTS), \
                 ASCSIM_C_MAP(api, op, 0))
#define ASCSIM_C_TWO_SOURCES(name, ...)                                                                              \
  ASCSIM_C_FORMS(name, (typename T, typename U), (__ubuf__ T * dst, const __ubuf__ U* src0, const __ubuf__ U* src1), \
                 (c_api::vector(src0), c_api::vector(src1)), (ASCSIM_C_THREE_STRIDES), (ASCSIM_C_THREE_LAYOUTS),     \
                 __VA_ARGS__)
#define ASCSIM_C_BINARY(name, api, op) ASCSIM_C_TWO_SOURCES(name, ASCSIM_C_MAP(api, op, 0))

ASCSIM_C_UNARY(asc_abs, "Abs", abs)
ASCSIM_C_UNARY(asc_exp, "Exp", exp)
ASCSIM_C_UNARY(asc_log, "Ln", ln)
ASCSIM_C_UNARY(asc_not, "Not", bit_not)
ASCSIM_C_UNARY(asc_rcp, "Reciprocal", reciprocal)
ASCSIM_C_UNARY(asc_relu, "Relu", relu)
ASCSIM_C_UNARY(asc_rsqrt, "Rsqrt", rsqrt)
ASCSIM_C_UNARY(asc_sqrt, "Sqrt", sqrt)

ASCSIM_C_SCALAR(asc_add_scalar, "Adds", add)
ASCSIM_C_SCALAR(asc_sub_scalar, "Adds", sub)
ASCSIM_C_SCALAR(asc_mul_scalar, "Muls", mul)
ASCSIM_C_SCALAR(asc_max_scalar, "Maxs", max)
ASCSIM_C_SCALAR(asc_min_scalar, "Mins", min)
ASCSIM_C_SCALAR(asc_axpy, "Axpy", mul_add_dst)
ASCSIM_C_SCALAR(asc_leakyrelu, "LeakyRelu", leaky_relu)
ASCSIM_C_SCALAR(asc_shiftleft, "ShiftLeft", shift_left)
ASCSIM_C_SCALAR(asc_shiftright, "ShiftRight", shift_right)
ASCSIM_C_SCALAR(asc_shiftright_round, "ShiftRight", shift_right_round)

ASCSIM_C_BINARY(asc_add, "Add", add)
ASCSIM_C_BINARY(asc_sub, "Sub", sub)
ASCSIM_C_BINARY(asc_mul, "Mul", mul)
ASCSIM_C_BINARY(asc_div, "Div", div)
ASCSIM_C_BINARY(asc_max, "Max", max)
ASCSIM_C_BINARY(asc_min, "Min", min)
ASCSIM_C_BINARY(asc_and, "And", bit_and)
ASCSIM_C_BINARY(asc_or, "Or", bit_or)
ASCSIM_C_BINARY(asc_fma, "MulAddDst", mul_add_dst)
ASCSIM_C_BINARY(asc_mul_add, "FusedMulAdd", dst_mul_add)
ASCSIM_C_BINARY(asc_mul_add_relu, "MulAddRelu", dst_mul_add_relu)
ASCSIM_C_BINARY(asc_mul_cast_half2int8, "MulCast", mul)
ASCSIM_C_BINARY(asc_mul_cast_half2uint8, "MulCast", mul)
ASCSIM_C_BINARY(asc_add_relu, sizeof(T) == sizeof(U) ? "AddRelu" : "AddReluCast", add_relu)
ASCSIM_C_BINARY(asc_sub_relu, sizeof(T) == sizeof(U) ? "SubRelu" : "SubReluCast", sub_relu)

ASCSIM_C_FORMS(asc_duplicate, (typename T, typename U = T), (__ubuf__ T * dst, ascsim::lowering::Exactly<T> src),
               (lowering::term<T>(src), {}), (uint16_t dst_block_stride, uint16_t dst_repeat_stride),
               ({dst_block_stride, dst_repeat_stride}), ASCSIM_C_MAP("Duplicate", fill, 0))
ASCSIM_C_UNARY(asc_copy, "Copy", copy)

// Conversions

#define ASCSIM_C_CAST(name, To, From, rounding) \
  ASCSIM_C_ONE_SOURCE(name, (typename T = To, typename U = From), ASCSIM_C_MAP("Cast", cast, isa::Rounding::rounding))
#define ASCSIM_C_ROUNDING_CASTS(name, To, From)     \
  ASCSIM_C_CAST(name##_rn, To, From, nearest_even)  \
  ASCSIM_C_CAST(name##_rna, To, From, nearest_away) \
  ASCSIM_C_CAST(name##_rd, To, From, down)          \
  ASCSIM_C_CAST(name##_ru, To, From, up)            \
  ASCSIM_C_CAST(name##_rz, To, From, toward_zero)

ASCSIM_C_CAST(asc_bfloat162float, float, bfloat16_t, none)
ASCSIM_C_CAST(asc_float2half, half, float, none)
ASCSIM_C_CAST(asc_half2float, float, half, none)
ASCSIM_C_CAST(asc_half2int4, int4b_t, half, none)
ASCSIM_C_CAST(asc_half2int8, int8_t, half, none)
ASCSIM_C_CAST(asc_half2uint8, uint8_t, half, none)
ASCSIM_C_CAST(asc_int42half, half, int4b_t, none)
ASCSIM_C_CAST(asc_int82half, half, int8_t, none)
ASCSIM_C_CAST(asc_uint82half, half, uint8_t, none)
ASCSIM_C_CAST(asc_int162float, float, int16_t, none)
ASCSIM_C_CAST(asc_int162half, half, int16_t, none)
ASCSIM_C_CAST(asc_int322float, float, int32_t, none)
ASCSIM_C_CAST(asc_int322int16, int16_t, int32_t, none)
ASCSIM_C_CAST(asc_int322int64, int64_t, int32_t, none)
ASCSIM_C_CAST(asc_int642int32, int32_t, int64_t, none)
ASCSIM_C_CAST(asc_float2half_ro, half, float, odd)
ASCSIM_C_ROUNDING_CASTS(asc_bfloat162int32, int32_t, bfloat16_t)
ASCSIM_C_ROUNDING_CASTS(asc_float2bfloat16, bfloat16_t, float)
ASCSIM_C_ROUNDING_CASTS(asc_float2float, float, float)
ASCSIM_C_ROUNDING_CASTS(asc_float2half, half, float)
ASCSIM_C_ROUNDING_CASTS(asc_float2int16, int16_t, float)
ASCSIM_C_ROUNDING_CASTS(asc_float2int32, int32_t, float)
ASCSIM_C_ROUNDING_CASTS(asc_float2int64, int64_t, float)
ASCSIM_C_ROUNDING_CASTS(asc_half2int4, int4b_t, half)
ASCSIM_C_ROUNDING_CASTS(asc_half2int8, int8_t, half)
ASCSIM_C_ROUNDING_CASTS(asc_half2uint8, uint8_t, half)
ASCSIM_C_ROUNDING_CASTS(asc_half2int16, int16_t, half)
ASCSIM_C_ROUNDING_CASTS(asc_half2int32, int32_t, half)
ASCSIM_C_ROUNDING_CASTS(asc_int162half, half, int16_t)
ASCSIM_C_ROUNDING_CASTS(asc_int322float, float, int32_t)
ASCSIM_C_ROUNDING_CASTS(asc_int642float, float, int64_t)

inline constexpr uint32_t ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;
inline void asc_set_deq_scale(half scale, ASCSIM_SITE) { AscendC::SetDeqScale(scale, site); }
inline void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode, ASCSIM_SITE) {
  AscendC::SetDeqScale(scale, offset, sign_mode, site);
}
inline void asc_set_deq_scale(__ubuf__ uint64_t* tmp, const float* scale_arr, const int16_t* offset_arr,
                              const bool* sign_mode_arr, ASCSIM_SITE) {
  AscendC::SetDeqScale(ascsim::c_api::tensor(tmp), {scale_arr, offset_arr, sign_mode_arr}, site);
}

ASCSIM_C_ONE_SOURCE(asc_deq_int322half, (typename T = half, typename U = int32_t),
                    lowering::dequantize(lowering::operation<T, U>("CastDequant", isa::MapOp::dequantize),
                                         c_api::local(dst), sources, form, site))
#define ASCSIM_C_QUANTIZE(name, by_table, upper_half)                                                                 \
  ASCSIM_C_FORMS(name, (typename T), (__ubuf__ T * dst, const __ubuf__ int16_t* src), (c_api::vector(src), {}),       \
                 (ASCSIM_C_TWO_STRIDES), (ASCSIM_C_TWO_LAYOUTS),                                                      \
                 lowering::quantize(lowering::operation<T, int16_t>("CastDequant", isa::MapOp::quantize, upper_half), \
                                    c_api::local(dst), sources.a.at, by_table, form, site))
ASCSIM_C_QUANTIZE(asc_deq_int162b8_l, false, 0)
ASCSIM_C_QUANTIZE(asc_deq_int162b8_h, false, 1)
ASCSIM_C_QUANTIZE(asc_vdeq_int162b8_l, true, 0)
ASCSIM_C_QUANTIZE(asc_vdeq_int162b8_h, true, 1)

// Comparisons, into the compare mask or into memory, and the selection by that mask

#define ASCSIM_C_COMPARISON(name, mode)                                                                                \
  ASCSIM_C_FUNCTION(                                                                                                   \
      name, (typename T),                                                                                              \
      (const __ubuf__ T* src0, const __ubuf__ T* src1, uint8_t /*repeat*/, ASCSIM_C_THREE_STRIDES),                    \
      lowering::compare(lowering::operation<T>("Compare", isa::MapOp::compare, AscendC::CMPMODE::mode), nullptr,       \
                        {c_api::vector(src0), c_api::vector(src1)}, c_api::strided(1, ASCSIM_C_THREE_LAYOUTS), site))  \
  ASCSIM_C_FUNCTION(name, (typename T),                                                                                \
                    (__ubuf__ uint8_t * dst, const __ubuf__ T* src0, const __ubuf__ T* src1,                           \
                     ascsim::lowering::Repeats repeat, ASCSIM_C_THREE_STRIDES),                                        \
                    const isa::Address bits = c_api::local(dst);                                                       \
                    lowering::compare(lowering::operation<T>("Compare", isa::MapOp::compare, AscendC::CMPMODE::mode),  \
                                      &bits, {c_api::vector(src0), c_api::vector(src1)},                               \
                                      c_api::strided(repeat, ASCSIM_C_THREE_LAYOUTS), site))                           \
  ASCSIM_C_FUNCTION(name##_scalar, (typename T),                                                                       \
                    (__ubuf__ uint8_t * dst, const __ubuf__ T* src, ascsim::lowering::Exactly<T> value,                \
                     ascsim::lowering::Repeats repeat, ASCSIM_C_TWO_STRIDES),                                          \
                    const isa::Address bits = c_api::local(dst);                                                       \
                    lowering::compare(lowering::operation<T>("Compares", isa::MapOp::compare, AscendC::CMPMODE::mode), \
                                      &bits, {c_api::vector(src), lowering::term<T>(value)},                           \
                                      c_api::strided(repeat, ASCSIM_C_TWO_LAYOUTS), site))
ASCSIM_C_COMPARISON(asc_eq, EQ)
ASCSIM_C_COMPARISON(asc_ne, NE)
ASCSIM_C_COMPARISON(asc_lt, LT)
ASCSIM_C_COMPARISON(asc_le, LE)
ASCSIM_C_COMPARISON(asc_gt, GT)
ASCSIM_C_COMPARISON(asc_ge, GE)

ASCSIM_C_TWO_SOURCES(asc_select, lowering::select(lowering::operation<T, U>("Select", isa::MapOp::select),
                                                  c_api::local(dst), nullptr, sources, form, site))

inline void asc_set_cmp_mask(const __ubuf__ void* sel_mask, ASCSIM_SITE) {
  AscendC::SetCmpMask(ascsim::c_api::tensor(static_cast<const __ubuf__ uint8_t*>(sel_mask)), site);
}
inline void asc_get_cmp_mask(__ubuf__ void* dst, ASCSIM_SITE) {
  AscendC::GetCmpMask(ascsim::c_api::tensor(static_cast<__ubuf__ uint8_t*>(dst)), site);
}

#undef ASCSIM_C_COMPARISON
#undef ASCSIM_C_QUANTIZE
#undef ASCSIM_C_ROUNDING_CASTS
#undef ASCSIM_C_CAST
#undef ASCSIM_C_BINARY
#undef ASCSIM_C_TWO_SOURCES
#undef ASCSIM_C_SCALAR
#undef ASCSIM_C_UNARY
#undef ASCSIM_C_ONE_SOURCE
#undef ASCSIM_C_MAP
#undef ASCSIM_C_THREE_LAYOUTS
#undef ASCSIM_C_THREE_STRIDES
#undef ASCSIM_C_TWO_LAYOUTS
#undef ASCSIM_C_TWO_STRIDES
#undef ASCSIM_C_FORMS
