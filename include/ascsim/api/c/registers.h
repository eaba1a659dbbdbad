// The C names of the instructions on registers (api/SIMD-API/C-API/reg). Each is its C++ counterpart.
#pragma once

#include "ascsim/api/c/common.h"
#include "ascsim/api/reg/reg.h"

namespace ascsim::c_api {
using namespace AscendC::Reg;
namespace R = AscendC::Reg;
template <typename T>
using Vector = RegTensor<T>;
}  // namespace ascsim::c_api

#define ASCSIM_C_VECTOR(T) using vector_##T = AscendC::Reg::RegTensor<T>;
// clang-format off
ASCSIM_C_VECTOR(int8_t) ASCSIM_C_VECTOR(uint8_t) ASCSIM_C_VECTOR(int16_t) ASCSIM_C_VECTOR(uint16_t)
ASCSIM_C_VECTOR(int32_t) ASCSIM_C_VECTOR(uint32_t) ASCSIM_C_VECTOR(int64_t) ASCSIM_C_VECTOR(uint64_t)
ASCSIM_C_VECTOR(half) ASCSIM_C_VECTOR(bfloat16_t) ASCSIM_C_VECTOR(float) ASCSIM_C_VECTOR(int4x2_t)
ASCSIM_C_VECTOR(fp8_e4m3fn_t) ASCSIM_C_VECTOR(fp8_e5m2_t) ASCSIM_C_VECTOR(fp8_e8m0_t) ASCSIM_C_VECTOR(hifloat8_t)
ASCSIM_C_VECTOR(fp4x2_e2m1_t) ASCSIM_C_VECTOR(fp4x2_e1m2_t)
// clang-format on
#undef ASCSIM_C_VECTOR
                    using vector_bool = AscendC::Reg::MaskReg;
using vector_load_unalign = AscendC::Reg::UnalignReg;
using vector_store_unalign = AscendC::Reg::UnalignReg;
using addr_reg = AscendC::Reg::AddrReg;
using iter_reg = addr_reg;

// Masks.
#define ASCSIM_C_PATTERN(name) \
  inline constexpr std::integral_constant<AscendC::Reg::MaskPattern, AscendC::Reg::MaskPattern::name> PAT_##name;
// clang-format off
ASCSIM_C_PATTERN(ALL) ASCSIM_C_PATTERN(VL1) ASCSIM_C_PATTERN(VL2) ASCSIM_C_PATTERN(VL3) ASCSIM_C_PATTERN(VL4)
ASCSIM_C_PATTERN(VL8) ASCSIM_C_PATTERN(VL16) ASCSIM_C_PATTERN(VL32) ASCSIM_C_PATTERN(VL64) ASCSIM_C_PATTERN(VL128)
ASCSIM_C_PATTERN(M3) ASCSIM_C_PATTERN(M4) ASCSIM_C_PATTERN(H) ASCSIM_C_PATTERN(Q) ASCSIM_C_PATTERN(ALLF)
// clang-format on
#undef ASCSIM_C_PATTERN

    // The passes that a loop around the call has completed, from the innermost outwards. ascsim's compiler supplies it.
    extern "C" uint32_t ascsim_loop_index(uint32_t outwards);

#define ASCSIM_C_ADDRESS(name, T)                                                                              \
  inline addr_reg name(uint32_t offset0, uint32_t offset1 = 0, uint32_t offset2 = 0, uint32_t offset3 = 0,     \
                       uint32_t index0 = ascsim_loop_index(0), uint32_t index1 = ascsim_loop_index(1),         \
                       uint32_t index2 = ascsim_loop_index(2), uint32_t index3 = ascsim_loop_index(3)) {       \
    return AscendC::Reg::CreateAddrReg<T>(index0, offset0, index1, offset1, index2, offset2, index3, offset3); \
  }
#define ASCSIM_C_WIDTH(bits, T)                                                                               \
  template <typename Pattern>                                                                                 \
  vector_bool asc_create_mask_b##bits(Pattern /*pat_mode*/) {                                                 \
    return AscendC::Reg::CreateMask<T, Pattern::value>();                                                     \
  }                                                                                                           \
  inline vector_bool asc_update_mask_b##bits(uint32_t& value) { return AscendC::Reg::UpdateMask<T>(value); }  \
  inline void asc_intlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0, vector_bool src1) {   \
    AscendC::Reg::Interleave<T>(dst0, dst1, src0, src1);                                                      \
  }                                                                                                           \
  inline void asc_deintlv_b##bits(vector_bool& dst0, vector_bool& dst1, vector_bool src0, vector_bool src1) { \
    AscendC::Reg::DeInterleave<T>(dst0, dst1, src0, src1);                                                    \
  }                                                                                                           \
  ASCSIM_C_ADDRESS(asc_update_addr_reg_b##bits, T)                                                            \
  ASCSIM_C_ADDRESS(asc_create_iter_reg_b##bits, T)
ASCSIM_C_WIDTH(8, uint8_t)
ASCSIM_C_WIDTH(16, uint16_t)
ASCSIM_C_WIDTH(32, uint32_t)
#undef ASCSIM_C_WIDTH
#undef ASCSIM_C_ADDRESS
inline vector_bool asc_get_mask_spr_b16() { return AscendC::Reg::MoveMask<uint16_t>(); }
inline vector_bool asc_get_mask_spr_b32() { return AscendC::Reg::MoveMask<uint32_t>(); }

// `parameters` may name the element types T and U, and `M` for a mask that is only read.
#define ASCSIM_C_REG(name, templates, parameters, ...)                              \
  template <ASCSIM_C_LIST templates>                                                \
  ASCSIM_INLINE void name(ASCSIM_C_LIST parameters, [[maybe_unused]] ASCSIM_SITE) { \
    using namespace ::ascsim::c_api;                                                \
    __VA_ARGS__;                                                                    \
  }
#define ASCSIM_T AscendC::Reg::RegTensor<T>&
#define ASCSIM_U AscendC::Reg::RegTensor<U>&
#define ASCSIM_M const vector_bool&
#define ASCSIM_C_ONE(name, parameters, ...) ASCSIM_C_REG(name, (typename T), parameters, __VA_ARGS__)
#define ASCSIM_C_TWO(name, parameters, ...) ASCSIM_C_REG(name, (typename T, typename U), parameters, __VA_ARGS__)
#define ASCSIM_C_MASKS(name, parameters, ...) ASCSIM_C_REG(name, (typename = void), parameters, __VA_ARGS__)

#define ASCSIM_C_UNARY(name, ...) \
  ASCSIM_C_ONE(name, (ASCSIM_T dst, const ASCSIM_T src, ASCSIM_M mask), R::__VA_ARGS__(dst, src, mask, site))
#define ASCSIM_C_ACROSS(name, ...) \
  ASCSIM_C_TWO(name, (ASCSIM_T dst, const ASCSIM_U src, ASCSIM_M mask), R::__VA_ARGS__(dst, src, mask))
#define ASCSIM_C_BINARY(name, ...)                                                            \
  ASCSIM_C_TWO(name, (ASCSIM_T dst, const ASCSIM_T src0, const ASCSIM_U src1, ASCSIM_M mask), \
               R::__VA_ARGS__(dst, src0, src1, mask, site))
#define ASCSIM_C_SCALAR(name, ...)                                               \
  ASCSIM_C_TWO(name, (ASCSIM_T dst, const ASCSIM_T src, U value, ASCSIM_M mask), \
               R::__VA_ARGS__(dst, src, value, mask, site))
#define ASCSIM_C_COMPARE(name, MODE)                                                                     \
  ASCSIM_C_ONE(asc_##name, (vector_bool & dst, const ASCSIM_T src0, const ASCSIM_T src1, ASCSIM_M mask), \
               R::Compare<T, AscendC::CMPMODE::MODE>(dst, src0, src1, mask, site))                       \
  ASCSIM_C_TWO(asc_##name##_scalar, (vector_bool & dst, const ASCSIM_T src, U value, ASCSIM_M mask),     \
               R::Compares<T, AscendC::CMPMODE::MODE>(dst, src, value, mask, site))
#define ASCSIM_C_LOGIC(name, Name) \
  ASCSIM_C_BINARY(name, Name)      \
  ASCSIM_C_MASKS(name, (vector_bool & dst, ASCSIM_M src0, ASCSIM_M src1, ASCSIM_M mask), R::Name(dst, src0, src1, mask))
#define ASCSIM_C_CARRY(name, Name)                                                                                 \
  ASCSIM_C_BINARY(name, Name)                                                                                      \
  ASCSIM_C_ONE(name, (vector_bool & carry, ASCSIM_T dst, const ASCSIM_T src0, const ASCSIM_T src1, ASCSIM_M mask), \
               R::Name(carry, dst, src0, src1, mask))                                                              \
  ASCSIM_C_ONE(name##c,                                                                                            \
               (vector_bool & carry, ASCSIM_T dst, const ASCSIM_T src0, const ASCSIM_T src1, ASCSIM_M carry_src,   \
                ASCSIM_M mask),                                                                                    \
               R::Name##C(carry, dst, src0, src1, carry_src, mask))
#define ASCSIM_C_HALVES(name, Name, PART)                                                            \
  ASCSIM_C_TWO(name, (ASCSIM_T dst, const ASCSIM_U src), R::Name<T, U, HighLowPart::PART>(dst, src)) \
  ASCSIM_C_MASKS(name, (vector_bool & dst, ASCSIM_M src), R::Name<HighLowPart::PART>(dst, src))
#define ASCSIM_C_POSITIONS(suffix, LAYOUT)                                                                   \
  ASCSIM_C_TWO(asc_exp_sub##suffix, (ASCSIM_T dst, const ASCSIM_U src0, const ASCSIM_U src1, ASCSIM_M mask), \
               R::ExpSub<T, U, RegLayout::LAYOUT>(dst, src0, src1, mask, site))                              \
  ASCSIM_C_TWO(asc_muls##suffix, (ASCSIM_T dst, const ASCSIM_U src, float value, ASCSIM_M mask),             \
               R::MulsCast<T, U, float, RegLayout::LAYOUT>(dst, src, value, mask, site))

ASCSIM_C_UNARY(asc_abs, Abs)
ASCSIM_C_UNARY(asc_neg, Neg)
ASCSIM_C_UNARY(asc_not, Not)
ASCSIM_C_UNARY(asc_exp, Exp)
ASCSIM_C_UNARY(asc_ln, Ln)
ASCSIM_C_UNARY(asc_relu, Relu)
ASCSIM_C_UNARY(asc_sqrt, Sqrt)
ASCSIM_C_UNARY(asc_copy, Move)
ASCSIM_C_UNARY(asc_ceil, Truncate<T, AscendC::RoundMode::CAST_CEIL>)
ASCSIM_C_UNARY(asc_floor, Truncate<T, AscendC::RoundMode::CAST_FLOOR>)
ASCSIM_C_UNARY(asc_rint, Truncate<T, AscendC::RoundMode::CAST_RINT>)
ASCSIM_C_UNARY(asc_round, Truncate<T, AscendC::RoundMode::CAST_ROUND>)
ASCSIM_C_UNARY(asc_trunc, Truncate<T, AscendC::RoundMode::CAST_TRUNC>)
ASCSIM_C_UNARY(asc_squeeze, Squeeze)
ASCSIM_C_UNARY(asc_squeeze_v2, Squeeze<T, GatherMaskMode::STORE_REG>)
ASCSIM_C_UNARY(asc_squeeze_with_status, Squeeze<T, GatherMaskMode::STORE_REG>)
ASCSIM_C_ACROSS(asc_duplicate, Duplicate)
ASCSIM_C_ACROSS(asc_pair_reduce_sum, PairReduceSum)
using ascsim::intrinsics::asc_reduce_max, ascsim::intrinsics::asc_reduce_min;  // Those of a warp.
ASCSIM_C_ACROSS(asc_reduce_sum, Reduce<ReduceType::SUM>)
ASCSIM_C_ACROSS(asc_reduce_max, Reduce<ReduceType::MAX>)
ASCSIM_C_ACROSS(asc_reduce_min, Reduce<ReduceType::MIN>)
ASCSIM_C_ACROSS(asc_reduce_sum_datablock, ReduceDataBlock<ReduceType::SUM>)
ASCSIM_C_ACROSS(asc_reduce_max_datablock, ReduceDataBlock<ReduceType::MAX>)
ASCSIM_C_ACROSS(asc_reduce_min_datablock, ReduceDataBlock<ReduceType::MIN>)
ASCSIM_C_ACROSS(asc_frequency_histogram_bin0, Histograms<U, T, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>)
ASCSIM_C_ACROSS(asc_frequency_histogram_bin1, Histograms<U, T, HistogramsBinType::BIN1, HistogramsType::FREQUENCY>)
ASCSIM_C_ACROSS(asc_cumulative_histogram_bin0, Histograms<U, T, HistogramsBinType::BIN0, HistogramsType::ACCUMULATE>)
ASCSIM_C_ACROSS(asc_cumulative_histogram_bin1, Histograms<U, T, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>)
ASCSIM_C_CARRY(asc_add, Add)
ASCSIM_C_CARRY(asc_sub, Sub)
ASCSIM_C_BINARY(asc_mul, Mul)
ASCSIM_C_BINARY(asc_div, Div)
ASCSIM_C_BINARY(asc_max, Max)
ASCSIM_C_BINARY(asc_min, Min)
ASCSIM_C_BINARY(asc_prelu, Prelu)
ASCSIM_C_BINARY(asc_abs_sub, AbsSub)
ASCSIM_C_BINARY(asc_madd, MulDstAdd)
ASCSIM_C_BINARY(asc_shiftleft, ShiftLeft)
ASCSIM_C_BINARY(asc_shiftright, ShiftRight)
ASCSIM_C_LOGIC(asc_and, And)
ASCSIM_C_LOGIC(asc_or, Or)
ASCSIM_C_LOGIC(asc_xor, Xor)
ASCSIM_C_SCALAR(asc_add_scalar, Adds)
ASCSIM_C_SCALAR(asc_mul_scalar, Muls)
ASCSIM_C_SCALAR(asc_max_scalar, Maxs)
ASCSIM_C_SCALAR(asc_min_scalar, Mins)
ASCSIM_C_SCALAR(asc_leakyrelu, LeakyRelu)
ASCSIM_C_SCALAR(asc_axpy, Axpy)
ASCSIM_C_SCALAR(asc_shiftleft_scalar, ShiftLefts)
ASCSIM_C_SCALAR(asc_shiftright_scalar, ShiftRights)
ASCSIM_C_COMPARE(eq, EQ)
ASCSIM_C_COMPARE(ne, NE)
ASCSIM_C_COMPARE(lt, LT)
ASCSIM_C_COMPARE(le, LE)
ASCSIM_C_COMPARE(gt, GT)
ASCSIM_C_COMPARE(ge, GE)
ASCSIM_C_HALVES(asc_pack, Pack, LOWEST)
ASCSIM_C_HALVES(asc_pack_v2, Pack, HIGHEST)
ASCSIM_C_HALVES(asc_pack_to_low, Pack, LOWEST)
ASCSIM_C_HALVES(asc_pack_to_high, Pack, HIGHEST)
ASCSIM_C_HALVES(asc_unpack_lower, UnPack, LOWEST)
ASCSIM_C_HALVES(asc_unpack_upper, UnPack, HIGHEST)
ASCSIM_C_POSITIONS(, ZERO)
ASCSIM_C_POSITIONS(_v2, ONE)

ASCSIM_C_ONE(asc_select, (ASCSIM_T dst, const ASCSIM_T src0, const ASCSIM_T src1, ASCSIM_M mask),
             R::Select(dst, src0, src1, mask))
ASCSIM_C_MASKS(asc_select, (vector_bool & dst, ASCSIM_M src0, ASCSIM_M src1, ASCSIM_M mask),
               R::Select(dst, src0, src1, mask))
ASCSIM_C_MASKS(asc_not, (vector_bool & dst, ASCSIM_M src, ASCSIM_M mask), R::Not(dst, src, mask))
ASCSIM_C_MASKS(asc_copy, (vector_bool & dst, ASCSIM_M src, ASCSIM_M mask), R::Move(dst, src, mask))
ASCSIM_C_MASKS(asc_copy, (vector_bool & dst, ASCSIM_M src), dst = src)
ASCSIM_C_ONE(asc_copy, (ASCSIM_T dst, const ASCSIM_T src), R::Move(dst, src))
ASCSIM_C_ONE(asc_copy, (vector_bool & dst, const ASCSIM_T src, int16_t part),
             ascsim::isa::expect_range(site, "asc_copy", "part", part, 0, 8 * sizeof(T) - 1),
             dst = reg_::spread_bits(src.reg[0].bytes + part % (8 * sizeof(T)) * sizeof(dst) / sizeof(T), sizeof(T)))
ASCSIM_C_ONE(asc_mull, (ASCSIM_T dst0, ASCSIM_T dst1, const ASCSIM_T src0, const ASCSIM_T src1, ASCSIM_M mask),
             R::Mull(dst0, dst1, src0, src1, mask, site))
ASCSIM_C_ONE(asc_intlv, (ASCSIM_T dst0, ASCSIM_T dst1, const ASCSIM_T src0, const ASCSIM_T src1),
             R::Interleave(dst0, dst1, src0, src1))
ASCSIM_C_ONE(asc_deintlv, (ASCSIM_T dst0, ASCSIM_T dst1, const ASCSIM_T src0, const ASCSIM_T src1),
             R::DeInterleave(dst0, dst1, src0, src1))
ASCSIM_C_ONE(asc_unsqueeze, (ASCSIM_T dst, ASCSIM_M mask), R::Unsqueeze(dst, mask))
ASCSIM_C_TWO(asc_duplicate_scalar, (ASCSIM_T dst, U value), R::Duplicate(dst, value, site))
ASCSIM_C_TWO(asc_duplicate_scalar, (ASCSIM_T dst, U value, ASCSIM_M mask), R::Duplicate(dst, value, mask, site))
ASCSIM_C_TWO(asc_arange, (ASCSIM_T dst, U value), R::Arange(dst, value, site))
ASCSIM_C_TWO(asc_arange_descend, (ASCSIM_T dst, U value), R::Arange<T, IndexOrder::DECREASE_ORDER>(dst, value, site))
ASCSIM_C_TWO(asc_gather, (ASCSIM_T dst, const ASCSIM_T src, const ASCSIM_U index), R::Gather(dst, src, index))

// The forms of an aligned access, as in reg/memory.h. `step` is the bytes of a unit of offset, and `updating` the name
// of the form that moves its pointer on.
#define ASCSIM_C_ADDRESSES(name, updating, templates, before, between, after, step, ...)                               \
  ASCSIM_C_REG(name, templates, (ASCSIM_C_LIST before __ubuf__ U * address ASCSIM_C_LIST between ASCSIM_C_LIST after), \
               uint8_t* const at = inner::bytes_at(address);                                                           \
               const reg_::Call call = {#name, site}; __VA_ARGS__)                                                     \
  ASCSIM_C_REG(name, templates,                                                                                        \
               (ASCSIM_C_LIST before __ubuf__ U * address ASCSIM_C_LIST between, int32_t offset ASCSIM_C_LIST after),  \
               uint8_t* const at = inner::bytes_at(address, offset * (step));                                          \
               const reg_::Call call = {#name, site}; __VA_ARGS__)                                                     \
  ASCSIM_C_REG(name, templates,                                                                                        \
               (ASCSIM_C_LIST before __ubuf__ U * address ASCSIM_C_LIST between, addr_reg offset ASCSIM_C_LIST after), \
               uint8_t* const at = inner::bytes_at(address, offset.bytes);                                             \
               const reg_::Call call = {#name, site}; __VA_ARGS__)                                                     \
  ASCSIM_C_REG(updating, templates,                                                                                    \
               (ASCSIM_C_LIST before __ubuf__ U * &address ASCSIM_C_LIST between, int32_t offset ASCSIM_C_LIST after), \
               uint8_t* const at = inner::stepped<PostLiteral::POST_MODE_UPDATE>(address, offset * (step));            \
               const reg_::Call call = {#updating, site}; __VA_ARGS__)
#define ASCSIM_C_LOAD(name, suffix, spread)                                                                           \
  ASCSIM_C_ADDRESSES(asc_loadalign##name##suffix, asc_loadalign##name##_postupdate##suffix, (typename T, typename U), \
                     (ASCSIM_T dst, ), (), (), inner::kSize<U>,                                                       \
                     inner::load({reg_::Spread::spread, sizeof(T)}, dst, static_cast<Vector<T>*>(nullptr), at, call))
#define ASCSIM_C_STORE(name, suffix, spread)                                                                 \
  ASCSIM_C_ADDRESSES(                                                                                        \
      asc_storealign##name##suffix, asc_storealign##name##_postupdate##suffix, (typename T, typename U), (), \
      (, const ASCSIM_T src), (, ASCSIM_M mask), inner::kSize<U>,                                            \
      inner::store({reg_::Spread::spread, sizeof(T)}, at, src, static_cast<Vector<T>*>(nullptr), mask, call))
#define ASCSIM_C_LOAD_MASK(name, spread)                                                                             \
  ASCSIM_C_ADDRESSES(asc_loadalign##name, asc_loadalign##name##_postupdate, (typename U), (vector_bool & dst, ), (), \
                     (), 1, reg_::load_mask(reg_::Spread::spread, dst, at, call))
#define ASCSIM_C_STORE_MASK(name, stride)                                                                             \
  ASCSIM_C_ADDRESSES(asc_storealign##name, asc_storealign##name##_postupdate, (typename U), (), (, ASCSIM_M src), (), \
                     1, reg_::store_mask(at, src, stride, call))
ASCSIM_C_LOAD(, , whole)
ASCSIM_C_LOAD(_brc_elem, , element)
ASCSIM_C_LOAD(_brc_datablock, , block)
ASCSIM_C_LOAD(_brc_elem2datablock, , element_to_block)
ASCSIM_C_LOAD(_upsample, , twice)
ASCSIM_C_LOAD(_downsample, , every_other)
ASCSIM_C_LOAD(_unpack, , half_width)
ASCSIM_C_LOAD(_unpack4, , quarter_width)
ASCSIM_C_LOAD(_brc, , element)
ASCSIM_C_LOAD(_brc, _v2, block)
ASCSIM_C_LOAD(_brc, _v3, element_to_block)
ASCSIM_C_LOAD(_unpack, _v2, quarter_width)
ASCSIM_C_STORE(, , whole)
ASCSIM_C_STORE(_pack, , half_width)
ASCSIM_C_STORE(_pack_quarter, , quarter_width)
ASCSIM_C_STORE(_pack, _v2, quarter_width)
ASCSIM_C_LOAD_MASK(, whole)
ASCSIM_C_LOAD_MASK(_upsample, twice)
ASCSIM_C_LOAD_MASK(_downsample, every_other)
ASCSIM_C_STORE_MASK(, 1)
ASCSIM_C_STORE_MASK(_pack, 2)
ASCSIM_C_ADDRESSES(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, (typename T, typename U),
                   (ASCSIM_T dst0, ASCSIM_T dst1, ), (), (), inner::kSize<U>,
                   inner::load({reg_::Spread::two_registers, sizeof(T)}, dst0, &dst1, at, call))
ASCSIM_C_ADDRESSES(asc_storealign_intlv, asc_storealign_intlv_postupdate, (typename T, typename U), (),
                   (, const ASCSIM_T src0, const ASCSIM_T src1), (), inner::kSize<U>,
                   inner::store({reg_::Spread::two_registers, sizeof(T)}, at, src0, &src1, {}, call))
ASCSIM_C_ADDRESSES(asc_storealign_1st, asc_storealign_1st_postupdate, (typename T, typename U), (),
                   (, const ASCSIM_T src), (), inner::kSize<U>,
                   inner::store({reg_::Spread::element, sizeof(T)}, at, src, static_cast<Vector<T>*>(nullptr), {},
                                call))

#define ASCSIM_C_BLOCKS(suffix, reference, MODE)                                                                      \
  ASCSIM_C_TWO(                                                                                                       \
      asc_loadalign##suffix,                                                                                          \
      (ASCSIM_T dst, __ubuf__ U * reference src, uint16_t block_stride, uint16_t repeat_stride, ASCSIM_M mask),       \
      R::LoadAlign<U, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::MODE>(dst, src, block_stride, repeat_stride, mask,  \
                                                                        site))                                        \
  ASCSIM_C_TWO(                                                                                                       \
      asc_storealign##suffix,                                                                                         \
      (__ubuf__ U * reference dst, const ASCSIM_T src, uint16_t block_stride, uint16_t repeat_stride, ASCSIM_M mask), \
      R::StoreAlign<U, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::MODE>(dst, src, block_stride, repeat_stride, mask, \
                                                                         site))
ASCSIM_C_BLOCKS(, , POST_MODE_NORMAL)
ASCSIM_C_BLOCKS(_postupdate, &, POST_MODE_UPDATE)

#define ASCSIM_C_INDEXED(name, parameters, ...) \
  ASCSIM_C_REG(name, (typename T, typename U, typename P), parameters, __VA_ARGS__)
ASCSIM_C_INDEXED(asc_gather, (ASCSIM_T dst, __ubuf__ P* src, const ASCSIM_U index, ASCSIM_M mask),
                 R::Gather(dst, src, index, mask, site))
ASCSIM_C_INDEXED(asc_gather_datablock,
                 (ASCSIM_T dst, __ubuf__ P* src, const ASCSIM_U index,
                  ASCSIM_M mask = AscendC::Reg::CreateMask<uint8_t>()),
                 R::GatherB(dst, src, index, mask, site))
ASCSIM_C_INDEXED(asc_scatter, (__ubuf__ P * dst, const ASCSIM_T src, const ASCSIM_U index, ASCSIM_M mask),
                 R::Scatter(dst, src, index, mask, site))
ASCSIM_C_INDEXED(asc_scatter, (const ASCSIM_T src, __ubuf__ P* dst, const ASCSIM_U index, ASCSIM_M mask),
                 R::Scatter(dst, src, index, mask, site))

ASCSIM_C_TWO(asc_load, (ASCSIM_T dst, __ubuf__ U* src), R::Load(dst, src, site))
ASCSIM_C_TWO(asc_store, (__ubuf__ U * dst, const ASCSIM_T src, uint32_t count = ascsim::isa::kRepeatBytes / sizeof(T)),
             R::Store(dst, src, count, site))
ASCSIM_C_ONE(asc_loadunalign_pre, (vector_load_unalign & dst, __ubuf__ T* src, addr_reg offset = {}),
             R::LoadUnAlignPre(dst, src, offset))
ASCSIM_C_TWO(asc_loadunalign, (ASCSIM_T dst, vector_load_unalign& side, __ubuf__ U* src),
             R::LoadUnAlign(dst, side, src, addr_reg{}, 0, site))
ASCSIM_C_TWO(asc_loadunalign_postupdate, (ASCSIM_T dst, vector_load_unalign& side, __ubuf__ U*& src, uint32_t count),
             R::LoadUnAlign(dst, side, src, count, site))
ASCSIM_C_TWO(asc_loadunalign_postupdate,
             (ASCSIM_T dst, vector_load_unalign& side, __ubuf__ U* src, addr_reg& offset, uint32_t inc),
             R::LoadUnAlign(dst, side, src, offset, 0, site), offset.bytes += inc * sizeof(U))
ASCSIM_C_TWO(asc_storeunalign, (__ubuf__ U * dst, vector_store_unalign& side, const ASCSIM_T src, uint32_t count),
             R::StoreUnAlign(dst, src, side, count, site))
ASCSIM_C_TWO(asc_storeunalign_postupdate,
             (__ubuf__ U * &dst, vector_store_unalign& side, const ASCSIM_T src, uint32_t count),
             R::StoreUnAlign(dst, src, side, count, site))
ASCSIM_C_TWO(asc_storeunalign_postupdate,
             (__ubuf__ U * dst, vector_store_unalign& side, const ASCSIM_T src, addr_reg offset),
             R::StoreUnAlign(dst, src, side, offset, site))
ASCSIM_C_TWO(asc_storeunalign_postupdate, (__ubuf__ U * dst, vector_store_unalign& side, const ASCSIM_T src),
             R::StoreUnAlign(dst, src, side, site))
ASCSIM_C_ONE(asc_storeunalign_postupdate, (__ubuf__ T * &dst, vector_store_unalign& side, ASCSIM_M src),
             R::StoreUnAlign(dst, src, side, site))
ASCSIM_C_ONE(asc_storeunalign_post, (__ubuf__ T * dst, vector_store_unalign& side, addr_reg offset = {}),
             R::StoreUnAlignPost(dst, side, offset))
ASCSIM_C_ONE(asc_storeunalign_post, (__ubuf__ T * dst, vector_store_unalign& side, int32_t offset),
             R::StoreUnAlignPost(dst, side, offset))
ASCSIM_C_ONE(asc_storeunalign_post_postupdate, (__ubuf__ T * &dst, vector_store_unalign& side, int32_t offset),
             R::StoreUnAlignPost(dst, side, offset))

inline void asc_mem_bar(MEM_TYPE mem_type) { mem_bar(mem_type); }
inline void asc_clear_ar_spr() { ascsim::isa::reg::clear_count(); }
inline int64_t asc_get_ar_spr(ASCSIM_SITE) { return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(site); }
inline int64_t asc_get_squeeze_status(ASCSIM_SITE) { return asc_get_ar_spr(site); }
constexpr int64_t asc_get_vf_len() { return ascsim::isa::kRepeatBytes; }

#undef ASCSIM_C_INDEXED
#undef ASCSIM_C_BLOCKS
#undef ASCSIM_C_STORE_MASK
#undef ASCSIM_C_LOAD_MASK
#undef ASCSIM_C_STORE
#undef ASCSIM_C_LOAD
#undef ASCSIM_C_ADDRESSES
#undef ASCSIM_C_POSITIONS
#undef ASCSIM_C_HALVES
#undef ASCSIM_C_CARRY
#undef ASCSIM_C_LOGIC
#undef ASCSIM_C_COMPARE
#undef ASCSIM_C_SCALAR
#undef ASCSIM_C_BINARY
#undef ASCSIM_C_ACROSS
#undef ASCSIM_C_UNARY
#undef ASCSIM_C_MASKS
#undef ASCSIM_C_TWO
#undef ASCSIM_C_ONE
#undef ASCSIM_M
#undef ASCSIM_U
#undef ASCSIM_T
#undef ASCSIM_C_REG
