// Adds up a replay by core, pipe and source line.
#pragma once

#include "sim/timing/replay.h"

namespace ascsim::timing {

// The spans of one pipe. Whenever they become too many, neighbours merge. Times are in cycles.
class Lane {
 public:
  void add(double start, double end, uint32_t line, size_t most);
  std::vector<Span> spans_in_us(const Machine& machine) const;

 private:
  struct Piece {
    double start, end, busy;
    double lead;  // Of `line` over the others.
    uint32_t line, instructions;
  };
  bool absorb(Piece& last, const Piece& piece) const;

  std::vector<Piece> pieces_;
  double grain_ = 0;  // Pieces merge while they stay this short.
};

// `core` is a physical number, `step` an index into its steps, and times are in cycles.
class Tally {
 public:
  Tally(const Trace& trace, const Pricing& pricing, const Machine& machine);

  void issued(uint32_t core, size_t step, double start, double end);
  // From `start` to `end` the pipe was busy with no earlier instruction. `missed` is the part not in the L2 cache.
  void worked(uint32_t core, size_t step, double start, double end, double missed);
  void block_ended(uint32_t core, size_t block, double start, double end);

  // Sets the cores, the lines, the traffic and the roofline.
  void fill(Profile& profile) const;

 private:
  struct StepTotal {
    uint32_t line = kNoLine;
    double busy = 0, missed = 0;
  };
  struct CoreTotal {
    std::vector<StepTotal> steps;
    ByPipe<Lane> lanes;
    ByPipe<double> block_busy = {};
    std::vector<BlockTime> blocks;
  };

  CoreTime core_time(size_t core) const;
  std::vector<LineTime> line_times() const;
  Roofline roofline(const Traffic& traffic) const;

  const Trace& trace_;
  const Pricing& pricing_;
  const Machine& machine_;
  std::vector<CoreTotal> cores_;
  std::vector<LineTime> lines_;
  size_t spans_per_lane_;
};

}  // namespace ascsim::timing
