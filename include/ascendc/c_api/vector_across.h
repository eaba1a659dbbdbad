// The C interface: reductions, gathers and sorts.
#pragma once

#include "c_api/common.h"

namespace ascsim::c_api {

// While one lives, the mask register counts elements.
class Counting {
 public:
  Counting(uint32_t count, isa::Site site) {
    AscendC::SetMaskCount(site);
    AscendC::SetVectorMask<half>(0, count);
  }
  ~Counting() {
    AscendC::SetMaskNorm();
    AscendC::ResetMask();
  }
  Counting(const Counting&) = delete;
  Counting& operator=(const Counting&) = delete;
};

template <typename T>
void read_extreme(T& value, uint32_t& index, isa::Site site) {
  const isa::VectorResults& results = compat::vector_results("GetReduceRepeatMaxMinSpr", compat::kDType<T>, site);
  value = compat::from_register<T>(results.extreme);
  index = static_cast<uint32_t>(results.extreme_index);
}

}  // namespace ascsim::c_api

// `...` is the order of a value and its index, after a comma, or nothing.
#define ASCSIM_C_REDUCTION(name, Api, op, ...)                                                                        \
  ASCSIM_C_FUNCTION(name, (typename T),                                                                               \
                    (T * dst, const T* src, ascsim::compat::Repeats repeat, uint16_t dst_repeat_stride,               \
                     uint16_t src_block_stride, uint16_t src_repeat_stride),                                          \
                    AscendC::Api<AscendC::ReduceType::op, T, T, false>(                                               \
                        c_api::tensor(dst), c_api::tensor(src), AscendC::MASK_PLACEHOLDER, repeat, dst_repeat_stride, \
                        src_block_stride, src_repeat_stride __VA_ARGS__, site))                                       \
  ASCSIM_C_FUNCTION(name, (typename T), (T * dst, const T* src, uint32_t count),                                      \
                    const c_api::Counting counting(count, site);                                                      \
                    name(dst, src, 1, 1, 1, AscendC::DEFAULT_REPEAT_STRIDE, site))
#define ASCSIM_C_EXTREMES(name, op)                                                                   \
  ASCSIM_C_REDUCTION(name##_index_value, ReduceRepeat, op, , AscendC::ReduceOrder::ORDER_INDEX_VALUE) \
  ASCSIM_C_REDUCTION(name##_value_index, ReduceRepeat, op, , AscendC::ReduceOrder::ORDER_VALUE_INDEX) \
  ASCSIM_C_REDUCTION(name##_only_value, ReduceRepeat, op, , AscendC::ReduceOrder::ORDER_ONLY_VALUE)   \
  ASCSIM_C_REDUCTION(name##_only_index, ReduceRepeat, op, , AscendC::ReduceOrder::ORDER_ONLY_INDEX)
ASCSIM_C_REDUCTION(asc_datablock_reduce_sum, ReduceDataBlock, SUM, )
ASCSIM_C_REDUCTION(asc_datablock_reduce_max, ReduceDataBlock, MAX, )
ASCSIM_C_REDUCTION(asc_datablock_reduce_min, ReduceDataBlock, MIN, )
ASCSIM_C_REDUCTION(asc_pair_reduce_sum, ReducePairElem, SUM, )
ASCSIM_C_REDUCTION(asc_repeat_reduce_sum, ReduceRepeat, SUM, , AscendC::ReduceOrder::ORDER_ONLY_VALUE)
ASCSIM_C_EXTREMES(asc_repeat_reduce_max, MAX)
ASCSIM_C_EXTREMES(asc_repeat_reduce_min, MIN)
#undef ASCSIM_C_EXTREMES
#undef ASCSIM_C_REDUCTION

template <typename T>
void asc_get_reduce_max_cnt(T& val, uint32_t& index, ASCSIM_SITE) {
  ascsim::c_api::read_extreme(val, index, site);
}
template <typename T>
void asc_get_reduce_min_cnt(T& val, uint32_t& index, ASCSIM_SITE) {
  ascsim::c_api::read_extreme(val, index, site);
}

ASCSIM_C_FUNCTION(asc_brcb, (typename T),
                  (T * dst, const T* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride,
                   ascsim::compat::Repeats repeat),
                  AscendC::Brcb(c_api::tensor(dst), c_api::tensor(src), repeat, {dst_block_stride, dst_repeat_stride},
                                site))

ASCSIM_C_FUNCTION(asc_gather, (typename T), (T * dst, const T* src, const uint32_t* src_offset, uint32_t count),
                  AscendC::Gather(c_api::tensor(dst), c_api::tensor(src), c_api::tensor(src_offset), 0, count, site))
ASCSIM_C_FUNCTION(asc_gather, (typename T),
                  (T * dst, const T* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
                   ascsim::compat::Repeats repeat),
                  AscendC::Gather(c_api::tensor(dst), c_api::tensor(src), c_api::tensor(src_offset), 0,
                                  isa::core().mask, repeat, dst_repeat_stride, site))
ASCSIM_C_FUNCTION(asc_gather_datablock, (typename T),
                  (T * dst, const T* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
                   uint8_t dst_block_stride, ascsim::compat::Repeats repeat),
                  AscendC::Gatherb(c_api::tensor(dst), c_api::tensor(src), c_api::tensor(src_offset), repeat,
                                   {dst_block_stride, dst_repeat_stride}, site))

// GatherMask. A pattern_mode of 0 takes the bits from src1.
ASCSIM_C_FUNCTION(asc_reduce, (typename T), (T * dst, const T* src0, const T* src1, uint32_t count), uint64_t kept = 0;
                  AscendC::GatherMask(c_api::tensor(dst), c_api::tensor(src0), c_api::tensor(src1), true, count,
                                      {1, 1, 8, 8}, kept, site))
ASCSIM_C_FUNCTION(asc_reduce, (typename T),
                  (T * dst, const T* src0, const T* src1, uint16_t repeat, uint8_t src0_block_stride,
                   uint8_t pattern_mode, uint16_t src0_repeat_stride, uint8_t src1_repeat_stride),
                  const isa::Address bits = c_api::local(src1);
                  compat::gather_mask(compat::permutation("GatherMask", c_api::tensor(dst), c_api::tensor(src0), site),
                                      pattern_mode == 0 ? &bits : nullptr, pattern_mode, false, 0,
                                      {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}))
inline int64_t asc_get_rsvd_count(ASCSIM_SITE) {
  return static_cast<int64_t>(ascsim::compat::vector_results("GatherMask", ascsim::isa::DType::none, site).kept);
}

ASCSIM_C_FUNCTION(asc_transpose, (typename T), (T * dst, const T* src),
                  AscendC::Transpose(c_api::tensor(dst), c_api::tensor(src), site))

ASCSIM_C_FUNCTION(asc_bitsort, (typename T), (T * dst, const T* src0, const uint32_t* src1, int32_t repeat),
                  AscendC::Sort32(c_api::tensor(dst), c_api::tensor(src0), c_api::tensor(src1), repeat, site))

inline constexpr uint32_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
ASCSIM_C_FUNCTION(
    asc_mrgsort4, (typename T),
    (T * dst, T* const* src, uint8_t repeat, uint16_t element_length_0, uint16_t element_length_1,
     uint16_t element_length_2, uint16_t element_length_3, bool if_exhausted_suspension, uint8_t valid_bit),
    const uint16_t lengths[] = {element_length_0, element_length_1, element_length_2, element_length_3};
    AscendC::MrgSort<T>(c_api::tensor(dst),
                        {c_api::tensor(src[0]), c_api::tensor(src[1]), c_api::tensor(src[2]), c_api::tensor(src[3])},
                        {lengths, if_exhausted_suspension, valid_bit, repeat}, site))
inline void asc_get_vms4_sr(uint16_t* sorted_num, ASCSIM_SITE) {
  AscendC::GetMrgSortResult(sorted_num[0], sorted_num[1], sorted_num[2], sorted_num[3], site);
}
