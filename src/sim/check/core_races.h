// Races between cores on global memory. Each block keeps a compressed log, and the logs are compared when the launch
// ends, so the findings do not depend on the schedule.
#pragma once

#include <span>
#include <vector>

#include "ascsim/isa/listener.h"
#include "sim/check/core_order.h"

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
  // Of the values that it wrote, if those are known; and a hash of its steps' digests, in their order.
  isa::Digest digest;
  uint64_t history;
  Tick write_back;  // The one that takes a cached store to memory; 0 for any other access.
  uint32_t core_number;
  isa::Unit unit;
  Pipe pipe;
  Role role;

  std::string core_name() const;
  void add_values(const isa::Digest& values, uint64_t their_history) {
    digest += values;
    history = (history ^ history >> 32) * 0x9e3779b97f4a7c15 + their_history;
  }
};

class GlobalLog {
 public:
  // Past `limit` entries that cannot be joined, it drops some.
  GlobalLog(const isa::CoreState& core, size_t limit) : core_(core), limit_(limit) {}

  struct Stamp {
    Tick tick, write_back;
    GlobalTouch::Role role;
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
    if (reach.use != isa::Use::write) return;
    if (record.sequence != storing_sequence_) settle();
    storing_sequence_ = record.sequence;
    storing_.push_back(touch);
  }
  // Later accesses start entries of their own: another core may learn of these but not of those.
  void cut() { latest_ = {}; }

  // The machine executes a store after we have logged it, and adds its values here. The next store, or the end of the
  // block, moves them to that store's entries.
  isa::Digest& unsettled_digest() { return unsettled_; }

  std::vector<GlobalTouch> take() {
    settle();
    return std::move(touches_);
  }
  bool has_dropped_entries() const { return dropped_; }

 private:
  GlobalTouch& append(const isa::Record& record, const Reach& reach, Region& region, Tick tick, GlobalTouch::Role role,
                      const Knowledge& knowledge);
  void compact();
  // Gives the entries of the latest store its digest.
  void settle() {
    for (GlobalTouch* touch : storing_) touch->add_values(unsettled_, unsettled_.sum);
    storing_.clear();
    unsettled_ = {};
  }

  const isa::CoreState& core_;
  const size_t limit_;
  std::vector<GlobalTouch> touches_;
  size_t compact_at_ = 256;
  bool dropped_ = false;
  std::vector<GlobalTouch*> storing_;
  uint64_t storing_sequence_ = 0;
  isa::Digest unsettled_;
  std::array<GlobalTouch*, 32> latest_{};  // By a hash of line and allocation: the entry that a loop is extending.
};

void find_core_races(std::span<GlobalTouch> touches, const isa::Kernel& kernel);

}  // namespace ascsim::check
