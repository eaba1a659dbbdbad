// How analyses watch a run. They never change its results.
#pragma once

#include <memory>
#include <string>

#include "ascsim/isa/core.h"
#include "ascsim/isa/kernel.h"

namespace ascsim::isa {

// "vector core 3", numbered as GetBlockIdx does.
std::string name_of(const CoreState& core);
// Orders the cores of a launch: by block, and cube before vector.
inline uint64_t rank_of(const CoreState& core) {
  return uint64_t{core.block} * 4 + (core.unit == Unit::vector ? 1 + core.sub_block : 0);
}

// A hash of values and their addresses (numeric/digest.h). It does not depend on how they were divided among stores.
struct Digest {
  uint64_t sum = 0, bytes = 0;

  bool operator==(const Digest& other) const { return sum == other.sum && bytes == other.bytes; }
  Digest& operator+=(const Digest& other) {
    sum += other.sum;
    bytes += other.bytes;
    return *this;
  }
};

class FunctionWatcher;
class Shortcuts;

// One core running one block. Only the thread that runs the core calls it.
class BlockListener {
 public:
  virtual ~BlockListener() = default;
  // In order of execution, just before the record takes effect. A wait arrives once it is satisfied.
  // Memory holds the indices and masks that footprint() reads. Other values may be postponed, so a listener gets
  // those that it needs through digest_of_stores().
  virtual void executing(const Record& record) = 0;
  // The kernel returned and every pipe has drained. Not called if the launch failed first.
  virtual void finished() {}
  // See isa::note_hint().
  virtual void hinted(const char* /*name*/) {}

  // These are asked once, when the block begins.
  // Where the machine should add the values of each store to global memory, apart from scalar and atomic ones.
  virtual Digest* digest_of_stores() { return nullptr; }
  // What may stand for records on Path::abridged.
  virtual Shortcuts* shortcuts() { return nullptr; }
  // What sees each access inside vector functions. It is asked whenever one begins.
  virtual FunctionWatcher* function_watcher() { return nullptr; }
};

// An access this near an allocation does not fault, just as a small overrun on the chip does not.
inline constexpr uint64_t kGlobalSlack = 256 << 10;

// An allocation of global memory.
struct Allocation {
  uint8_t* begin;
  uint64_t bytes;
  uint64_t number;       // Counts from 1, in order of allocation.
  uint32_t padding = 0;  // Bytes that belong to it after its last block.

  uint64_t padded_bytes() const { return round_up(bytes, kBlockBytes) + padding; }
};

// A whole run. Launches do not overlap each other or the memory events; block_began() may come from any thread.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void launch_began(const Launch& /*launch*/, uint32_t /*physical_cores*/) {}
  // `physical` numbers the launch's cores; later waves of blocks reuse them. `core` outlives the result.
  virtual std::unique_ptr<BlockListener> block_began(const CoreState& core, uint32_t physical) = 0;
  virtual void launch_ended(bool /*completed*/) {}

  // `initialised`: the host can write it without our seeing.
  virtual void allocated(const Allocation& /*allocation*/, bool /*initialised*/) {}
  virtual void freed(const Allocation& /*allocation*/) {}
  // A copy by the host; either side may be host memory. A null source is a fill. `site` may be unknown.
  virtual void host_copied(const void* /*dst*/, const void* /*src*/, uint64_t /*bytes*/, Site /*site*/) {}
};

}  // namespace ascsim::isa
