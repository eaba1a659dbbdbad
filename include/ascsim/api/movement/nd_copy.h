// Memory矢量计算/数据搬运/DataCopy（GMToUB多维数据搬运NDDMA）.md
#pragma once

#include "ascsim/api/movement/data_copy.h"

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};

// Innermost first. Everything counts elements.
template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {}, loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {}, loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

// The older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

}  // namespace AscendC

namespace ascsim::lowering {

struct ManyDimensions {
  static constexpr uint32_t kMost = 5;
  struct Dimension {
    uint64_t src_stride, dst_stride, size, left, right;
  };

  Dimension each[kMost];
  uint32_t count;
  bool repeats_edges;  // Otherwise the padding is `value`.
  uint64_t value;
};
void copy_dimensions(const isa::Address& dst, const isa::Address& src, isa::DType type, const ManyDimensions& shape,
                     Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params, ASCSIM_SITE) {
  static_assert(dim >= 1 && dim <= lower_::ManyDimensions::kMost, "DataCopy takes 1 to 5 dimensions [parameter-range]");
  lower_::ManyDimensions shape = {{}, dim, config.isNearestValueMode, lower_::bits_of_value(params.constantValue)};
  const NdDmaLoopInfo<dim>& loops = params.loopInfo;
  const auto padding = [](uint16_t common, uint8_t own) -> uint64_t {
    return common != NdDmaConfig::unsetPad ? common : own;
  };
  for (uint32_t i = 0; i < dim; ++i) {
    shape.each[i] = {loops.loopSrcStride[i], loops.loopDstStride[i], loops.loopSize[i],
                     padding(config.loopLpSize, loops.loopLpSize[i]), padding(config.loopRpSize, loops.loopRpSize[i])};
  }
  lower_::copy_dimensions(dst.address(), src.address(), lower_::kDType<T>, shape, site);
}

// The engine's cache is not modelled.
inline void NdDmaDci() {}

}  // namespace AscendC
