// Lets a loop's scalar loads from an allocation go by unannounced while nothing writes it. They only leave marks, which
// reach the log and the data cache when something happens that they could matter to.
#pragma once

#include "sim/check/data_cache.h"

namespace ascsim::check {

class LoadWindows {
 public:
  LoadWindows(GlobalLog& log, DataCache& cache) : log_(log), cache_(cache) {}

  // After a load that broke no rule and is no poll. It opens a window once the line has made enough of them.
  void consider(isa::GlobalWindows& windows, const isa::Record& record, const Reach& reach, Region& region, Tick tick,
                const Knowledge& known);
  bool any() const { return !open_.empty(); }
  bool covers(const Region& region) const;
  // `for_good`: the block has ended, so the data cache need not hear of the loads.
  void close(bool for_good = false);

 private:
  struct Open {
    isa::GlobalWindows::Loads* window;
    isa::Record record;
    Region* region;
    bool raw;
    Tick tick;
    Knowledge known;
    std::shared_ptr<Scattered> reads;
  };

  // What a line has loaded from an allocation.
  struct Evidence {
    uint32_t loads = 0;                           // Since it last got a window.
    uint64_t lowest = ~uint64_t{0}, highest = 0;  // Offsets.
    uint64_t last_bytes = 0;                      // Of that window.
  };

  void close(Open& open, bool for_good);

  GlobalLog& log_;
  DataCache& cache_;
  std::vector<Open> open_;
  std::unique_ptr<std::array<Evidence, 64>> evidence_;  // By a hash of line and allocation.
};

}  // namespace ascsim::check
