// One block's accesses to global memory. The steps of a loop share an entry.
#pragma once

#include <atomic>
#include <bit>
#include <vector>

#include "ascsim/isa/listener.h"
#include "sim/check/core_order.h"

namespace ascsim::check {

// Reads that follow no stride, such as a gather's.
struct Scattered {
  using Run = std::pair<const uint8_t*, const uint8_t*>;
  // Sorts the runs, and joins those that meet.
  void tidy();

  std::vector<Run> runs;
  size_t tidy_runs = 0;
  // Further reads, which tidy() turns into runs: a bit for each element from `marks_begin` on.
  std::vector<uint64_t> marks;
  const uint8_t* marks_begin = nullptr;
  uint32_t element_bytes = 0;

  // Calls visit(begin, end) for each stretch of marked elements.
  template <typename Visit>
  void for_each_marked(Visit&& visit) const {
    for (size_t word = 0; word < marks.size(); ++word) {
      for (uint64_t bits = marks[word]; bits != 0; bits &= bits + (bits & -bits)) {
        const int first = std::countr_zero(bits);
        const uint8_t* const begin = marks_begin + (64 * word + first) * element_bytes;
        visit(begin, begin + uint64_t{element_bytes} * std::countr_one(bits >> first));
      }
    }
  }
};

struct GlobalTouch : Touch {  // `tick` is that of the first step.
  enum class Role : uint8_t {
    data,
    poll,       // A read that waits for another core's store.
    flag,       // A store that a poll may wait for.
    gathering,  // Scattered reads, while the log still adds to them.
  };

  Region* region;
  const uint8_t* last_step;
  Tick last_tick;
  Knowledge knowledge;
  Knowledge
      fetched;  // What the core knew when its data cache fetched the line; else the same. Later stores are not in that.
  std::shared_ptr<Scattered> scattered;  // If set, the pattern is only a run around these.
  uint64_t rank;
  // Of the values that it wrote, if those are known; and a hash of its steps' digests, in their order.
  isa::Digest digest;
  uint64_t history;
  Tick write_back;  // The one that takes a cached store to memory; 0 for any other access.
  uint32_t core_number;
  uint32_t round;  // How often the core had exchanged something with another.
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
  // `room` is the bytes that all logs of the launch may still take. Once it is gone, entries are dropped.
  GlobalLog(const isa::CoreState& core, std::atomic<int64_t>& room) : core_(core), room_(room) {}

  struct Stamp {
    Tick tick, write_back;
    GlobalTouch::Role role;
    const Knowledge &knowledge, &fetched;
  };
  [[gnu::always_inline]] void add(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp) {
    GlobalTouch*& latest = latest_[(record.site.line + region.number * 11) % latest_.size()];
    GlobalTouch* touch = latest;
    if (ASCSIM_UNLIKELY(touch == nullptr || touch->region != &region || !same(touch->site, record.site) ||
                        touch->use != reach.use || touch->role != stamp.role || touch->fetched != stamp.fetched ||
                        !touch->absorb(reach))) {
      touch = &append(record, Reach(reach), region, Stamp(stamp));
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
  // `reach` is a run around them.
  void add_scattered(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp,
                     std::shared_ptr<Scattered> reads);
  // For entries that have grown or shrunk by this much. False if there is no room left.
  bool charge(int64_t bytes) { return room_.fetch_sub(bytes, std::memory_order_relaxed) >= bytes; }
  // Later accesses start entries of their own.
  void cut() { latest_ = {}; }
  // They are also never joined with earlier ones: another core may learn of these but not of those.
  void end_round() {
    cut();
    ++round_;
  }

  // The machine executes a store after we have logged it, and adds its values here. The next store, or the end of the
  // block, moves them to that store's entries.
  isa::Digest& unsettled_digest() { return unsettled_; }

  std::vector<GlobalTouch> take();
  // The line of an entry that had to be dropped, if any.
  Site dropped() const { return dropped_; }

 private:
  // A line whose reads of one allocation follow no stride.
  struct Gather {
    Site site;
    const Region* region;
    GlobalTouch* entry = nullptr;  // In gathered_.
  };

  GlobalTouch& append(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp);
  void fill(GlobalTouch& touch, const isa::Record& record, const Reach& reach, Region& region,
            const Stamp& stamp) const;
  GlobalTouch& gather(Gather& line, const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp);
  void compact();
  void find_gathers();
  // Gives the entries of the latest store its digest.
  void settle() {
    for (GlobalTouch* touch : storing_) touch->add_values(unsettled_, unsettled_.sum);
    storing_.clear();
    unsettled_ = {};
  }

  const isa::CoreState& core_;
  std::atomic<int64_t>& room_;
  std::vector<GlobalTouch> touches_;
  std::vector<Gather> gathers_;
  std::vector<std::unique_ptr<GlobalTouch>> gathered_;
  static constexpr size_t kFirstCompaction = 256;
  size_t compact_at_ = kFirstCompaction, charged_entries_ = 0;
  uint32_t round_ = 0;
  Site dropped_ = Site::unknown();
  std::vector<GlobalTouch*> storing_;
  uint64_t storing_sequence_ = 0;
  isa::Digest unsettled_;
  std::array<GlobalTouch*, 32> latest_{};  // By a hash of line and allocation: the entry that a loop is extending.
};

}  // namespace ascsim::check
