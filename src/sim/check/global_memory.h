// The checker's view of global memory: the allocations, and what in them is defined. It outlives launches.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include <set>
#include "ascsim/isa/listener.h"
#include "sim/check/shadow.h"
#include "sim/findings/findings.h"

namespace ascsim::check {

struct Region : isa::Allocation {
  explicit Region(const isa::Allocation& allocation) : isa::Allocation(allocation), shadow(allocation.bytes) {}

  // Before the first taint(): the bitmap takes over from `all_defined`.
  void leave_all_defined();
  // Between launches: the reverse, if what was written has filled the last gap.
  void review();
  // Keeps the error that a warning becomes if the host reads the allocation. Thread-safe.
  void put_in_doubt(findings::Finding finding);
  void note_reference() {
    if (!referenced.load(std::memory_order_relaxed)) referenced = true;
  }
  // Whether the bytes started as poison. Others start as zeros.
  bool is_poisoned(uint64_t from, uint64_t to) const {
    return !poison.empty() && begin + from >= poison.data() && begin + to <= poison.data() + poison.size();
  }
  // Bytes that nothing was seen to write may still have been stored through a raw pointer. The first says that they
  // have changed, and the second that such a store cannot be ruled out.
  bool holds_unseen_stores(uint64_t from, uint64_t to) const;
  bool may_hold_unseen_stores(uint64_t from, uint64_t to) const;

  Shadow shadow;
  std::atomic<bool> all_defined = false;  // The bitmap is then not kept.
  bool exposed_to_raw_stores = false;
  std::atomic<bool> referenced = false;  // By a tensor's operator(), whose result may be written through.
  std::span<const uint8_t> poison;
  bool host_visible = false;                    // Pinned host memory, or the like: a copy into it is a copy back.
  std::atomic<bool> written = false;            // Since the last review().
  isa::Site last_store = isa::Site::unknown();  // Of any launch; set when one ends.
  bool raced = false;                           // Two cores wrote the same bytes.
  std::optional<findings::Finding> doubt;
  std::mutex mutex;
};

struct LastLaunch {
  std::string kernel;
  isa::Site last_call = isa::Site::unknown();  // Of its first core.
};

class GlobalMemory {
 public:
  void add(const isa::Allocation& allocation, bool initialised);
  void remove(const isa::Allocation& allocation);

  // The allocation that holds the address, or else the nearest within reach of a wrong index. May be null.
  Region* near(const uint8_t* address) const;
  // Null unless one allocation holds all the bytes.
  Region* holding(const uint8_t* address, uint64_t bytes) const;

  void launch_began(const isa::Launch& launch);
  void launch_ended(bool completed, LastLaunch launch);
  void host_copied(const uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::Site site);

 private:
  std::map<const uint8_t*, std::unique_ptr<Region>> regions_;
  // So that a launch need not look at every region: those that the host has written since the last one, and those not
  // yet exposed to raw stores.
  std::set<Region*> copied_into_, unexposed_;
  std::optional<LastLaunch> last_launch_;
};

}  // namespace ascsim::check
