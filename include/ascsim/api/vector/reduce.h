// Reductions, under today's names and the older ones (Memory矢量计算/归约计算).
#pragma once

#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/vector/mask.h"
#include "ascsim/isa/reduce.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace ascsim::lowering {

// What an API's name and template arguments say.
struct Reduction {
  const char* api;
  AscendC::ReduceType op;
  isa::DType type, source_type;
  bool set_mask;
};
struct ReduceStrides {
  int32_t dst_repeat, src_block, src_repeat;
};

void reduce_within(const Reduction& call, isa::Reduce::Span span, const isa::Address& dst, const isa::Address& src,
                   Mask mask, Repeats repeats, ReduceStrides strides, AscendC::ReduceOrder order, Site site);
void reduce_count(const Reduction& call, const isa::Address& dst, const isa::Address& src, const isa::Address& work,
                  int32_t count, bool with_index, Site site);
void reduce_repeats(const Reduction& call, const isa::Address& dst, const isa::Address& src, const isa::Address& work,
                    Mask mask, int32_t repeats, int32_t repeat_stride, bool with_index, Site site);

// One sum of every repeat, into the accumulator alone.
void accumulate(const Reduction& call, const isa::Address& src, Repeats repeats, ReduceStrides strides, Site site);

// The result registers, once the vector pipe has drained.
const isa::VectorResults& vector_results(const char* api, isa::DType type, Site site);

// The same for the C++ getters, which serve only some reductions.
uint64_t last_sum(const char* api, isa::DType type, Site site);
const isa::VectorResults& last_extreme(const char* api, isa::DType type, bool with_index, Site site);

template <typename T>
T from_register(uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace ascsim::lowering

namespace AscendC {

#define ASCSIM_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define ASCSIM_REDUCE(Api, op, span, order)                                                                         \
  lower_::reduce_within({#Api, op, lower_::kDType<T>, lower_::kDType<U>, isSetMask}, isa_::Reduce::Span::span,      \
                        dst.address(), src.address(), mask, repeatTime, {dstRepStride, srcBlkStride, srcRepStride}, \
                        order, site)

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Mask mask, lower_::Repeats repeatTime,
                  ASCSIM_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCSIM_SITE) {
  ASCSIM_REDUCE(ReduceRepeat, reduceType, repeat, order);
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Mask mask,
                     lower_::Repeats repeatTime, ASCSIM_STRIDES, ASCSIM_SITE) {
  ASCSIM_REDUCE(ReduceDataBlock, reduceType, block, ReduceOrder::ORDER_ONLY_VALUE);
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Mask mask, lower_::Repeats repeatTime,
                    ASCSIM_STRIDES, ASCSIM_SITE) {
  static_assert(reduceType == ReduceType::SUM, "ReducePairElem only sums");
  ASCSIM_REDUCE(ReducePairElem, reduceType, pair, ReduceOrder::ORDER_ONLY_VALUE);
}

#define ASCSIM_WHOLE_REDUCE(Api, op)                                                                            \
  template <typename T, bool isSetMask = true, typename U = T>                                                  \
  void Api(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Mask mask, lower_::Repeats repeatTime, \
           ASCSIM_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCSIM_SITE) {                   \
    ASCSIM_REDUCE(Api, ReduceType::op, repeat, order);                                                          \
  }
ASCSIM_WHOLE_REDUCE(WholeReduceSum, SUM)
ASCSIM_WHOLE_REDUCE(WholeReduceMax, MAX)
ASCSIM_WHOLE_REDUCE(WholeReduceMin, MIN)
#undef ASCSIM_WHOLE_REDUCE

// These take the repeats before the mask.
#define ASCSIM_PARTIAL_REDUCE(Api, op, span)                                                                    \
  template <typename T, bool isSetMask = true, typename U = T>                                                  \
  void Api(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Repeats repeatTime, lower_::Mask mask, \
           ASCSIM_STRIDES, ASCSIM_SITE) {                                                                       \
    ASCSIM_REDUCE(Api, ReduceType::op, span, ReduceOrder::ORDER_ONLY_VALUE);                                    \
  }
ASCSIM_PARTIAL_REDUCE(BlockReduceSum, SUM, block)
ASCSIM_PARTIAL_REDUCE(BlockReduceMax, MAX, block)
ASCSIM_PARTIAL_REDUCE(BlockReduceMin, MIN, block)
ASCSIM_PARTIAL_REDUCE(PairReduceSum, SUM, pair)
#undef ASCSIM_PARTIAL_REDUCE

template <typename T, bool isSetMask = true, typename U = T>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Repeats repeatTime,
                     lower_::Mask mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride,
                     int32_t srcRepStride, ASCSIM_SITE) {
  ASCSIM_REDUCE(RepeatReduceSum, ReduceType::SUM, repeat, ReduceOrder::ORDER_ONLY_VALUE);
}
#undef ASCSIM_REDUCE
#undef ASCSIM_STRIDES

#define ASCSIM_OPERANDS const LocalTensor<T>&dst, const LocalTensor<T>&src, const LocalTensor<T>&sharedTmpBuffer
#define ASCSIM_CALL(Api, op, set_mask)                                                                  \
  {#Api, ReduceType::op, lower_::kDType<T>, lower_::kDType<T>, set_mask}, dst.address(), src.address(), \
      sharedTmpBuffer.address()

template <typename T, bool isSetMask = true>
void ReduceSum(ASCSIM_OPERANDS, int32_t count, ASCSIM_SITE) {
  lower_::reduce_count(ASCSIM_CALL(ReduceSum, SUM, isSetMask), count, false, site);
}
template <typename T>
void ReduceSum(ASCSIM_OPERANDS, lower_::Mask mask, int32_t repeatTime, int32_t srcRepStride, ASCSIM_SITE) {
  lower_::reduce_repeats(ASCSIM_CALL(ReduceSum, SUM, true), mask, repeatTime, srcRepStride, false, site);
}

#define ASCSIM_EXTREME(Api, op)                                                                                 \
  template <typename T>                                                                                         \
  void Api(ASCSIM_OPERANDS, int32_t count, bool calIndex = false, ASCSIM_SITE) {                                \
    lower_::reduce_count(ASCSIM_CALL(Api, op, true), count, calIndex, site);                                    \
  }                                                                                                             \
  template <typename T>                                                                                         \
  void Api(ASCSIM_OPERANDS, lower_::Mask mask, int32_t repeatTime, int32_t srcRepStride, bool calIndex = false, \
           ASCSIM_SITE) {                                                                                       \
    lower_::reduce_repeats(ASCSIM_CALL(Api, op, true), mask, repeatTime, srcRepStride, calIndex, site);         \
  }
ASCSIM_EXTREME(ReduceMax, MAX)
ASCSIM_EXTREME(ReduceMin, MIN)
#undef ASCSIM_EXTREME
#undef ASCSIM_CALL
#undef ASCSIM_OPERANDS

#define ASCSIM_RESULT_GETTERS(Sum, Extreme)                                                                         \
  template <typename T>                                                                                             \
  T Sum(ASCSIM_SITE) {                                                                                              \
    return lower_::from_register<T>(lower_::last_sum(#Sum, lower_::kDType<T>, site));                               \
  }                                                                                                                 \
  template <typename T>                                                                                             \
  void Extreme(T& maxMinValue, T& maxMinIndex, ASCSIM_SITE) {                                                       \
    const isa_::VectorResults& results = lower_::last_extreme(#Extreme, lower_::kDType<T>, true, site);             \
    maxMinValue = lower_::from_register<T>(results.extreme);                                                        \
    maxMinIndex = lower_::from_register<T>(results.extreme_index);                                                  \
  }                                                                                                                 \
  template <typename T>                                                                                             \
  void Extreme(T& maxMinValue, ASCSIM_SITE) {                                                                       \
    maxMinValue = lower_::from_register<T>(lower_::last_extreme(#Extreme, lower_::kDType<T>, false, site).extreme); \
  }
ASCSIM_RESULT_GETTERS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
ASCSIM_RESULT_GETTERS(GetAccVal, GetReduceMaxMinCount)
#undef ASCSIM_RESULT_GETTERS

}  // namespace AscendC
