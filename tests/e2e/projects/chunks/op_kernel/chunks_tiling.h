#pragma once

#include <cstdint>

constexpr uint32_t kChunk = 64;

struct ChunksTiling {
  uint32_t chunks;
  uint32_t batch;  // Chunks in one copy.
};
