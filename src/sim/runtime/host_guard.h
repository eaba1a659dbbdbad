// Finds the host's own loads and stores where it may not go: in device memory, and in pinned memory that a queued copy
// still uses. Such pages are closed while the program's own code runs, and a fault there becomes a finding.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include <functional>
#include "sim/check/stream_races.h"
#include "sim/machine/device.h"

namespace ascsim::runtime {

// A process has one at a time. It must be the device's first listener, since the others read memory.
class HostGuard final : public isa::Listener {
 public:
  explicit HostGuard(machine::Device& device);
  ~HostGuard() override;

  // The host must not touch this allocation.
  void guard(const isa::Allocation& allocation);
  // Until the task has ended, the host must not write these pages; nor read them, if it writes them.
  void guard(std::span<uint8_t> pages, bool written, std::shared_ptr<const check::Task> task);
  // Lifts the guards of tasks from a range.
  void forget(const void* begin, uint64_t bytes);

  // The program's own code is about to run.
  void close(const check::StreamRaces& streams);

  void launch_began(const isa::Launch& launch, uint32_t physical_cores) override;
  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& /*core*/, uint32_t /*physical*/) override {
    return nullptr;
  }
  void freed(const isa::Allocation& allocation) override;
  void host_copied(const void* dst, const void* src, uint64_t bytes, isa::Site site) override;

 private:
  struct Allocation {
    isa::Allocation allocation;
    std::span<uint8_t> pages;
    bool closed = false;
  };
  struct Queued {
    std::span<uint8_t> pages;
    bool written;
    std::shared_ptr<const check::Task> task;
  };

  static bool on_fault(const void* address, const std::function<std::vector<void*>()>& callers);
  std::optional<findings::Finding> lift(const uint8_t* address);
  // Makes the allocation that holds the address, if it is guarded, the one used last.
  Allocation* use(const void* address);

  machine::Device& device_;
  std::recursive_mutex mutex_;
  std::map<const uint8_t*, Allocation> allocations_;
  std::deque<Allocation*> recent_;           // Only these are closed, the latest last.
  std::map<const uint8_t*, Queued> queued_;  // By their pages, which do not overlap.
};

}  // namespace ascsim::runtime
