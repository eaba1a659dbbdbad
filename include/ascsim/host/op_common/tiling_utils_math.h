// Shape access for tiling code that its repository also builds against PyTorch.
#pragma once

#include "ascsim/host/op_common/math_util.h"
#include "ascsim/host/op_common/tiling_base_util.h"

struct TilingUtils {
  static int64_t GetDimNum(const gert::Shape& shape) { return static_cast<int64_t>(shape.GetDimNum()); }
  static int64_t GetDim(const gert::Shape& shape, size_t axis) { return shape.GetDim(axis); }
};
