// Fixpipe, and the forms of DataCopy that drain L0C (矩阵计算的搬出, 矩阵搬出辅助配置接口).
#pragma once

#include "ascsim/api/cube/operand.h"
#include "ascsim/api/movement/data_copy.h"

// The device compiler's own, so it is global. A leading V means one word for each column.
enum QuantMode_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE_HYBRID,
  VQF322HIF8_PRE_HYBRID,
};

namespace ascsim::lowering {

// What every version of Fixpipe's parameters holds.
struct FixpipeFields {
  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

}  // namespace ascsim::lowering

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ = 0, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB;

  constexpr FixpipeConfig(CO2Layout layout, bool toUnifiedBuffer = false) : format(layout), isToUB(toUnifiedBuffer) {}
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ}, CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR},
                               CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 : lower_::FixpipeFields {
  uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;

  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t from, uint32_t to, bool relu)
      : FixpipeFields{columns, rows, from, to, relu} {}
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t from, uint32_t to, bool relu, QuantMode_t mode,
                              uint64_t word, uint16_t count, uint16_t srcMatrix, uint16_t dstMatrix, uint8_t flag,
                              bool split = false)
      : FixpipeFields{columns, rows, from, to, relu, mode, word, flag, split},
        ndNum(count),
        srcNdStride(srcMatrix),
        dstNdStride(dstMatrix) {}
};
using FixpipeParamsM300 = FixpipeParamsV220;

struct Nz2NdParams {
  uint16_t ndNum = 1, srcNdStride = 0;
  uint32_t dstNdStride = 0;

  constexpr Nz2NdParams() = default;
  constexpr Nz2NdParams(uint16_t count, uint16_t srcMatrix, uint32_t dstMatrix)
      : ndNum(count), srcNdStride(srcMatrix), dstNdStride(dstMatrix) {}
};

struct Nz2DnParams {
  uint16_t dnNum = 1, srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;

  constexpr Nz2DnParams() = default;
  constexpr Nz2DnParams(uint16_t count, uint16_t srcMatrix, uint32_t dstMatrix, uint16_t srcRow)
      : dnNum(count), srcNzMatrixStride(srcMatrix), dstDnMatrixStride(dstMatrix), srcNzC0Stride(srcRow) {}
};

template <CO2Layout format>
struct TransformParams {
  using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                    std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : lower_::FixpipeFields {
  uint8_t dualDstCtl = 0;
  bool subBlockId = false;
  typename TransformParams<format>::PARAMS params = {};

  constexpr FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t from, uint32_t to)
      : FixpipeFields{columns, rows, from, to} {}
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
  using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

// The oldest form, whose units no page gives. Libraries keep it in the branch that only vector cores compile.
template <typename T = int32_t>
struct FixpipeParams {
  uint16_t cburstNum = 1, burstLen = 1, srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false, channelSplit = false;
  uint8_t unitFlag = 0;
  struct {
    QuantMode_t quantPre;
    uint64_t deqScalar;
  } quantParams = {};
  struct {
    bool nz2ndEn;
    uint16_t ndNum, srcNdStride, dstNdStride, originalNSize;
  } nz2ndParams = {};

  constexpr FixpipeParams() = default;
  constexpr FixpipeParams(uint16_t count, uint16_t length, uint16_t from, uint32_t to)
      : cburstNum(count), burstLen(length), srcStride(from), dstStride(to) {}
};

struct DataCopyCO12DstParams {
  uint8_t sid = 0;
  uint16_t nSize = 0, mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false, nz2ndEn = false;

  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t to, uint16_t from, QuantMode_t mode,
                                  uint8_t relu, bool split, bool toRows)
      : nSize(columns),
        mSize(rows),
        dstStride(to),
        srcStride(from),
        quantPre(mode),
        reluPre(relu),
        channelSplit(split),
        nz2ndEn(toRows) {}
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  int32_t padMode = 0;
  uint64_t padValue = 0, deqTensorAddr = 0;

  constexpr DataCopyEnhancedParams() = default;
  constexpr DataCopyEnhancedParams(BlockMode unit, DeqScale mode, uint64_t word, uint8_t half_block, bool relu,
                                   int32_t padding, uint64_t paddingValue)
      : blockMode(unit),
        deqScale(mode),
        deqValue(word),
        sidStoreMode(half_block),
        isRelu(relu),
        padMode(padding),
        padValue(paddingValue) {}
};

}  // namespace AscendC

namespace ascsim::lowering {

// `words` is the quantisation tensor, or null.
void fixpipe(const CubeOperand& dst, const CubeOperand& src, const isa::Address* words, AscendC::CO2Layout format,
             const AscendC::FixpipeParamsV220& params, Site site);

// dav-3510's parameters, whatever the layout.
struct FixpipeRoute {
  AscendC::CO2Layout format;
  AscendC::Nz2DnParams matrices;
  uint8_t halves;  // dualDstCtl
  bool sub_block;
  const AscendC::FixpipeConfig* config = nullptr;  // Null from the tensor API.
};
void fixpipe(const CubeOperand& dst, const CubeOperand& src, const isa::Address* words, const FixpipeFields& params,
             const FixpipeRoute& route, Site site);

template <AscendC::CO2Layout format>
FixpipeRoute route_of(const AscendC::FixpipeParamsArch3510<format>& given, const AscendC::FixpipeConfig& config) {
  FixpipeRoute route = {format, {1, 0, 0, 1}, given.dualDstCtl, given.subBlockId, &config};
  if constexpr (format == AscendC::CO2Layout::COLUMN_MAJOR) route.matrices = given.params;
  if constexpr (format == AscendC::CO2Layout::ROW_MAJOR) {
    route.matrices = {given.params.ndNum, given.params.srcNdStride, given.params.dstNdStride, 1};
  }
  return route;
}

void drain(const CubeOperand& dst, const CubeOperand& src, const AscendC::DataCopyCO12DstParams& params, Site site);
// From or to L0C, on the first two generations.
void copy_result(const CubeOperand& dst, const CubeOperand& src, const AscendC::DataCopyParams& params,
                 const AscendC::DataCopyEnhancedParams& enhanced, Site site);

// What SetFixpipePreQuantFlag has set.
uint64_t quantisation_word();
void set_quantisation_tensor(const isa::Address& words);
void clear_unit_flags();
void set_addend(const isa::Address& addend, uint16_t strip_stride);

}  // namespace ascsim::lowering

namespace AscendC {

// `Tensor` is LocalTensor or GlobalTensor.
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& intriParams, ASCSIM_SITE) {
  lower_::fixpipe(dst, src, nullptr, config.format, intriParams, site);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
             const FixpipeParamsV220& intriParams, ASCSIM_SITE) {
  lower_::expect_element<uint64_t, S>();
  lower_::fixpipe(dst, src, &cbufWorkspace.address(), config.format, intriParams, site);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<config.format>& intriParams,
             ASCSIM_SITE) {
  lower_::fixpipe(dst, src, nullptr, intriParams, lower_::route_of(intriParams, config), site);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,
             const FixpipeParamsArch3510<config.format>& intriParams, ASCSIM_SITE) {
  lower_::fixpipe(dst, src, &cbufWorkspace.address(), intriParams, lower_::route_of(intriParams, config), site);
}

template <typename T, typename U, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& /*dst*/, const LocalTensor<U>& /*src*/, const FixpipeParams<U>& /*params*/, ASCSIM_SITE) {
  isa_::trap(isa_::Rule::not_implemented, site,
             "ascsim does not implement Fixpipe with FixpipeParams\nuse FixpipeParamsV220");
}
template <typename T, typename U, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& /*cbufWorkspace*/,
             const FixpipeParams<U>& params, ASCSIM_SITE) {
  Fixpipe(dst, src, params, site);
}

template <typename T, typename U, template <typename> class Tensor>
void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& intriParams, ASCSIM_SITE) {
  lower_::drain(dst, src, intriParams, site);
}

// On any other route the enhanced parameters do nothing.
template <typename T, typename U, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<U>& src, const DataCopyParams& intriParams,
              const DataCopyEnhancedParams& enhancedParams, ASCSIM_SITE) {
  if constexpr (std::is_same_v<T, U>) {
    if (dst.address().space != isa_::Space::l0c && src.address().space != isa_::Space::l0c) {
      return DataCopy(dst, src, intriParams, site);
    }
  }
  lower_::copy_result(dst, src, intriParams, enhancedParams, site);
}

template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
  if (!setRelu) lower_::set_quantisation_tensor(preData.address());
  if (isUnitFlag) lower_::clear_unit_flags();
}
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
  SetFixPipeConfig(quantPre, isUnitFlag);
}
template <typename T>
void SetFixPipeAddr(const LocalTensor<T>& eleWiseData, uint16_t c0ChStride) {
  lower_::set_addend(eleWiseData.address(), c0ChStride);
}
void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride);
void SetFixpipePreQuantFlag(uint64_t config);
void SetFixPipeClipRelu(uint64_t config);

}  // namespace AscendC
