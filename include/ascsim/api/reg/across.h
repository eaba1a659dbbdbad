// The instructions on registers that fill, move or combine lanes, and those on masks.
#pragma once

#include "ascsim/api/reg/arithmetic.h"

namespace AscendC::Reg {

enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce { SUM };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

template <typename T = DefaultType, typename U, typename S, typename = inner::IfRegister<S>>
void Duplicate(S& dstReg, U scalarValue, ASCSIM_SITE) {
  reg_::compute({isa_::MapOp::fill}, inner::operand(dstReg), reg_::kNoOperand, reg_::kNoOperand,
                inner::scalar_bits<typename S::ActualT>(scalarValue), nullptr, {"Duplicate", site});
}
template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S,
          typename = inner::IfRegister<S>, typename = std::enable_if_t<!std::is_same_v<U, S>>>
void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask, ASCSIM_SITE) {
  reg_::compute(inner::computation(isa_::MapOp::fill, mode), inner::operand(dstReg), reg_::kNoOperand, reg_::kNoOperand,
                inner::scalar_bits<typename S::ActualT>(scalarValue), &mask, {"Duplicate", site});
}
template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S, typename = inner::IfRegister<S>>
void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
  static_assert(pos == HighLowPart::LOWEST,
                "the device compiler refuses Duplicate of any lane but the lowest [device-dialect]");
  reg_::broadcast_first(mode == MaskMergeMode::MERGING, inner::operand(dstReg), inner::operand(srcReg), mask);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S,
          typename = inner::IfRegister<S>>
void Arange(S& dstReg, U scalarValue, ASCSIM_SITE) {
  inner::require_type<inner::kFloats | inner::kSigned, S>();
  reg_::fill_sequence(order == IndexOrder::DECREASE_ORDER, inner::operand(dstReg),
                      inner::scalar_bits<typename S::ActualT>(scalarValue), {"Arange", site});
}

// Each has an older name.
#define ASCSIM_REG_MOVES(Move, Squeeze, Unsqueeze)                                                                 \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U,                     \
            typename = inner::IfRegister<U>>                                                                       \
  void Move(U& dstReg, const U& srcReg, const MaskReg& mask, ASCSIM_SITE) {                                        \
    inner::compute<isa_::MapOp::copy, inner::kAny, mode>(dstReg, srcReg, static_cast<U*>(nullptr), 0, mask, #Move, \
                                                         site);                                                    \
  }                                                                                                                \
  template <typename T = DefaultType, typename U, typename = inner::IfRegister<U>>                                 \
  void Move(U& dstReg, const U& srcReg) {                                                                          \
    dstReg = srcReg;                                                                                               \
    ++isa_::core().function.work.paired;                                                                           \
  }                                                                                                                \
  template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U,             \
            typename = inner::IfRegister<U>>                                                                       \
  void Squeeze(U& dstReg, const U& srcReg, const MaskReg& mask, ASCSIM_SITE) {                                     \
    reg_::squeeze(store == GatherMaskMode::STORE_REG, inner::operand(dstReg), inner::operand(srcReg), mask,        \
                  {#Squeeze, site});                                                                               \
  }                                                                                                                \
  template <typename T = DefaultType, typename U>                                                                  \
  void Unsqueeze(U& dstReg, const MaskReg& mask) {                                                                 \
    inner::require_type<inner::kBytes | inner::kWords, U>();                                                       \
    reg_::count_before(inner::operand(dstReg), mask);                                                              \
  }
ASCSIM_REG_MOVES(Move, Squeeze, Unsqueeze)
ASCSIM_REG_MOVES(Copy, GatherMask, PrefixSum)
#undef ASCSIM_REG_MOVES

namespace inner {

// A group of no bytes is the whole register.
template <ReduceType kHow, uint32_t kGroupBytes, typename S, typename V>
void reduce(S& dst, const V& src, const MaskReg& mask) {
  require_type<kFloats | kWords, V>();
  constexpr MapOp kOps[] = {MapOp::add, MapOp::max, MapOp::min};
  reg_::reduce(kOps[static_cast<int>(kHow)], kGroupBytes == 0 ? operand(src).lanes() : kGroupBytes / kStride<V>,
               operand(dst), operand(src), mask);
}

}  // namespace inner

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
  inner::reduce<type, 0>(dstReg, srcReg, mask);
}
template <ReduceType type = ReduceType::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S, typename V>
void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {
  inner::reduce<type, isa_::kBlockBytes>(dstReg, srcReg, mask);
}
template <PairReduce type = PairReduce::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U>
void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
  inner::reduce<ReduceType::SUM, 2 * inner::kStride<U>>(dstReg, srcReg, mask);
}

#define ASCSIM_REG_OLDER_REDUCTION(Name, type, group_bytes)                                                \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, \
            typename = inner::IfRegister<S>>                                                               \
  void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                             \
    inner::reduce<ReduceType::type, group_bytes>(dstReg, srcReg, mask);                                    \
  }
ASCSIM_REG_OLDER_REDUCTION(ReduceSum, SUM, 0)
ASCSIM_REG_OLDER_REDUCTION(ReduceMax, MAX, 0)
ASCSIM_REG_OLDER_REDUCTION(ReduceMin, MIN, 0)
ASCSIM_REG_OLDER_REDUCTION(ReduceSumWithDataBlock, SUM, isa_::kBlockBytes)
ASCSIM_REG_OLDER_REDUCTION(ReduceMaxWithDataBlock, MAX, isa_::kBlockBytes)
ASCSIM_REG_OLDER_REDUCTION(ReduceMinWithDataBlock, MIN, isa_::kBlockBytes)
ASCSIM_REG_OLDER_REDUCTION(PairReduceSum, SUM, 2 * inner::kStride<V>)
#undef ASCSIM_REG_OLDER_REDUCTION
template <typename T, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V,
          typename = inner::IfRegister<S>>
void ReduceSum(S& dstReg, const V& srcReg, const MaskReg& mask) {
  inner::reduce<ReduceType::SUM, 0>(dstReg, srcReg, mask);
}

template <typename T = DefaultType, typename U, typename = inner::IfRegister<U>>
void Interleave(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {
  reg_::interleave(false, inner::operand(dstReg0), inner::operand(dstReg1), inner::operand(srcReg0),
                   inner::operand(srcReg1));
}
template <typename T = DefaultType, typename U, typename = inner::IfRegister<U>>
void DeInterleave(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {
  reg_::interleave(true, inner::operand(dstReg0), inner::operand(dstReg1), inner::operand(srcReg0),
                   inner::operand(srcReg1));
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, typename = inner::IfRegister<S>>
void Pack(S& dstReg, const V& srcReg) {
  reg_::pack(part == HighLowPart::HIGHEST, inner::operand(dstReg), inner::operand(srcReg));
}
template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, typename = inner::IfRegister<S>>
void UnPack(S& dstReg, const V& srcReg) {
  reg_::unpack(part == HighLowPart::HIGHEST, inner::operand(dstReg), inner::operand(srcReg));
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, typename = inner::IfRegister<S>>
void Gather(S& dstReg, const S& srcReg, const V& indexReg) {
  reg_::gather_lanes(inner::operand(dstReg), inner::operand(srcReg), inner::operand(indexReg));
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S,
          typename V>
void Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
  reg_::count_values(mode == HistogramsBinType::BIN1, type == HistogramsType::ACCUMULATE, inner::operand(dstReg),
                     inner::operand(srcReg), mask);
}

template <typename T = DefaultType, int16_t offset, typename U>
void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
  constexpr uint32_t kStride = inner::kStride<U>;
  static_assert((kStride == 2 || kStride == 4) && offset >= 0 && offset < 8 * kStride,
                "the device compiler refuses MaskGenWithRegTensor for this type or offset [device-dialect]");
  dst = reg_::spread_bits(srcReg.reg[0].bytes + offset * sizeof(dst) / kStride, kStride);
}

// Each is also known with the prefix Mask. `expression` is of the words a, b and m.
#define ASCSIM_REG_MASK_WORDS(expression, second)                                              \
  for (int i = 0; i < 4; ++i) {                                                                \
    [[maybe_unused]] const uint64_t a = src0.words[i], b = second.words[i], m = mask.words[i]; \
    dst.words[i] = expression;                                                                 \
  }                                                                                            \
  ++isa_::core().function.work.paired;
#define ASCSIM_REG_MASK_UNARY(Name, expression) \
  inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& mask) { ASCSIM_REG_MASK_WORDS(expression, src0) }
#define ASCSIM_REG_MASK_BINARY(Name, expression)                                                  \
  inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
    ASCSIM_REG_MASK_WORDS(expression, src1)                                                       \
  }
#define ASCSIM_REG_MASKS(prefix, Move, Select)                                                        \
  ASCSIM_REG_MASK_UNARY(prefix##Not, ~a& m)                                                           \
  ASCSIM_REG_MASK_UNARY(Move, a& m)                                                                   \
  ASCSIM_REG_MASK_BINARY(prefix##And, a& b& m)                                                        \
  ASCSIM_REG_MASK_BINARY(prefix##Or, (a | b) & m)                                                     \
  ASCSIM_REG_MASK_BINARY(prefix##Xor, (a ^ b) & m)                                                    \
  ASCSIM_REG_MASK_BINARY(Select, (a & m) | (b & ~m))                                                  \
  inline void Move(MaskReg& dst, const MaskReg& src) { dst = src; }                                   \
  template <HighLowPart part = HighLowPart::LOWEST>                                                   \
  void prefix##Pack(MaskReg& dst, const MaskReg& src) {                                               \
    dst = reg_::pack_mask(part == HighLowPart::HIGHEST, src);                                         \
  }                                                                                                   \
  template <HighLowPart part = HighLowPart::LOWEST>                                                   \
  void prefix##UnPack(MaskReg& dst, const MaskReg& src) {                                             \
    dst = reg_::unpack_mask(part == HighLowPart::HIGHEST, src);                                       \
  }                                                                                                   \
  template <typename T>                                                                               \
  void prefix##Interleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {   \
    reg_::interleave_masks(false, sizeof(T), dst0, dst1, src0, src1);                                 \
  }                                                                                                   \
  template <typename T>                                                                               \
  void prefix##DeInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) { \
    reg_::interleave_masks(true, sizeof(T), dst0, dst1, src0, src1);                                  \
  }
ASCSIM_REG_MASKS(, Move, Select)
ASCSIM_REG_MASKS(Mask, MaskMov, MaskSel)
#undef ASCSIM_REG_MASKS
#undef ASCSIM_REG_MASK_BINARY
#undef ASCSIM_REG_MASK_UNARY
#undef ASCSIM_REG_MASK_WORDS

}  // namespace AscendC::Reg
