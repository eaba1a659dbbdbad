// Map routines over sources that are probably in no cache.
#pragma once

#include "ascsim/isa/listener.h"
#include "sim/numeric/map.h"

namespace ascsim::numeric {

inline uint64_t bytes_of(uint64_t lanes, isa::DType type) { return isa::divide_up(lanes * isa::bits_of(type), 8); }

// Lanes [first, first + count) of a call that has no bits. They start at a whole byte.
inline MapCall part_of(const MapCall& call, uint64_t first, uint64_t count) {
  MapCall part = call;
  part.dst += bytes_of(first, call.type);
  if (call.a != nullptr) part.a += bytes_of(first, call.source_type);
  if (call.b != nullptr) part.b += bytes_of(first, call.source_type);
  part.position += first;
  part.count = count;
  return part;
}

// As routine(call), fetching the sources ahead. The call has no bits. If there is a `digest`, the results are added to
// it, and the routine must not read its destination.
void map_from_memory(const MapCall& call, MapRoutine routine, isa::Digest* digest = nullptr);
// The same with the stores of stream_bytes(), for a routine that does not read its destination.
void stream_map(const MapCall& call, MapRoutine routine, isa::Digest* digest = nullptr);

}  // namespace ascsim::numeric
