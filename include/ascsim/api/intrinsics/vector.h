// The vector unit's intrinsics. Their mask is the register's. Include intrinsics/intrinsics.h instead.
#pragma once

#define ASCSIM_TWO_STRIDES                                                                                     \
  ascsim::lowering::Repeats repeat, uint16_t dst_block_stride, uint16_t src_block_stride, uint16_t dst_repeat, \
      uint16_t src_repeat
#define ASCSIM_PASS_TWO repeat, dst_block_stride, src_block_stride, dst_repeat, src_repeat, site
#define ASCSIM_THREE_STRIDES                                                                                        \
  ascsim::lowering::Repeats repeat, uint8_t dst_block_stride, uint8_t src0_block_stride, uint8_t src1_block_stride, \
      uint8_t dst_repeat, uint8_t src0_repeat, uint8_t src1_repeat
#define ASCSIM_PASS_THREE \
  dst_block_stride, src0_block_stride, src1_block_stride, dst_repeat, src0_repeat, src1_repeat, site

#define ASCSIM_UNARY(name, function)                                                                              \
  ASCSIM_INTRINSIC(name, (typename T, typename U), (__ubuf__ T * dst, const __ubuf__ U* src, ASCSIM_TWO_STRIDES), \
                   function(dst, src, ASCSIM_PASS_TWO))
#define ASCSIM_SCALAR(name, function)                                                                                 \
  ASCSIM_INTRINSIC(name, (typename T, typename U),                                                                    \
                   (__ubuf__ T * dst, const __ubuf__ U* src, ascsim::lowering::Exactly<U> value, ASCSIM_TWO_STRIDES), \
                   function(dst, src, value, ASCSIM_PASS_TWO))
#define ASCSIM_BINARY(name, function)                                                                        \
  ASCSIM_INTRINSIC(name, (typename T, typename U),                                                           \
                   (__ubuf__ T * dst, const __ubuf__ U* src0, const __ubuf__ U* src1, ASCSIM_THREE_STRIDES), \
                   function(dst, src0, src1, repeat, ASCSIM_PASS_THREE))

ASCSIM_UNARY(vabs, asc_abs)
ASCSIM_UNARY(vcopy, asc_copy)
ASCSIM_UNARY(vexp, asc_exp)
ASCSIM_UNARY(vln, asc_log)
ASCSIM_UNARY(vnot, asc_not)
ASCSIM_UNARY(vrec, asc_rcp)
ASCSIM_UNARY(vrelu, asc_relu)
ASCSIM_UNARY(vrsqrt, asc_rsqrt)
ASCSIM_UNARY(vsqrt, asc_sqrt)

ASCSIM_SCALAR(vadds, asc_add_scalar)
ASCSIM_SCALAR(vaxpy, asc_axpy)
ASCSIM_SCALAR(vlrelu, asc_leakyrelu)
ASCSIM_SCALAR(vmaxs, asc_max_scalar)
ASCSIM_SCALAR(vmins, asc_min_scalar)
ASCSIM_SCALAR(vmuls, asc_mul_scalar)
ASCSIM_SCALAR(vshl, asc_shiftleft)
ASCSIM_INTRINSIC(vshr, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ T* src, ascsim::lowering::Exactly<T> bits, ASCSIM_TWO_STRIDES,
                  bool round = false),
                 round ? asc_shiftright_round(dst, src, bits, ASCSIM_PASS_TWO)
                       : asc_shiftright(dst, src, bits, ASCSIM_PASS_TWO))
ASCSIM_INTRINSIC(vector_dup, (typename T),
                 (__ubuf__ T * dst, ascsim::lowering::Exactly<T> value, ascsim::lowering::Repeats repeat,
                  uint16_t dst_block_stride, uint16_t /*src_block_stride*/, uint16_t dst_repeat,
                  uint16_t /*src_repeat*/),
                 asc_duplicate(dst, value, repeat, dst_block_stride, dst_repeat, site))

ASCSIM_BINARY(vadd, asc_add)
ASCSIM_BINARY(vaddrelu, asc_add_relu)
ASCSIM_BINARY(vand, asc_and)
ASCSIM_BINARY(vdiv, asc_div)
ASCSIM_BINARY(vmadd, asc_mul_add)
ASCSIM_BINARY(vmaddrelu, asc_mul_add_relu)
ASCSIM_BINARY(vmax, asc_max)
ASCSIM_BINARY(vmin, asc_min)
ASCSIM_BINARY(vmla, asc_fma)
ASCSIM_BINARY(vmul, asc_mul)
ASCSIM_BINARY(vmulconv_f162s8, asc_mul_cast_half2int8)
ASCSIM_BINARY(vmulconv_f162u8, asc_mul_cast_half2uint8)
ASCSIM_BINARY(vor, asc_or)
ASCSIM_BINARY(vsub, asc_sub)
ASCSIM_BINARY(vsubrelu, asc_sub_relu)

// Conversions. A last letter is the rounding: to even, away, floor, ceiling, towards zero, or to odd.

// 4-bit elements come as void.
#define ASCSIM_CONVERSION(name, To, From, function)                                    \
  ASCSIM_INTRINSIC(vconv_##name, (typename = void),                                    \
                   (__ubuf__ void* dst, const __ubuf__ void* src, ASCSIM_TWO_STRIDES), \
                   function(static_cast<__ubuf__ To*>(dst), static_cast<const __ubuf__ From*>(src), ASCSIM_PASS_TWO))
#define ASCSIM_ROUNDED(name, To, From, function)       \
  ASCSIM_CONVERSION(name##r, To, From, function##_rn)  \
  ASCSIM_CONVERSION(name##a, To, From, function##_rna) \
  ASCSIM_CONVERSION(name##f, To, From, function##_rd)  \
  ASCSIM_CONVERSION(name##c, To, From, function##_ru)  \
  ASCSIM_CONVERSION(name##z, To, From, function##_rz)

ASCSIM_CONVERSION(bf162f32, float, bfloat16_t, asc_bfloat162float)
ASCSIM_CONVERSION(deq, half, int32_t, asc_deq_int322half)
ASCSIM_CONVERSION(f162f32, float, half, asc_half2float)
ASCSIM_CONVERSION(f162s4, int4b_t, half, asc_half2int4)
ASCSIM_CONVERSION(f162s8, int8_t, half, asc_half2int8)
ASCSIM_CONVERSION(f162u8, uint8_t, half, asc_half2uint8)
ASCSIM_CONVERSION(f322f16, half, float, asc_float2half)
ASCSIM_CONVERSION(f322f16o, half, float, asc_float2half_ro)
ASCSIM_CONVERSION(s162f16, half, int16_t, asc_int162half)
ASCSIM_CONVERSION(s162f32, float, int16_t, asc_int162float)
ASCSIM_CONVERSION(s322f32, float, int32_t, asc_int322float)
ASCSIM_CONVERSION(s322s16, int16_t, int32_t, asc_int322int16)
ASCSIM_CONVERSION(s322s64, int64_t, int32_t, asc_int322int64)
ASCSIM_CONVERSION(s42f16, half, int4b_t, asc_int42half)
ASCSIM_CONVERSION(s642s32, int32_t, int64_t, asc_int642int32)
ASCSIM_CONVERSION(s82f16, half, int8_t, asc_int82half)
ASCSIM_CONVERSION(u82f16, half, uint8_t, asc_uint82half)
ASCSIM_ROUNDED(bf162s32, int32_t, bfloat16_t, asc_bfloat162int32)
ASCSIM_ROUNDED(f162s16, int16_t, half, asc_half2int16)
ASCSIM_ROUNDED(f162s32, int32_t, half, asc_half2int32)
ASCSIM_ROUNDED(f162s4, int4b_t, half, asc_half2int4)
ASCSIM_ROUNDED(f162s8, int8_t, half, asc_half2int8)
ASCSIM_ROUNDED(f162u8, uint8_t, half, asc_half2uint8)
ASCSIM_ROUNDED(f322bf16, bfloat16_t, float, asc_float2bfloat16)
ASCSIM_ROUNDED(f322f16, half, float, asc_float2half)
ASCSIM_ROUNDED(f322f32, float, float, asc_float2float)
ASCSIM_ROUNDED(f322s16, int16_t, float, asc_float2int16)
ASCSIM_ROUNDED(f322s32, int32_t, float, asc_float2int32)
ASCSIM_ROUNDED(f322s64, int64_t, float, asc_float2int64)
ASCSIM_ROUNDED(s162f16, half, int16_t, asc_int162half)
ASCSIM_ROUNDED(s322f32, float, int32_t, asc_int322float)
ASCSIM_ROUNDED(s642f32, float, int64_t, asc_int642float)
inline void set_deqscale(half scale, ASCSIM_SITE) { asc_set_deq_scale(scale, site); }

// Comparisons, into the compare mask (vcmp), into memory (vcmpv) or with a scalar (vcmpvs), and the selection

#define ASCSIM_COMPARISON(mode)                                                                                       \
  ASCSIM_INTRINSIC(vcmp_##mode, (typename T), (const __ubuf__ T* src0, const __ubuf__ T* src1, ASCSIM_THREE_STRIDES), \
                   asc_##mode(src0, src1, static_cast<uint8_t>(repeat.value), ASCSIM_PASS_THREE))                     \
  ASCSIM_BINARY(vcmpv_##mode, asc_##mode)                                                                             \
  ASCSIM_SCALAR(vcmpvs_##mode, asc_##mode##_scalar)
ASCSIM_COMPARISON(eq)
ASCSIM_COMPARISON(ne)
ASCSIM_COMPARISON(lt)
ASCSIM_COMPARISON(le)
ASCSIM_COMPARISON(gt)
ASCSIM_COMPARISON(ge)

inline void set_cmpmask(const __ubuf__ void* src, ASCSIM_SITE) { asc_set_cmp_mask(src, site); }
inline void get_cmpmask(__ubuf__ void* dst, ASCSIM_SITE) { asc_get_cmp_mask(dst, site); }

// `mode` is a SELMODE. In mode 1, src1 holds the bits and the compare mask holds the scalar.
template <typename T>
void vsel(__ubuf__ T* dst, const __ubuf__ T* src0, const __ubuf__ void* src1, ASCSIM_THREE_STRIDES, uint8_t mode = 0,
          ASCSIM_SITE) {
  using namespace ascsim;
  const isa::Address second = c_api::local(src1);
  const bool scalar = static_cast<AscendC::SELMODE>(mode) == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE;
  lowering::select(
      lowering::operation<T>("Select", isa::MapOp::select, mode), c_api::local(dst), scalar ? &second : nullptr,
      {c_api::vector(src0), scalar ? lowering::Term{isa::Input::compare_mask, {}, 0} : c_api::vector(src1)},
      c_api::strided(repeat, {dst_block_stride, dst_repeat}, {src0_block_stride, src0_repeat},
                     {src1_block_stride, src1_repeat}),
      site);
}

// Reductions

enum Order_t { VALUE_INDEX = 0, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define ASCSIM_REDUCTION_STRIDES \
  ascsim::lowering::Repeats repeat, uint16_t dst_repeat, uint16_t src_block_stride, uint16_t src_repeat
#define ASCSIM_REDUCTION(name, function)                                                                    \
  ASCSIM_INTRINSIC(name, (typename T), (__ubuf__ T * dst, const __ubuf__ T* src, ASCSIM_REDUCTION_STRIDES), \
                   function(dst, src, repeat, dst_repeat, src_block_stride, src_repeat, site))
#define ASCSIM_EXTREME(name, op)                                                                                     \
  ASCSIM_INTRINSIC(name, (typename T),                                                                               \
                   (__ubuf__ T * dst, const __ubuf__ T* src, ASCSIM_REDUCTION_STRIDES, Order_t order = VALUE_INDEX), \
                   AscendC::ReduceRepeat<AscendC::ReduceType::op, T, T, false>(                                      \
                       c_api::tensor(dst), c_api::tensor(src), AscendC::MASK_PLACEHOLDER, repeat, dst_repeat,        \
                       src_block_stride, src_repeat, static_cast<AscendC::ReduceOrder>(order), site))
ASCSIM_REDUCTION(vcgadd, asc_datablock_reduce_sum)
ASCSIM_REDUCTION(vcgmax, asc_datablock_reduce_max)
ASCSIM_REDUCTION(vcgmin, asc_datablock_reduce_min)
ASCSIM_REDUCTION(vcpadd, asc_pair_reduce_sum)
ASCSIM_EXTREME(vcmax, MAX)
ASCSIM_EXTREME(vcmin, MIN)

// With `accumulate` it writes no memory: get_acc_val() gives the sum of every repeat.
template <typename T>
void vcadd(__ubuf__ ascsim::lowering::Exactly<T>* dst, const __ubuf__ T* src, ASCSIM_REDUCTION_STRIDES,
           bool accumulate = false, ASCSIM_SITE) {
  using namespace ascsim;
  if (!accumulate) return asc_repeat_reduce_sum(dst, src, repeat, dst_repeat, src_block_stride, src_repeat, site);
  lowering::accumulate({"ReduceSum", AscendC::ReduceType::SUM, lowering::kDType<T>, lowering::kDType<T>, false},
                       c_api::local(src), repeat, {dst_repeat, src_block_stride, src_repeat}, site);
}

// The bits of an element.
inline int64_t get_acc_val(ASCSIM_SITE) {
  return static_cast<int64_t>(ascsim::lowering::vector_results("GetAccVal", ascsim::isa::DType::f32, site).sum);
}
// The bits of an element, and its index in the upper 32.
inline int64_t get_max_min_cnt(ASCSIM_SITE) {
  const auto& results = ascsim::lowering::vector_results("GetReduceMaxMinCount", ascsim::isa::DType::f32, site);
  return static_cast<int64_t>(results.extreme | results.extreme_index << 32);
}

// Moves between lanes. The base of a gather is an offset in the Unified Buffer.

ASCSIM_INTRINSIC(vbrcb, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ T* src, uint16_t dst_block_stride, uint16_t dst_repeat,
                  ascsim::lowering::Repeats repeat),
                 asc_brcb(dst, src, dst_block_stride, dst_repeat, repeat, site))
ASCSIM_INTRINSIC(vgather, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ uint32_t* offsets, uint32_t base, uint16_t dst_repeat,
                  ascsim::lowering::Repeats repeat),
                 c_api::gather<T>(dst, nullptr, base, offsets, dst_repeat, repeat, site))
ASCSIM_INTRINSIC(vgatherb, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ uint32_t* offsets, uint32_t base, uint16_t dst_repeat,
                  uint8_t dst_block_stride, ascsim::lowering::Repeats repeat),
                 asc_gather_datablock(dst, reinterpret_cast<const __ubuf__ T*>(uintptr_t{base}), offsets, dst_repeat,
                                      dst_block_stride, repeat, site))
ASCSIM_INTRINSIC(vreducev2, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ void* src1, uint16_t repeat,
                  uint8_t src0_block_stride, uint8_t pattern, uint16_t src0_repeat, uint8_t src1_repeat),
                 c_api::compress(dst, src0, src1, pattern, {src0_block_stride, repeat, src0_repeat, src1_repeat}, site))
inline int64_t get_rsvd_cnt(ASCSIM_SITE) { return asc_get_rsvd_count(site); }
ASCSIM_INTRINSIC(vtranspose, (typename T), (__ubuf__ T * dst, const __ubuf__ T* src), asc_transpose(dst, src, site))
ASCSIM_INTRINSIC(vbitsort, (typename T),
                 (__ubuf__ T * dst, const __ubuf__ T* scores, const __ubuf__ uint32_t* indices, uint8_t repeat),
                 asc_bitsort(dst, scores, indices, repeat, site))

inline void set_va_reg_sb(ub_addr8_t index, const uint64_t* addresses) {
  asc_set_va_reg(index, reinterpret_cast<__ubuf__ void* const*>(addresses));
}
#define ASCSIM_LISTS ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, uint16_t src_stride
ASCSIM_INTRINSIC(scatter_vnchwconv_b32, (typename = void), (ASCSIM_LISTS),
                 asc_transto5hd_b32(dst, src, repeat, dst_stride, src_stride, site))
ASCSIM_INTRINSIC(scatter_vnchwconv_b16, (typename = void), (ASCSIM_LISTS),
                 asc_transto5hd_b16(dst, src, repeat, dst_stride, src_stride, site))
ASCSIM_INTRINSIC(scatter_vnchwconv_b8, (typename = void), (ASCSIM_LISTS, bool dst_high, bool src_high),
                 asc_transto5hd_b8(dst, src, repeat, dst_stride, src_stride, dst_high, src_high, site))

#undef ASCSIM_LISTS
#undef ASCSIM_EXTREME
#undef ASCSIM_REDUCTION
#undef ASCSIM_REDUCTION_STRIDES
#undef ASCSIM_COMPARISON
#undef ASCSIM_ROUNDED
#undef ASCSIM_CONVERSION
#undef ASCSIM_BINARY
#undef ASCSIM_SCALAR
#undef ASCSIM_UNARY
#undef ASCSIM_PASS_THREE
#undef ASCSIM_THREE_STRIDES
#undef ASCSIM_PASS_TWO
#undef ASCSIM_TWO_STRIDES
