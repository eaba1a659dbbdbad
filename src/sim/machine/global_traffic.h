// What a core has lately read from global memory, and what it has yet to write there.
//
// A loop that polls must let other cores run. So small reads are counted in quanta, and at the end of each the core
// yields if it has done nothing but read a few nearby addresses.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "ascsim/isa/core.h"
#include "ascsim/isa/listener.h"

namespace ascsim::machine {

struct Core;

struct GlobalTraffic {
  // Reads up to this size may be part of a polling loop.
  static constexpr uint64_t kPollBytes = 2048;
  static constexpr int32_t kQuantum = 128;

  // Over the current quantum of small reads.
  int32_t reads_left = kQuantum;
  bool busy = false;  // It also wrote, or read much: it is not only polling.
  uintptr_t lowest = ~uintptr_t{0}, highest = 0;
  uint32_t quanta = 0;
  const uint8_t* streams[8] = {};  // Where the last small read of each allocation ended.

  void note_read(const uint8_t* src, uint64_t extent) {
    if (extent > kPollBytes) {
      busy = true;
      return;
    }
    if (!busy) {
      lowest = std::min(lowest, reinterpret_cast<uintptr_t>(src));
      highest = std::max(highest, reinterpret_cast<uintptr_t>(src));
    }
    --reads_left;
    // If this read starts where the last one ended, fetch what comes later: the host's own prefetcher misses such a
    // stream, since too much other work lies between its reads.
    const uint8_t*& stream = streams[(reinterpret_cast<uintptr_t>(src) >> 28) % std::size(streams)];
    if (std::exchange(stream, src + extent) != src) return;
    for (const uint8_t* ahead = src + kPollBytes; ahead < src + kPollBytes + extent; ahead += 128) {
      __builtin_prefetch(ahead);
      __builtin_prefetch(ahead + 64);
    }
  }

  isa::Digest* digest = nullptr;  // Of its stores, if a listener wants one.

  // Atomics that wait for this core's turn.
  struct Deferred {
    uint8_t* dst;
    uint64_t bytes;
    isa::AtomicOp op;
    isa::DType type;
    bool saturates;
  };
  std::vector<Deferred> deferred;
  std::vector<uint8_t> deferred_data;
  uintptr_t deferred_begin = ~uintptr_t{0}, deferred_end = 0;
};

// Makes everything that the core has written visible to others, and ends its need of what it has loaded. It may wait
// for the core's turn.
void publish_global_writes(Core& core);

// Forgets how much this thread has written.
void reset_store_history();

}  // namespace ascsim::machine
