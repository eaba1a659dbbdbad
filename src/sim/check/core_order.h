// Happens-before among the cores of one launch: signals, and polls that kernels write by hand.
#pragma once

#include <map>
#include <mutex>

#include "sim/check/global_memory.h"
#include "sim/check/touch.h"

namespace ascsim::check {

// How far other cores are known to have got, sorted by isa::rank_of. Shared, and never changed once made.
struct Progress {
  uint64_t rank;
  Clock clock;
};
using Knowledge = std::shared_ptr<const std::vector<Progress>>;

Knowledge just(const Progress& progress);
Knowledge merge(const Knowledge& a, const Knowledge& b);
// Null if nothing is known of that core.
const Progress* find_progress(const Knowledge& knowledge, uint64_t rank);
// `lane` is a pipe, or Clock::kCache.
Tick known_tick(const Knowledge& knowledge, uint64_t rank, int lane);

// Thread-safe.
class CoreOrder {
 public:
  explicit CoreOrder(uint32_t physical_cores) : releases_(physical_cores) {}

  void signal(const isa::Crossing& signal, const Progress& own, const Knowledge& knowledge);
  Knowledge await(const isa::Crossing& await);
  // Reports hardware flags that were set more often than waited for.
  void finish(const isa::Kernel& kernel);

  // A small store that another core may be polling for. Only each core's latest for each allocation is kept, so a
  // poll may learn more than it saw, which can hide a race but never invents one. An `atomic` one passes on what the
  // core's earlier blocks released too, as a counter of finished blocks does.
  void release(uint32_t physical, const Region& region, const uint8_t* begin, const uint8_t* end, const Progress& own,
               const Knowledge& knowledge, bool atomic = false);
  Knowledge acquire(uint32_t physical, const uint8_t* begin, const uint8_t* end, Knowledge knowledge);

  // Stores by one core into another's local memory, kept until that core's next wait.
  struct Delivery {
    const uint8_t* begin;
    isa::Pattern pattern;
    isa::Space space;
  };
  void deliver(const isa::Access& access);
  std::vector<Delivery> take_deliveries(const isa::CoreState& core);

 private:
  struct Round {
    Knowledge knowledge;
    uint32_t waits_left;
    int32_t flag_id;
    Site site;
  };
  struct Release {
    const Region* region;
    const uint8_t* begin;
    const uint8_t* end;
    Progress own;
    Knowledge knowledge;
  };
  struct alignas(64) Releases {
    std::mutex mutex;
    std::vector<Release> latest;
  };

  std::mutex mutex_;
  std::map<std::pair<uint64_t, uint64_t>, Round> rounds_;  // By key and round.
  std::vector<Delivery> deliveries_;
  std::vector<Releases> releases_;
  std::atomic<bool> any_release_ = false;
};

}  // namespace ascsim::check
