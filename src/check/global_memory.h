// The checker's view of global memory: the allocations, and what in them is defined. It outlives launches.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "ascsim/isa/listener.h"
#include "check/shadow.h"
#include "report/findings.h"

namespace ascsim::check {

struct Region : isa::Allocation {
  explicit Region(const isa::Allocation& allocation) : isa::Allocation(allocation), shadow(allocation.bytes) {}

  // Before the first taint(): the bitmap takes over from `all_defined`.
  void leave_all_defined();
  // Between launches: the reverse, if what was written has filled the last gap.
  void review();
  // Bytes that nothing was seen to write may still have been stored through a raw pointer. Memory starts as zeros.
  bool holds_unseen_stores(uint64_t from, uint64_t to) const;

  Shadow shadow;
  std::atomic<bool> all_defined = false;  // The bitmap is then not kept.
  bool exposed_to_raw_stores = false;
  bool host_visible = false;                    // Pinned host memory, or the like: a copy into it is a copy back.
  std::atomic<bool> written = false;            // Since the last review().
  isa::Site last_store = isa::Site::unknown();  // Of any launch; set when one ends.
  bool raced = false;                           // Two cores wrote the same bytes.
  // A warning about scalar stores that share a line. It becomes an error if the host reads the allocation.
  std::optional<report::Finding> lost_store;
  std::mutex mutex;
};

class GlobalMemory {
 public:
  void add(const isa::Allocation& allocation, bool initialised);
  void remove(const isa::Allocation& allocation) { regions_.erase(allocation.begin); }

  // The allocation that holds the address, or else the nearest within reach of a wrong index. May be null.
  Region* near(const uint8_t* address) const;
  uint64_t total_bytes() const;

  void launch_began(const isa::Kernel& kernel);
  void launch_ended(bool completed);
  void host_copied(const uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::Site site);

 private:
  Region* holding(const uint8_t* address, uint64_t bytes) const;
  void check_copied_back(Region& region, uint64_t begin, uint64_t end, isa::Site site) const;

  std::map<const uint8_t*, std::unique_ptr<Region>> regions_;
  std::string last_kernel_;
};

}  // namespace ascsim::check
