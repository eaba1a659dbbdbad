// The scalar unit's cache of global memory, line by line (guide/编程指南/高级编程/内存模型/缓存一致性.md).
//
// A scalar access fetches a whole line, and a store stays in it until the line is written back, again as a whole.
// Copies and atomics go past the cache. This finds what a core does wrong so on its own. For what goes wrong between
// cores, it tells the log when each line was fetched and written back.
#pragma once

#include <unordered_map>

#include "sim/check/global_log.h"
#include "sim/check/pipe_races.h"

namespace ascsim::check {

inline constexpr uint64_t kLineBytes = 64;
inline const uint8_t* line_start(const uint8_t* at) { return at - reinterpret_cast<uintptr_t>(at) % kLineBytes; }

class DataCache {
 public:
  DataCache(Reporter& reporter, const PipeRaces& races) : reporter_(reporter), races_(races) {}

  // A load or a store. Returns what the core knew of the others when it fetched the line, which lasts until the next
  // call.
  const Knowledge& access(const isa::Record& record, const Reach& reach, const Region& region, const Knowledge& now);
  // Any other access.
  [[gnu::always_inline]] void go_past(const isa::Record& record, const Reach& reach, const Region& region) {
    if (ASCSIM_UNLIKELY(may_meet(reach.use, region))) check_past(record, Reach(reach));
  }
  bool may_meet(isa::Use use, const Region& region) const {
    return ((isa::writes(use) ? held_regions_ : dirty_regions_) & bit_of(region)) != 0;
  }
  // Whether any line has been out of date in this block.
  bool has_been_stale() const { return has_been_stale_; }
  // For loads whose order is not known. If they are more than the cache is sure to keep, it is left empty.
  void load_all(const isa::Record& record, const Scattered& reads, const Region& region, const Knowledge& now);
  // A poll has seen its flag, and so the line is as new as that.
  void renew(const uint8_t* at, const Knowledge& now);

  // Writes back and drops one line, or all if that is null. `number` counts as Clock::kCache does.
  void flush(const uint8_t* at, Tick number);
  // For an instruction that drops every line without writing it back.
  void expect_clean(const isa::Record& record);
  // The log takes a cached store to memory with the next write-back. This gives each the first that covers its line.
  void place_write_backs(std::vector<GlobalTouch>& touches) const;

 private:
  struct Line {
    const uint8_t* begin;
    bool present = false;
    uint64_t dirty = 0, stale = 0;  // A bit for each byte: stored here, and stored in memory since the fetch.
    Site store = Site::unknown(), overwriter = Site::unknown();
    const char *store_api = nullptr, *overwriter_api = nullptr;
    Knowledge fetched = nullptr;
  };
  // A hash table that only grows.
  class Generation {
   public:
    Line* find(const uint8_t* begin) {
      const uint16_t number = slots_.empty() ? 0 : slot_of(begin);
      return number != 0 ? &lines[number - 1] : nullptr;
    }
    Line& add(Line line);
    void clear();

    std::vector<Line> lines;

   private:
    uint16_t& slot_of(const uint8_t* begin);
    std::vector<uint16_t> slots_;  // Numbers of lines, from 1.
  };

  static uint64_t bit_of(const Region& region) { return uint64_t{1} << region.number % 64; }
  Line* find(const uint8_t* begin);
  Line& fetch(const uint8_t* begin, bool raw, const Knowledge& now);
  void check_past(const isa::Record& record, const Reach& reach);
  void check_past(const isa::Record& record, isa::Use use, Line& line, uint64_t bytes);
  void report_stale(const isa::Record& record, bool store, const Line& line);
  Tick write_back_of(const uint8_t* line, Tick earliest) const;

  Reporter& reporter_;
  const PipeRaces& races_;
  uint64_t held_regions_ = 0, dirty_regions_ = 0;  // By bit_of(). A bit may stand for lines that have gone.
  // The chip's way to choose a victim is not documented. So a line counts as present until a whole generation, twice
  // the size of the cache, has been used without it.
  Generation young_, old_;

  // The numbers of the write-backs, once there has been a store.
  bool has_stored_ = false, has_been_stale_ = false;
  std::vector<Tick> whole_flushes_;
  std::unordered_map<const uint8_t*, std::vector<Tick>> line_flushes_;
};

}  // namespace ascsim::check
