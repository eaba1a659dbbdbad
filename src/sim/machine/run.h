// What the cores of one launch share.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <span>

#include "sim/machine/channels.h"
#include "sim/machine/device.h"
#include "sim/machine/scheduler.h"

namespace ascsim::machine {

class InputGuard;
class Watchdog;

class Run {
 public:
  Run(const isa::Launch& launch, const Options& options, std::span<isa::Listener* const> listeners, isa::CoreMix mix,
      std::span<Core* const> cores, Watchdog& watchdog);

  // From the core's own fiber, which ends. The other cores run on, so that the findings do not depend on the schedule.
  [[noreturn]] void fail(Core& core, isa::Rule rule);
  // From the core's own fiber, once `stopping` is set.
  [[noreturn]] void stop(Core& core, const isa::Record* executing, const std::vector<void*>& callers = {});

  std::optional<isa::Rule> failure();
  Outcome outcome() const { return outcome_; }

  const isa::Launch& launch;
  const Options& options;
  const std::span<isa::Listener* const> listeners;
  const isa::CoreMix mix;
  const std::span<Core* const> cores;    // Group by group, cube before vector.
  const uint32_t groups;                 // Blocks beyond these run in later waves.
  std::atomic<bool> has_fenced = false;  // A SIMT thread has published its stores to other cores.
  std::function<std::optional<isa::Allocation>(const void*)> allocation_of;
  InputGuard* input_guard = nullptr;
  Scheduler scheduler;
  Channels channels;
  std::map<std::pair<uint32_t, const void*>, std::vector<uint64_t>> group_locals;  // By block and key.
  std::atomic<uint64_t> deferred_bytes = 0;
  std::atomic<bool> stopping = false;  // Time is up.

 private:
  static void run_blocks();

  Watchdog& watchdog_;
  std::atomic<bool> failed_ = false;
  Outcome outcome_;
  uint64_t failed_rank_ = ~uint64_t{0};
};

}  // namespace ascsim::machine
