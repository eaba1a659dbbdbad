// How instructions reach global memory, which cores share.
#pragma once

#include "sim/numeric/map.h"

namespace ascsim::machine {

// Before an instruction reads global memory: this core's own atomics must have landed.
void before_global_read();
// The same where the span is known. A small read may be a poll, so other cores may run first.
void before_global_read(const uint8_t* src, uint64_t extent);

// Writes one run. Long output goes past the host's caches.
void store_global(uint8_t* dst, const uint8_t* src, uint64_t bytes);
// The same for the results of a routine, whose sources lie in global memory too.
void store_global(const isa::MapRun& run, numeric::MapRoutine routine);

// Combines one run of elements into global memory. Floating-point sums land in an order that does not depend on
// the number of threads.
void combine_global(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op, isa::DType type);

}  // namespace ascsim::machine
