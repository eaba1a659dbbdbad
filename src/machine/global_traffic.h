// What a core has under way to global memory.
#pragma once

#include <vector>

#include "ascsim/isa/core.h"

namespace ascsim::machine {

struct Core;

struct GlobalTraffic {
  // Reads up to this size may be part of a polling loop.
  static constexpr uint64_t kPollBytes = 2048;
  static constexpr int32_t kQuantum = 128;

  // Over the current quantum of small reads.
  int32_t reads_left = kQuantum;
  bool busy = false;  // It also wrote, or read much: it is not only polling.
  const uint8_t* lowest = nullptr;
  const uint8_t* highest = nullptr;
  uint32_t quanta = 0;

  // Atomics that wait for this core's turn.
  struct Deferred {
    uint8_t* dst;
    uint64_t bytes;
    isa::AtomicOp op;
    isa::DType type;
  };
  std::vector<Deferred> deferred;
  std::vector<uint8_t> deferred_data;
  uintptr_t deferred_begin = ~uintptr_t{0}, deferred_end = 0;
};

// Lets other cores run now and then, since the read may be waiting for one of them.
void end_quantum(Core& core);
inline void note_small_read(Core& core, GlobalTraffic& traffic, const uint8_t* address) {
  if (traffic.lowest == nullptr || address < traffic.lowest) traffic.lowest = address;
  if (address > traffic.highest) traffic.highest = address;
  if (--traffic.reads_left == 0) end_quantum(core);
}

// Makes everything that the core has written visible to others. It may wait for the core's turn.
void publish_global_writes(Core& core);

// Forgets how much this thread has written.
void reset_store_history();

}  // namespace ascsim::machine
