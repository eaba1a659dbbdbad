// The sorting instructions, and the region proposals of the older chips (Memory矢量计算/排序组合（ISASI）).
#pragma once

#include "ascsim/api/vector/permute.h"
#include "ascsim/api/vector/reduce.h"
#include "ascsim/isa/sort.h"

namespace AscendC {

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool suspends, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspends),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;  // The chip takes 8 bits; this keeps the rest, so that the loss can be reported.
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace ascsim::lowering {

// Sort::Op::pairs, or Sort::Op::proposals, which has no indices.
void sort_repeats(isa::Sort::Op op, const Permutation& call, const isa::Address& indices, Repeats repeats);
void merge_lists(const char* api, isa::DType type, bool of_proposals, const isa::Address& dst,
                 const isa::Address (&lists)[4], const AscendC::MrgSort4Info& params, Site site);
// What the last merge took from each list.
const uint16_t* merged_counts(Site site);
// Between consecutive elements and one field of consecutive proposals.
void move_field(const Permutation& call, bool into_proposals, Repeats repeats, int32_t field);

template <typename T>
void merge_lists(const char* api, bool of_proposals, const AscendC::LocalTensor<T>& dst,
                 const AscendC::MrgSortSrcList<T>& src, const AscendC::MrgSort4Info& params, Site site) {
  merge_lists(api, kDType<T>, of_proposals, dst.address(),
              {src.src1.address(), src.src2.address(), src.src3.address(), src.src4.address()}, params, site);
}

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int32_t repeatTime, ASCSIM_SITE) {
  lower_::sort_repeats(isa_::Sort::Op::pairs, lower_::permutation("Sort32", dst, src0, site), src1.address(),
                       repeatTime);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, ASCSIM_SITE) {
  lower_::merge_lists("MrgSort", false, dst, src, params, site);
}

inline void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4, ASCSIM_SITE) {
  const uint16_t* const merged = lower_::merged_counts(site);
  list1 = merged[0];
  list2 = merged[1];
  list3 = merged[2];
  list4 = merged[3];
}

template <typename T>
void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, ASCSIM_SITE) {
  lower_::sort_repeats(isa_::Sort::Op::proposals, lower_::permutation("RpSort16", dst, src, site), {}, repeatTime);
}

template <typename T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, ASCSIM_SITE) {
  lower_::merge_lists("MrgSort4", true, dst, src, params, site);
}

template <typename T>
void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t modeNumber,
                    ASCSIM_SITE) {
  lower_::move_field(lower_::permutation("ProposalConcat", dst, src, site), true, repeatTime, modeNumber);
}

template <typename T>
void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t modeNumber,
                     ASCSIM_SITE) {
  lower_::move_field(lower_::permutation("ProposalExtract", dst, src, site), false, repeatTime, modeNumber);
}

}  // namespace AscendC
