// Bulk moves and atomic combinations of memory.
#pragma once

#include <cstring>

#include "ascsim/isa/core.h"

namespace ascsim::numeric {

// The ranges may overlap.
inline void copy_bytes(uint8_t* dst, const uint8_t* src, uint64_t bytes) { std::memmove(dst, src, bytes); }

// From memory that is probably in no cache. The ranges do not overlap.
void fetch_long(uint8_t* dst, const uint8_t* src, uint64_t bytes);
inline void fetch_bytes(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  // From about here up memcpy turns to a string instruction, which is slower on cold memory.
  constexpr uint64_t kLong = 2048;
  bytes < kLong ? copy_bytes(dst, src, bytes) : fetch_long(dst, src, bytes);
}

// Whole cache lines of `dst` go past the host's caches. Call finish_streaming() before another thread reads them.
void stream_bytes(uint8_t* dst, const uint8_t* src, uint64_t bytes);
void finish_streaming();

// dst = op(dst, src), element by element.
void combine(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op, isa::DType type);

}  // namespace ascsim::numeric
