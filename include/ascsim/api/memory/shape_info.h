// The optional shape that a tensor carries.
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/api/memory/data_format.h"

namespace AscendC {

inline constexpr int32_t K_MAX_DIM = 8;

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t originalDims, const uint32_t originalSizes[],
            DataFormat format)
      : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
    for (int i = 0; i < dims && i < K_MAX_DIM; ++i) shape[i] = sizes[i];
    for (int i = 0; i < originalDims && i < K_MAX_DIM; ++i) originalShape[i] = originalSizes[i];
  }
  ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dims, sizes, dims, sizes, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& shapeInfo) {
  int size = 1;
  for (int i = 0; i < shapeInfo.shapeDim; ++i) size *= static_cast<int>(shapeInfo.shape[i]);
  return size;
}

}  // namespace AscendC

namespace ascsim::lowering {

// A copy that lasts for the process and is shared by equal shapes. A tensor holds only this pointer, and stays small.
const AscendC::ShapeInfo* intern(const AscendC::ShapeInfo& shape);

}  // namespace ascsim::lowering
