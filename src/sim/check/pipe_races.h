// Races between the pipes of one core.
//
// For each memory and pipe there is a list of the reads, and one of the writes, that may still be under way. A new
// access races with an entry if they share a byte, one of them writes, and the new access's pipe does not know the
// entry's instruction to be complete (pipe_order.h). Where the compiler would have put a flag between the two
// (isa/auto_sync.h), that flag is added instead. A list that grows long hands its older entries to an index.
#pragma once

#include <memory_resource>

#include <span>
#include "sim/check/touch_index.h"
#include "sim/isa/auto_sync.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

class PipeRaces {
 public:
  PipeRaces(PipeOrder& order, Reporter& reporter, const soc::Soc& soc, isa::AutoSync auto_sync);

  // True only if nothing under way comes near the access. It has no effect; check() is the whole rule.
  [[gnu::always_inline]] bool is_clear(Pipe pipe, isa::Space space, const Reach& reach) const {
    const Memory& memory = memories_[static_cast<int>(space)];
    const Clock& known = order_.known(pipe);
    for (uint32_t lists = rivals(memory, pipe, reach); lists != 0; lists &= lists - 1) {
      const int index = __builtin_ctz(lists);
      const List& list = memory.lists[index];
      const Tick done = known.ticks[index / 2];
      if (list.newest <= done || reach.begin >= list.end || list.begin >= reach.end) continue;
      // The entry before the first is a sentinel with tick 0.
      for (const Touch* touch = list.next - 1; touch->tick > done; --touch) {
        if (touch->end > reach.begin && reach.end > touch->begin) return false;
      }
      if (ASCSIM_UNLIKELY((memory.spilled >> index & 1) != 0) && meets_older(list, done, reach.begin, reach.end))
        return false;
    }
    return true;
  }

  // A store to these bytes of global memory that a scalar access would not wait for. May be null.
  const Touch* store_under_way(const uint8_t* begin, uint64_t bytes, bool raw) const;

  // Call check() for all of a record's accesses before remember() for any.
  void check(const isa::Record& record, const isa::Access& access, const Reach& reach);

  // `pipe` is the record's, for callers that know it as a constant.
  [[gnu::always_inline]] void remember(const isa::Record& record, Pipe pipe, isa::Space space, const Reach& reach,
                                       Tick tick) {
    const bool write = isa::writes(reach.use);
    // A scalar load has its value before anything later is issued.
    if (!write && pipe == Pipe::scalar) return;
    if (reach.raw && space != isa::Space::gm) vector_ordered_ = vector_in_order_;
    Memory& memory = memories_[static_cast<int>(space)];
    List& list = memory.lists[2 * static_cast<int>(pipe) + write];
    if (ASCSIM_UNLIKELY(list.next == list.limit)) make_room(memory, list, pipe, space == isa::Space::gm);
    list.begin = std::min(list.begin, reach.begin);
    list.end = std::max(list.end, reach.end);
    // The steps of a loop become one entry, unless a flag was set between them: whoever waits for that flag knows of
    // the earlier step and not of this one. An entry that this same instruction has just made is passed over.
    const bool may_absorb =
        list.next[list.newest == tick && pipe != Pipe::scalar ? -2 : -1].tick > order_.published(pipe);
    list.newest = tick;
    if (!may_absorb || !absorb(list, record, reach)) list.next++->set(record, reach, tick);
  }

  // The rest is for Tiles, which keeps some accesses in our stead.
  // Whether instruction `tick` of `earlier` is ordered before the next instruction of `pipe`.
  [[gnu::always_inline]] bool precedes(Pipe earlier, Tick tick, Pipe pipe) const {
    return tick <= order_.known(pipe)[earlier] || (pipe == Pipe::vector && earlier == Pipe::vector && vector_ordered_);
  }
  // An entry is kept until every pipe that uses its memory knows it to be complete, so this says that `pipe` is one.
  void note_user(Pipe pipe) { memories_[static_cast<int>(isa::Space::ub)].in_use |= 1U << 2 * static_cast<int>(pipe); }
  // As remember(), for an access of the Unified Buffer that may be older than the newest entry.
  void take_over(const isa::Record& record, const Reach& reach, Tick tick);

 private:
  // The reads or the writes of one pipe, oldest first. All zeros until its first use.
  struct List {
    Tick newest;
    const uint8_t *begin, *end;   // Around all of them.
    Touch *first, *next, *limit;  // In storage_.
  };
  struct Memory {
    uint32_t in_use, spilled;  // A bit for each list. One that has spilled has an entry in older_.
    std::array<List, 2 * isa::kPipes> lists;
  };
  struct Older {
    Tick newest = 0;
    TouchIndex<Touch> touches;
  };
  static constexpr uint32_t kWriteLists = 0xaaaaaaaa;
  static constexpr uint32_t lists_of(Pipe pipe) { return 3U << 2 * static_cast<int>(pipe); }

  // The lists that the access could conflict with.
  uint32_t rivals(const Memory& memory, Pipe pipe, const Reach& reach) const {
    const bool in_order =
        pipe == Pipe::scalar || (pipe == Pipe::vector && (reach.raw ? vector_in_order_ : vector_ordered_));
    return memory.in_use & (isa::writes(reach.use) ? ~0U : kWriteLists) & (in_order ? ~lists_of(pipe) : ~0U);
  }
  // Extends an entry of the same line by this access, unless a flag or a barrier has come between the two.
  [[gnu::always_inline]] bool absorb(List& list, const isa::Record& record, const Reach& reach) {
    const bool barriers_matter = record.pipe != Pipe::vector || !vector_ordered_;
    const Tick since =
        std::max(order_.published(record.pipe), barriers_matter ? order_.known(record.pipe)[record.pipe] : 0);
    // The same operand of the loop's last step is the last entry, or the one before if the instruction has two sources.
    for (Touch* touch = list.next - 1; touch->tick > since && list.next - touch <= 2; --touch) {
      if (same(touch->site, record.site) && touch->use == reach.use && touch->interlocked == reach.interlocked &&
          touch->absorb(reach))
        return true;
    }
    return false;
  }
  void report(const isa::Record& record, const isa::Access& access, const Touch& touch, Pipe earlier);
  void make_room(Memory& memory, List& list, Pipe pipe, bool global);
  void spill(Memory& memory, const List& list, std::span<const Touch> touches);
  bool meets_older(const List& list, Tick done, const uint8_t* begin, const uint8_t* end) const;
  // Visits the entries after `done` that come near the range, those of the list newest first, while it returns true.
  template <typename Visit>
  void for_each_rival(const List& list, Tick done, const uint8_t* begin, const uint8_t* end, Visit&& visit) const;

  PipeOrder& order_;
  Reporter& reporter_;
  const bool vector_in_order_;
  const isa::AutoSync auto_sync_;
  bool vector_ordered_;  // By the hardware, or by the compiler for as long as every operand has been a tensor.
  std::array<Memory, isa::kSpaces> memories_{};
  mutable std::map<const List*, Older> older_;
  // Lists only grow, so nothing is freed before the block ends. A small block needs no more than the first part.
  std::array<std::byte, 4096> first_storage_;
  std::pmr::monotonic_buffer_resource storage_{first_storage_.data(), first_storage_.size()};
};

}  // namespace ascsim::check
