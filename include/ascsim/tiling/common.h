// What the tiling headers share. They need only <cstdint> and each other, so a project can carry a copy of them.
#pragma once

#include <cstdint>

// Every function runs on the host and on the device.
#if defined(__aicore__) || defined(__CCE_AICORE__) || defined(__NPU_ARCH__)
#define ASCSIM_TILING_FN __host__ __aicore__ inline
#else
#define ASCSIM_TILING_FN inline
#endif

namespace ascsim::tiling {

// The unit of the Unified Buffer and of DataCopy.
constexpr uint64_t kBlockBytes = 32;

ASCSIM_TILING_FN uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
ASCSIM_TILING_FN uint64_t larger(uint64_t a, uint64_t b) { return a < b ? b : a; }
ASCSIM_TILING_FN uint64_t divide_up(uint64_t value, uint64_t unit) { return value == 0 ? 0 : (value - 1) / unit + 1; }
ASCSIM_TILING_FN uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }

struct Range {
  uint64_t offset, count;
};

// The part of [offset, offset + count) that lies below `end`.
ASCSIM_TILING_FN Range clipped(uint64_t offset, uint64_t count, uint64_t end) {
  return offset < end ? Range{offset, smaller(count, end - offset)} : Range{end, 0};
}

// A range cut into pieces of `size`. The last piece is exactly what is left.
struct Tiles {
  Range range;
  uint64_t size;

  ASCSIM_TILING_FN uint64_t count() const { return divide_up(range.count, size); }
  ASCSIM_TILING_FN Range operator[](uint64_t index) const {
    return clipped(range.offset + index * size, size, range.offset + range.count);
  }
};

// The buffers that a kernel keeps in the Unified Buffer. List the same ones as its InitBuffer calls.
class Budget {
 public:
  ASCSIM_TILING_FN explicit Budget(uint64_t ub_bytes) : free_bytes_(ub_bytes) {}

  // `count` buffers that each hold one tile. A double-buffered queue is two.
  ASCSIM_TILING_FN Budget& tiles(uint64_t count, uint64_t element_bytes) {
    element_bytes_ += count * element_bytes;
    if (count != 0 && element_bytes != 0) narrowest_ = smaller(narrowest_, element_bytes & (~element_bytes + 1));
    return *this;
  }
  // `count` buffers of a size that does not depend on the tile.
  ASCSIM_TILING_FN Budget& fixed(uint64_t count, uint64_t bytes) {
    free_bytes_ -= smaller(free_bytes_, count * round_up(bytes, kBlockBytes));
    return *this;
  }
  // Starts every tile at a multiple of `bytes`, a power of two, in every tensor. The default is a block.
  ASCSIM_TILING_FN Budget& align(uint64_t bytes) {
    alignment_ = larger(bytes, kBlockBytes);
    return *this;
  }
  // Keeps a tile within `elements`, unless one unit is more.
  ASCSIM_TILING_FN Budget& limit(uint64_t elements) {
    limit_ = elements;
    return *this;
  }

  // The fewest elements that keep every tensor aligned.
  ASCSIM_TILING_FN uint64_t unit_elements() const { return alignment_ / narrowest_; }
  // The largest tile, in whole units; 0 if not even one fits.
  ASCSIM_TILING_FN uint64_t tile_elements() const {
    const uint64_t unit = unit_elements();
    return smaller(free_bytes_ / larger(element_bytes_, 1), larger(limit_, unit)) / unit * unit;
  }

 private:
  uint64_t free_bytes_;
  uint64_t element_bytes_ = 0;        // Of one element in every tile buffer.
  uint64_t narrowest_ = kBlockBytes;  // The largest power of two that divides every element size.
  uint64_t alignment_ = kBlockBytes;
  uint64_t limit_ = ~uint64_t{0};
};

}  // namespace ascsim::tiling
