// The C interface: reductions, gathers and sorts.
#pragma once

#include "ascsim/api/c/common.h"

namespace ascsim::c_api {

// While one lives, the mask register counts elements.
class Counting {
 public:
  Counting(uint32_t count, isa::Site site) {
    AscendC::SetMaskCount(site);
    lowering::set_mask_register(0, count);
  }
  ~Counting() {
    AscendC::SetMaskNorm();
    AscendC::ResetMask();
  }
  Counting(const Counting&) = delete;
  Counting& operator=(const Counting&) = delete;
};

// An instruction leaves the mask register as it found it, although its C++ counterpart does not.
class KeptMask {
 public:
  KeptMask() = default;
  ~KeptMask() {
    lowering::set_mask_register(bits[1], bits[0]);
    isa::core().counter_mode = counted;
  }
  KeptMask(const KeptMask&) = delete;
  KeptMask& operator=(const KeptMask&) = delete;

  const uint64_t bits[2] = {isa::core().mask[0], isa::core().mask[1]};
  const bool counted = isa::core().counter_mode;
};

// `base` is an offset in the Unified Buffer, added to `src`.
template <typename T>
void gather(__ubuf__ T* dst, const __ubuf__ T* src, uint32_t base, const __ubuf__ uint32_t* offsets,
            uint16_t dst_repeat_stride, lowering::Repeats repeat, isa::Site site) {
  const KeptMask mask;
  if ((mask.bits[0] | mask.bits[1]) == 0) return;
  AscendC::Gather(tensor(dst), tensor(src), tensor(offsets), base, mask.bits, repeat, dst_repeat_stride, site);
}

// A pattern of 0 takes the bits from memory.
template <typename T>
void compress(__ubuf__ T* dst, const __ubuf__ T* src, const __ubuf__ void* bits, uint8_t pattern,
              const AscendC::GatherMaskParams& params, isa::Site site) {
  const KeptMask mask;
  const isa::Address table = local(bits);
  lowering::gather_mask(lowering::permutation("GatherMask", tensor(dst), tensor(src), site),
                        pattern == 0 ? &table : nullptr, pattern, mask.counted, static_cast<uint32_t>(mask.bits[0]),
                        params);
}

// VA0 to VA7. An instruction reads the one that it names and the next.
struct BlockAddresses {
  static constexpr char kKey = 0;
  static constexpr uint32_t kRegisters = 8, kEach = 8;
  uint64_t blocks[(kRegisters + 1) * kEach];

  static uint64_t* of(uint32_t index) { return isa::registers<BlockAddresses>().blocks + index % kRegisters * kEach; }
};

inline void transpose_blocks(isa::DType type, uint32_t dst, uint32_t src, const AscendC::TransDataTo5HDParams& params,
                             isa::Site site) {
  isa::Address to[AscendC::NCHW_CONV_ADDR_LIST_SIZE], from[AscendC::NCHW_CONV_ADDR_LIST_SIZE];
  for (int32_t i = 0; i < AscendC::NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = local(reinterpret_cast<const void*>(BlockAddresses::of(dst)[i]));
    from[i] = local(reinterpret_cast<const void*>(BlockAddresses::of(src)[i]));
  }
  lowering::transpose_blocks(type, to, from, params, site);
}

template <typename T>
void read_extreme(T& value, uint32_t& index, isa::Site site) {
  const isa::VectorResults& results = lowering::vector_results("GetReduceRepeatMaxMinSpr", lowering::kDType<T>, site);
  value = lowering::from_register<T>(results.extreme);
  index = static_cast<uint32_t>(results.extreme_index);
}

}  // namespace ascsim::c_api

// `...` is the order of a value and its index, after a comma, or nothing.
#define ASCSIM_C_REDUCTION(name, Api, op, ...)                                                                        \
  ASCSIM_C_FUNCTION(name, (typename T),                                                                               \
                    (__ubuf__ T * dst, const __ubuf__ T* src, ascsim::lowering::Repeats repeat,                       \
                     uint16_t dst_repeat_stride, uint16_t src_block_stride, uint16_t src_repeat_stride),              \
                    AscendC::Api<AscendC::ReduceType::op, T, T, false>(                                               \
                        c_api::tensor(dst), c_api::tensor(src), AscendC::MASK_PLACEHOLDER, repeat, dst_repeat_stride, \
                        src_block_stride, src_repeat_stride __VA_ARGS__, site))                                       \
  ASCSIM_C_FUNCTION(name, (typename T), (__ubuf__ T * dst, const __ubuf__ T* src, uint32_t count),                    \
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
                  (__ubuf__ T * dst, const __ubuf__ T* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride,
                   ascsim::lowering::Repeats repeat),
                  AscendC::Brcb(c_api::tensor(dst), c_api::tensor(src), repeat, {dst_block_stride, dst_repeat_stride},
                                site))

ASCSIM_C_FUNCTION(asc_gather, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src, const __ubuf__ uint32_t* src_offset, uint32_t count),
                  AscendC::Gather(c_api::tensor(dst), c_api::tensor(src), c_api::tensor(src_offset), 0, count, site))
ASCSIM_C_FUNCTION(asc_gather, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src, const __ubuf__ uint32_t* src_offset,
                   uint16_t dst_repeat_stride, ascsim::lowering::Repeats repeat),
                  c_api::gather(dst, src, 0, src_offset, dst_repeat_stride, repeat, site))
ASCSIM_C_FUNCTION(asc_gather_datablock, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src, const __ubuf__ uint32_t* src_offset,
                   uint16_t dst_repeat_stride, uint8_t dst_block_stride, ascsim::lowering::Repeats repeat),
                  AscendC::Gatherb(c_api::tensor(dst), c_api::tensor(src), c_api::tensor(src_offset), repeat,
                                   {dst_block_stride, dst_repeat_stride}, site))

// GatherMask. A pattern_mode of 0 takes the bits from src1.
ASCSIM_C_FUNCTION(asc_reduce, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ T* src1, uint32_t count), uint64_t kept = 0;
                  AscendC::GatherMask(c_api::tensor(dst), c_api::tensor(src0), c_api::tensor(src1), true, count,
                                      {1, 1, 8, 8}, kept, site))
ASCSIM_C_FUNCTION(asc_reduce, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ T* src1, uint16_t repeat,
                   uint8_t src0_block_stride, uint8_t pattern_mode, uint16_t src0_repeat_stride,
                   uint8_t src1_repeat_stride),
                  c_api::compress(dst, src0, src1, pattern_mode,
                                  {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}, site))
// The kept elements follow each other, whatever the destination's strides.
ASCSIM_C_FUNCTION(asc_squeeze, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ T* src1, uint8_t repeat,
                   uint8_t /*dst_block_stride*/, uint8_t src0_block_stride, uint8_t /*src1_block_stride*/,
                   uint8_t /*dst_repeat_stride*/, uint8_t src0_repeat_stride, uint8_t src1_repeat_stride),
                  c_api::compress(dst, src0, src1, 0,
                                  {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}, site))
inline int64_t asc_get_rsvd_count(ASCSIM_SITE) {
  return static_cast<int64_t>(ascsim::lowering::vector_results("GatherMask", ascsim::isa::DType::none, site).kept);
}

ASCSIM_C_FUNCTION(asc_transpose, (typename T), (__ubuf__ T * dst, const __ubuf__ T* src),
                  AscendC::Transpose(c_api::tensor(dst), c_api::tensor(src), site))

enum ub_addr8_t { VA0 = 0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
template <typename T>
void asc_set_va_reg(ub_addr8_t addr, __ubuf__ T* const* src_array) {
  using ascsim::c_api::BlockAddresses;
  __builtin_memcpy(BlockAddresses::of(addr), src_array, BlockAddresses::kEach * sizeof(uint64_t));
}
#define ASCSIM_C_TRANSPOSE(name, type, dst_high, src_high, ...)                                                    \
  ASCSIM_C_FUNCTION(                                                                                               \
      name, (typename = void), (ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, __VA_ARGS__), \
      c_api::transpose_blocks(isa::DType::type, dst, src, {dst_high, src_high, repeat, dst_stride, src_stride}, site))
ASCSIM_C_TRANSPOSE(asc_transto5hd_b32, u32, false, false, uint16_t src_stride)
ASCSIM_C_TRANSPOSE(asc_transto5hd_b16, u16, false, false, uint16_t src_stride)
ASCSIM_C_TRANSPOSE(asc_transto5hd_b8, u8, dst_high_half, src_high_half, uint16_t src_stride, bool dst_high_half,
                   bool src_high_half)
#undef ASCSIM_C_TRANSPOSE

ASCSIM_C_FUNCTION(asc_bitsort, (typename T),
                  (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ uint32_t* src1, int32_t repeat),
                  AscendC::Sort32(c_api::tensor(dst), c_api::tensor(src0), c_api::tensor(src1), repeat, site))

inline constexpr uint32_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
ASCSIM_C_FUNCTION(
    asc_mrgsort4, (typename T),
    (__ubuf__ T * dst, __ubuf__ T* const* src, uint8_t repeat, uint16_t element_length_0, uint16_t element_length_1,
     uint16_t element_length_2, uint16_t element_length_3, bool if_exhausted_suspension, uint8_t valid_bit),
    const uint16_t lengths[] = {element_length_0, element_length_1, element_length_2, element_length_3};
    AscendC::MrgSort<T>(c_api::tensor(dst),
                        {c_api::tensor(src[0]), c_api::tensor(src[1]), c_api::tensor(src[2]), c_api::tensor(src[3])},
                        {lengths, if_exhausted_suspension, valid_bit, repeat}, site))
inline void asc_get_vms4_sr(uint16_t* sorted_num, ASCSIM_SITE) {
  AscendC::GetMrgSortResult(sorted_num[0], sorted_num[1], sorted_num[2], sorted_num[3], site);
}
