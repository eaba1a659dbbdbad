// The frames of SIMT threads that take turns between barriers (src/translator/thread_loops.cpp).
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

// A frame starts with a uint32_t: 0, the number of the barrier that its thread waits at, or this.
inline constexpr uint32_t kThreadEnded = ~0U;
// A barrier's number is its line times this, plus its place among the function's barriers.
inline constexpr uint32_t kMostBarriers = 256;
inline constexpr uint64_t kFrameAlignment = 64;

// One for each thread of the running block, `bytes` apart.
uint8_t* thread_frames(uint64_t bytes);
// After every thread has had a turn: starts again with the first, or returns null if all have ended.
uint8_t* next_round(uint8_t* frames, uint64_t bytes, const char* file);

}  // namespace ascsim::isa
