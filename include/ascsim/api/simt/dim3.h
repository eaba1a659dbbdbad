// The shape of a grid or of a block of threads.
#pragma once

#include "ascsim/isa/core.h"

struct dim3 {
  constexpr dim3(unsigned int width = 1, unsigned int height = 1, unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(ascsim::isa::Extent extent) : x(extent.x), y(extent.y), z(extent.z) {}

  unsigned int x, y, z;
};

namespace cce {
using ::dim3;
}
