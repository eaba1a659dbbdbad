// DataCopy and DataCopyPad among global memory, the Unified Buffer and L1, without a change of layout.
#pragma once

#include "ascsim/api/language/offered.h"
#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"

namespace AscendC {

// Lengths and gaps count 32-byte blocks. For DataCopyPad the length, and a gap in global memory, count bytes.
struct DataCopyParams {
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  constexpr DataCopyParams(uint16_t count, uint16_t len, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(len), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount, blockLen;
  union {
    uint16_t srcStride, srcGap;
  };
  union {
    uint16_t dstStride, dstGap;
  };
};

struct DataCopyExtParams {
  using Gap = std::conditional_t<ASCSIM_FEATURE(wide_copy_fields), int64_t, uint32_t>;

  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t len, Gap src_gap, Gap dst_gap, uint32_t reserved)
      : blockCount(count), blockLen(len), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, uint8_t left_count, uint8_t right_count, T value)
      : isPad(pad), leftPadding(left_count), rightPadding(right_count), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue = T();
};

// The older form: its value is the bits of an element.
struct DataCopyPadParams {
  constexpr DataCopyPadParams() = default;
  constexpr DataCopyPadParams(bool pad, uint8_t left_count, uint8_t right_count, uint64_t value)
      : isPad(pad), leftPadding(left_count), rightPadding(right_count), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  uint64_t paddingValue = 0;
};

enum class PaddingMode : uint8_t { Normal = 0, Compact };

struct SliceInfo {
  constexpr SliceInfo() = default;
  constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t length = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(length) {}

  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 1, shapeValue = 0;
};

// Strides count bytes, from start to start.
struct LoopModeParams {
  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};
enum class DataCopyMVType : uint8_t { UB_TO_OUT = 0, OUT_TO_UB = 1, kOutToL1 = 2 /* Only the C interface has it. */ };

}  // namespace AscendC

namespace ascsim::lowering {

// The parameters of DataCopyPad, in one layout for every form and architecture.
struct Unaligned {
  template <typename Params, typename Pad = AscendC::DataCopyPadParams>
  Unaligned(const Params& params, AscendC::PaddingMode mode, const Pad& pad = {})
      : blockCount(params.blockCount),
        blockLen(params.blockLen),
        srcStride(params.srcStride),
        dstStride(params.dstStride),
        compact(mode == AscendC::PaddingMode::Compact),
        use_value(pad.isPad),
        left(pad.leftPadding),
        right(pad.rightPadding),
        value(bits_of_value(pad.paddingValue)) {}

  uint32_t blockCount, blockLen;
  int64_t srcStride, dstStride;
  bool compact, use_value;
  bool may_overlap = false;  // The strides were given from start to start, so a gap may be negative.
  uint8_t left, right;       // Elements.
  uint64_t value;
};

struct Sliced {
  isa::Address at;
  const AscendC::SliceInfo* slices;
  AscendC::ShapeInfo shape;
};

inline isa::Record copy_call(const char* api, isa::DType type, Site site) {
  return {isa::Kind::copy, {}, {}, type, isa::DType::none, false, api, site};
}
void copy_elements(isa::Address dst, isa::Address src, uint64_t bytes, const isa::Record& call);
// `sub_block` is the vector core that a copy from L1 goes to.
void copy_blocks(const isa::Address& dst, const isa::Address& src, isa::DType type,
                 const AscendC::DataCopyParams& params, Site site, uint32_t sub_block = 0);
void copy_unaligned(const isa::Address& dst, const isa::Address& src, isa::DType type, const Unaligned& params,
                    Site site);
AscendC::LoopModeParams copy_loops(AscendC::DataCopyMVType path);
void set_copy_loops(AscendC::DataCopyMVType path, const AscendC::LoopModeParams& loops, Site site);
void copy_slices(const Sliced& dst, const Sliced& src, uint32_t dims, isa::DType type, Site site);
// The bytes that blockLen counts on the way to the bias table or the fixpipe buffer.
uint32_t table_unit(isa::Space table);
// From L1 to the bias table or the fixpipe buffer.
void copy_to_table(const isa::Address& dst, const isa::Address& src, isa::DType dst_type, isa::DType src_type,
                   const AscendC::DataCopyParams& params, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

// The count is of sizeof(T) bytes, so for int4b_t it counts pairs.
#define ASCSIM_DATA_COPY(Dst, Src)                                                                                    \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, ASCSIM_SITE) {                                  \
    lower_::copy_elements(dst.address(), src.address(), uint64_t{count} * sizeof(PrimT<T>),                           \
                          lower_::copy_call("DataCopy", lower_::kDType<T>, site));                                    \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& repeatParams, ASCSIM_SITE) {              \
    lower_::copy_blocks(dst.address(), src.address(), lower_::kDType<T>, repeatParams, site);                         \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[], \
                uint32_t dimValue = 1, ASCSIM_SITE) {                                                                 \
    lower_::copy_slices({dst.address(), dstSliceInfo, dst.GetShapeInfo()},                                            \
                        {src.address(), srcSliceInfo, src.GetShapeInfo()}, dimValue, lower_::kDType<T>, site);        \
  }
ASCSIM_DATA_COPY(LocalTensor, GlobalTensor)
ASCSIM_DATA_COPY(GlobalTensor, LocalTensor)
ASCSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCSIM_DATA_COPY

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& repeatParams,
                    ASCSIM_SITE) {
  lower_::copy_blocks(dst.address(), src.address(), lower_::kDType<T>, repeatParams, site, subBlockId);
}
template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCSIM_SITE) {
  DataCopyL1ToUB<T, subBlockId>(dst, src, {1, static_cast<uint16_t>(lower_::bytes_of<T>(count) / ONE_BLK_SIZE), 0, 0},
                                site);
}

// A bias changes its type on the way to the bias table.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& repeatParams, ASCSIM_SITE) {
  lower_::copy_to_table(dst.address(), src.address(), lower_::kDType<T>, lower_::kDType<U>, repeatParams, site);
}

#define ASCSIM_DATA_COPY_PAD(Params, Pad)                                                                              \
  template <typename T, PaddingMode mode = PaddingMode::Normal>                                                        \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& dataCopyParams,                \
                   const Pad& padParams, ASCSIM_SITE) {                                                                \
    lower_::copy_unaligned(dst.address(), src.address(), lower_::kDType<T>, {dataCopyParams, mode, padParams}, site);  \
  }                                                                                                                    \
  template <typename T, PaddingMode mode = PaddingMode::Normal>                                                        \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& dataCopyParams, ASCSIM_SITE) { \
    lower_::copy_unaligned(dst.address(), src.address(), lower_::kDType<T>, {dataCopyParams, mode}, site);             \
  }
ASCSIM_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
ASCSIM_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
#undef ASCSIM_DATA_COPY_PAD

inline void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type, ASCSIM_SITE) {
  lower_::set_copy_loops(type, loopParams, site);
}
inline void ResetLoopModePara(DataCopyMVType type, ASCSIM_SITE) { lower_::set_copy_loops(type, {1, 1}, site); }

template <typename T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue, ASCSIM_SITE) {
  lower_::expect_offered(isa_::features().pad_value_register, "SetPadValue",
                         "give DataCopyPad isPad and a paddingValue", site);
  isa_::core().pad_value = lower_::bits_of_value(paddingValue);
  isa_::core().pad_value_set = true;
}

}  // namespace AscendC
