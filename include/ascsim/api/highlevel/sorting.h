// Whole sorts and TopK (高阶API/排序操作), on items of 8 bytes: a score and its index.
#pragma once

#include "ascsim/api/highlevel/invocation.h"
#include "ascsim/api/vector/sort.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1, inner = 0, n = 0;
};
inline constexpr TopKConfig defaultTopKConfig = {};

}  // namespace AscendC

namespace ascsim::highlevel {

// Each repeat is 32 items. Unless `whole`, each is sorted by itself.
void sort(const Invocation& call, const Tensor& dst, const Tensor& scores, const Tensor& indices, int32_t repeats,
          bool whole);
void extract(const Invocation& call, const Tensor& scores, const Tensor& indices, const Tensor& items, int32_t repeats);

struct Selection {
  Tensor values, indices, src;
  Tensor src_indices, finished;  // Either may be absent.
  int32_t k;
  AscendC::TopKInfo shape;
  bool largest;
  bool small;  // Results are packed, and each row has indices of its own.
};
void top_k(const Invocation& call, const Selection& job);

}  // namespace ascsim::highlevel

namespace AscendC {

// In elements of T, as programs use them.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
  return elemCount * (isa_::Sort::kPairBytes / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
  return GetSortLen<T>(elemOffset);
}

// Sort32 takes scores as they are, so there is nothing to prepare.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int32_t /*repeatTime*/) {
  concat = src;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
          ASCSIM_VARIABLE LocalTensor<T>& sharedTmpBuffer, int32_t repeatTime, ASCSIM_SITE) {
  highlevel_::sort(ASCSIM_INVOKE(Sort, GIVEN), dst, concat, index, repeatTime, isFullSort);
}

template <typename T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& sorted,
             int32_t repeatTime, ASCSIM_SITE) {
  highlevel_::extract(ASCSIM_INVOKE(Extract, LEFT), dstValue, dstIndex, sorted, repeatTime);
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[4],
             uint32_t sortedNum[4], uint16_t validBit, int32_t repeatTime, ASCSIM_SITE) {
  MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)}, site);
  if constexpr (isExhaustedSuspension) {
    const isa_::VectorResults& results = lower_::vector_results("MrgSort", lower_::kDType<T>, site);
    for (int list = 0; list < 4; ++list) sortedNum[list] = results.merged[list];
  }
}

#define ASCSIM_TOPK_API(Form)                                                                                      \
  template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,               \
            TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>               \
  void TopK(const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex, const LocalTensor<T>& src,       \
            const LocalTensor<int32_t>& srcIndex, const LocalTensor<bool>& finish, ASCSIM_SCRATCH(Form) int32_t k, \
            const tiling::TopkTiling& /*tiling*/, const TopKInfo& info, bool isLargest = true, ASCSIM_SITE) {      \
    constexpr bool kConfigured = config.algo != TopKAlgo::MERGE_SORT || config.order != TopKOrder::UNSET;          \
    highlevel_::top_k(ASCSIM_INVOKE_WITH(TopK, Form, false, false, kConfigured ? "a TopKConfig" : nullptr),        \
                      {dstValue, dstIndex, src, isInitIndex ? srcIndex : highlevel_::Tensor(),                     \
                       isHasfinish ? finish : highlevel_::Tensor(), k, info,                                       \
                       config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST,          \
                       topkMode == TopKMode::TOPK_NSMALL});                                                        \
  }
ASCSIM_BOTH_FORMS(ASCSIM_TOPK_API)
#undef ASCSIM_TOPK_API

}  // namespace AscendC
