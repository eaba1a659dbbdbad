// Shapes that a graph does not know yet: the rank is unknown in {-2}, and a dimension where it is -1.
#pragma once

#include "ascsim/host/context/shape.h"

namespace Ops::Base {

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t i = 0; i < rank; ++i) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t i = 0; i < shape.GetDimNum(); ++i) {
    if (shape[i] == ge::UNKNOWN_DIM) return true;
  }
  return false;
}

}  // namespace Ops::Base
