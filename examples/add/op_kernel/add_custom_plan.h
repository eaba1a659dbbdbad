// What the tiling function and the kernel must agree on.
#pragma once

#include "ascsim/tiling/elements.h"

// Tiling keys must be macros or literals.
#define KEY_FIXED_SHAPE 1
#define KEY_ANY_SHAPE 2

constexpr int32_t kBuffers = 2;
constexpr uint32_t kCacheLineBytes = 64;

// The one shape for which everything is known at compile time.
constexpr uint64_t kFixedCores = 8;
constexpr uint64_t kFixedCoreLength = 2048;
constexpr uint64_t kFixedTileLength = 1024;

// Three queues. Tiles start on cache lines, because the scalar unit stores the tail and writes whole lines.
ASCSIM_TILING_FN ascsim::tiling::Budget BudgetOf(uint64_t ub_bytes, uint64_t element_bytes) {
  return ascsim::tiling::Budget(ub_bytes).tiles(3 * kBuffers, element_bytes).align(kCacheLineBytes);
}
