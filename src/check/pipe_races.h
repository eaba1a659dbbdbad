// Races between the pipes of one core, and the compiler's automatic synchronisation
// (同步控制/核内同步/关键特性说明.md).
#pragma once

#include <vector>

#include "check/touch.h"
#include "soc/soc.h"

namespace ascsim::check {

class PipeRaces {
 public:
  PipeRaces(PipeOrder& order, Reporter& reporter, const soc::Soc& soc, const isa::CoreState& core, bool auto_sync);

  // Call check() for all of a record's accesses before remember() for any.
  void check(const isa::Record& record, const isa::Access& access, uint64_t extent) {
    Memory& memory = memories_[static_cast<int>(access.base.space)];
    const Clock& known = order_.known(record.pipe);
    uint32_t candidates = memory.in_use & (isa::writes(access.use) ? ~0U : kWriteLists);
    if (record.pipe == Pipe::vector && vector_ordered(access)) candidates &= ~kVectorLists;
    for (; candidates != 0; candidates &= candidates - 1) {
      const int index = __builtin_ctz(candidates);
      const List& list = memory.lists[index];
      if (list.newest > known.ticks[index / 2] && access.first() < list.end && list.begin < access.first() + extent) {
        search(record, access, extent, list, static_cast<Pipe>(index / 2));
      }
    }
  }
  void remember(const isa::Record& record, const isa::Access& access, uint64_t extent, Tick tick);

 private:
  // The reads or the writes of one pipe, oldest first.
  struct List {
    Tick newest = 0;
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
    uint32_t size = 0;
    std::vector<Touch> touches;
  };
  struct Memory {
    uint32_t in_use = 0;  // A bit for each list.
    std::array<List, 2 * isa::kPipes> lists;
  };
  static constexpr uint32_t kWriteLists = 0xaaaaaaaa, kVectorLists = 3U << 2 * static_cast<int>(Pipe::vector);

  bool vector_ordered(const isa::Access& access) const {
    return vector_in_order_ || (auto_sync_ && access.base.buffer != isa::kRawPointer && !seen_raw_);
  }
  void search(const isa::Record& record, const isa::Access& access, uint64_t extent, const List& list, Pipe earlier);
  bool compiler_orders(const isa::Record& record, const isa::Access& access, const Touch& touch, Pipe earlier) const;
  void report(const isa::Record& record, const isa::Access& access, const Touch& touch, Pipe earlier);
  void make_room(Memory& memory, List& list, Pipe pipe, bool global);

  PipeOrder& order_;
  Reporter& reporter_;
  const bool vector_in_order_, auto_sync_;
  bool seen_raw_ = false;
  std::array<Memory, isa::kSpaces> memories_;
};

}  // namespace ascsim::check
