// What the tiling function tells the kernel.
#pragma once

#include "ascsim/tiling/elements.h"

// Two buffers a queue: one tile moves while the next is computed.
constexpr int32_t kBuffers = 2;

struct SubCustomTilingData {
  ascsim::tiling::ElementSplit split;
};
