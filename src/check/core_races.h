// Races between cores on global memory. Each block keeps a compressed log, and the logs are compared when the launch
// ends, so the findings do not depend on the schedule.
#pragma once

#include <vector>

#include "check/core_order.h"

namespace ascsim::check {

struct GlobalTouch : Touch {  // `tick` is that of the first step.
  enum class Role : uint8_t {
    data,
    poll,  // A read that waits for another core's store.
    flag,  // A store that a poll may wait for.
  };

  Region* region;
  const uint8_t* last_step;
  Tick last_tick;
  Knowledge knowledge;
  uint64_t rank;
  uint64_t checksum;  // Of samples of the values that it wrote.
  Tick write_back;    // The one that takes a cached store to memory; 0 for any other access.
  uint32_t core_number;
  isa::Unit unit;
  Pipe pipe;
  Role role;
};

class GlobalLog {
 public:
  // Past `limit` entries that cannot be joined, it drops some.
  GlobalLog(const isa::CoreState& core, size_t limit) : core_(core), limit_(limit) {}

  struct Stamp {
    Tick tick, write_back;
    GlobalTouch::Role role;
    uint64_t checksum;
  };
  [[gnu::always_inline]] void add(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp,
                                  const Knowledge& knowledge) {
    GlobalTouch*& latest = latest_[(record.site.line + region.number * 11) % latest_.size()];
    GlobalTouch* touch = latest;
    if (ASCSIM_UNLIKELY(touch == nullptr || touch->region != &region || !same(touch->site, record.site) ||
                        touch->use != reach.use || touch->role != stamp.role || !touch->absorb(reach))) {
      touch = &append(record, Reach(reach), region, stamp.tick, stamp.role, knowledge);
      latest = touch;
    }
    touch->last_step = reach.begin;
    touch->last_tick = stamp.tick;
    touch->write_back = stamp.write_back;
    touch->checksum += stamp.checksum;
  }
  // Later accesses start entries of their own: another core may learn of these but not of those.
  void cut() { latest_ = {}; }

  std::vector<GlobalTouch> take() { return std::move(touches_); }

 private:
  GlobalTouch& append(const isa::Record& record, const Reach& reach, Region& region, Tick tick, GlobalTouch::Role role,
                      const Knowledge& knowledge);
  void compact();

  const isa::CoreState& core_;
  const size_t limit_;
  std::vector<GlobalTouch> touches_;
  size_t compact_at_ = 256;
  std::array<GlobalTouch*, 32> latest_{};  // By a hash of line and allocation: the entry that a loop is extending.
};

void find_core_races(std::vector<GlobalTouch> touches, const isa::Kernel& kernel);

}  // namespace ascsim::check
