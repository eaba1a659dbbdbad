// The constants of one architecture, from data/socs/costs. Times are in cycles unless the name says otherwise.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/timing/trace.h"

namespace ascsim::timing {

struct Costs {
  struct Launch {
    double overhead_us;    // Of the task, outside every core's own time.
    double dispatch_us;    // Between the starts of consecutive blocks.
    double start_us;       // Before a core's first instruction.
    double cold_us;        // More, in a kernel's first launch.
    double full_start_us;  // More again then, when every core of the chip starts; in proportion for fewer.
    double next_block_us;  // Between two blocks on one core.
  } launch;

  // What issuing takes of the scalar unit, the kernel's own address arithmetic included.
  struct Scalar {
    double flag, queue_flag, vector, new_mask, move, mmad;
    double internal;  // Any step of a high-level API on the cube core.
    double call, create_buffer;
    double local_access, cached_access, global_access;
    double member_pipe;  // A factor on those that use the TPipe, when it is a member of a class.
    double instruction;  // Of the kernel's own arithmetic, as compiled for the host.
  } scalar;

  struct Sync {
    double queue_depth;  // Instructions that may wait on one pipe.
    double flag, barrier, crossing;
  } sync;

  // An instruction holds its pipe for its repeats or bytes, and its result is ready `latency` later.
  struct VectorRate {
    double b16, b32;  // For each repeat.
    double latency;
  };
  std::array<VectorRate, kVectorClasses> vector;
  struct VectorUnit {
    double least;   // That any instruction holds the pipe.
    double start;   // Added to each instruction.
    double ragged;  // Step::kRagged.
    double new_mask;
    double fused;        // A factor on the repeats of Step::kFusable, which then has no start; 0 if nothing fuses.
    double group_reads;  // Blocks that a bank group reads in a cycle.
    double read_write;   // When a repeat reads a bank that the one before it writes.
  } vector_unit;

  // Only chips with vector functions have these two.
  bool has_functions;
  struct Registers {
    double start;
    double cycle;    // A factor on the documented cycles of its busier side, memory or computation.
    double overlap;  // The part of the other side's that is not hidden.
    double barrier;
  } registers;
  struct Threads {
    double start;
    double warp, instruction, barrier;  // For each warp.
    double atomic, reduction, line;     // Of global memory.
    double contention;                  // The least between two atomics on one line, whichever cores make them.
    double reduction_contention;        // The same between two reductions.
  } threads;

  std::array<double, kCubeClasses> multiply_adds;  // In a cycle.
  struct CubeUnit {
    double start, latency;
  } cube_unit;

  struct PathRate {
    double bytes;  // In a cycle.
    double least, latency;
  };
  std::array<PathRate, kPaths> path;

  struct Memory {
    double gb_s;        // For chips that publish none.
    double efficiency;  // The part of the peak that reads sustain.
    double write_cost;  // Of a byte written back, in bytes read.
    double l2_bytes;    // In a cycle, for each cube core that the chip has.
    double l2_share;    // The part of the L2 cache's capacity that holds data as one cache would.
    double miss_bytes;  // In a cycle, that one core can draw past the L2 cache.
    double miss_latency;
    double burst, reshaped_burst, missed_burst;  // That a core takes for each burst, at least.
    double line_bytes;
    // Bytes' worth of bandwidth lost by each burst that goes through the L2 cache, by each that goes past it, and
    // further by each that spans a line more than it needs.
    double burst_waste, uncached_waste, straddle_waste;
    double same_address_vector, same_address_cube;  // Factors, when cores read the same uncached bytes in step.
    double atomic;                                  // A factor.
  } memory;

  // On launches that were left out of the fit: the median relative error, and the range that holds measured time over
  // predicted time 8 times in 10. 0 where unknown.
  struct Errors {
    double median = 0, low = 0, high = 0;
  };
  std::map<std::string, Errors> errors;  // By Accuracy::kind.

  std::vector<std::string> to_fit;  // The constants that calibration/ has measurements for.

  // Calls visit(name, constant) for each, with the name that it has in the files.
  void for_each(const std::function<void(const std::string&, double&)>& visit);
};

inline constexpr const char* kCostsVariable = "ASCSIM_COSTS";
inline constexpr int kCostsFormat = 1;

// As a fit starts from them: without what calibration/ or a user has fitted.
Costs unfitted_costs_of(uint32_t arch);
// With the constants and errors of a user's file, unless the name is empty. Throws Error if that file has an unknown
// constant or a bad value, or is for another architecture.
Costs costs_of(uint32_t arch, const std::string& users_file);

}  // namespace ascsim::timing
