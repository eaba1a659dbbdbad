// The shape that the tiling functions of the high-level APIs take.
#pragma once

#include <vector>

#include "ascsim/host/graph/types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size() == 1 && dims_[0] == UNKNOWN_DIM_NUM ? 0 : dims_.size(); }
  int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t index, int64_t value) {
    if (index >= dims_.size()) return GRAPH_FAILED;
    dims_[index] = value;
    return GRAPH_SUCCESS;
  }

  // 0 without dimensions or on overflow; -1 if one is unknown.
  int64_t GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) {
      if (dim < 0) return -1;
      if (MulOverflow(size, dim, size)) return 0;
    }
    return size;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
