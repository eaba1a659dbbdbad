// Races on a local memory that another core of the block writes: the Unified Buffer under Fixpipe, and L1 under a copy
// from the Unified Buffer. Only a cross-core flag orders such a write and the owner's accesses
// (同步控制/核间同步/CrossCoreSetFlag(ISASI).md).
//
// The owner's accesses are logged only in the stretch that others have written so far, so the rest costs nothing.
#pragma once

#include "sim/check/core_order.h"
#include "sim/check/reporter.h"
#include "sim/check/touch_index.h"

namespace ascsim::check {

class Tiles;

// The cores of a block run on one thread, so it needs no lock.
struct SharedMemory {
  struct Entry : Touch {
    uint64_t rank;
    uint32_t block, physical;
    Pipe pipe;
    bool replaces(const Entry& earlier) const {
      return physical == earlier.physical && pipe == earlier.pipe && Touch::replaces(earlier);
    }
  };
  const uint8_t *begin = nullptr, *end = nullptr;  // Around all that others have written.
  TouchIndex<Entry> by_owner, by_others;
  Tiles* tiles = nullptr;  // The owner's, while it runs a block. None may lie in the stretch.
};

// Those of a launch. Thread-safe.
class SharedMemories {
 public:
  SharedMemory& starting_at(const uint8_t* base);

 private:
  std::mutex mutex_;
  std::map<const uint8_t*, SharedMemory> memories_;
};

class NeighbourRaces {
 public:
  NeighbourRaces(SharedMemories& memories, const isa::CoreState& core, uint32_t physical, Tiles& tiles,
                 Reporter& reporter);
  ~NeighbourRaces();

  // Whether an access to these bytes of the core's own memory needs check_own().
  [[gnu::always_inline]] bool watches(const uint8_t* begin, uint64_t bytes) const {
    return ASCSIM_UNLIKELY(own_ != nullptr) && begin < own_->end && own_->begin < begin + bytes;
  }
  // `knowledge` is what the record's pipe knows of other cores.
  void check_own(const isa::Record& record, const isa::Access& access, Tick tick, const Knowledge& knowledge);
  void check_delivery(const isa::Record& record, const isa::Access& access, Tick tick, const Knowledge& knowledge);

 private:
  using Log = TouchIndex<SharedMemory::Entry>;

  void check(const isa::Record& record, const isa::Access& access, Tick tick, const Knowledge& knowledge, Log& rivals,
             Log& own);

  SharedMemories& memories_;
  const isa::CoreState& core_;
  const uint32_t physical_;
  Reporter& reporter_;
  SharedMemory* own_ = nullptr;  // Null if the block has no other core.
};

}  // namespace ascsim::check
