// What the timing model predicts for one launch. Every figure is a prediction; times are in microseconds from the
// moment the task is dispatched.
//
// ASCSIM_PROFILE=FILE makes a program append one line of JSON to FILE for each launch that completes. From C++, set
// runtime::Settings::timing and receive each profile through Request::deliver.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ascsim/isa/record.h"

namespace ascsim::timing {

inline constexpr const char* kProfileVariable = "ASCSIM_PROFILE";
inline constexpr int kProfileFormat = 1;

// Indexed by isa::Pipe.
template <typename T>
using ByPipe = std::array<T, isa::kPipes>;

inline constexpr uint32_t kNoLine = 0xffffffff;

// A line that calls a function which has several callers.
struct Caller {
  std::string file;
  uint32_t line = 0;
  double share = 0;  // Of the time of a line inside that function, by a sample of its first calls.
};

// One line of the user's source, summed over all cores.
struct LineTime {
  std::string file;  // Empty if unknown.
  uint32_t line = 0;
  std::string api;  // Of the line's costliest call.
  uint64_t instructions = 0;
  ByPipe<double> busy_us = {};
  std::vector<Caller> callers = {};  // The greatest share first.
};

// A buffer of the Unified Buffer, and the line that made it.
struct Buffer {
  std::string file;
  uint32_t line = 0;
  uint32_t offset = 0, bytes = 0;

  bool operator==(const Buffer&) const = default;
};

// A stretch of work on one pipe. A long run is aggregated: a span then holds several instructions, `busy_us` is less
// than its length, and `line` is the one that took most of it.
struct Span {
  double start_us = 0, end_us = 0, busy_us = 0;
  uint32_t line = kNoLine;  // Index into Profile::lines.
  uint32_t instructions = 0;
};

// One core running one block.
struct BlockTime {
  uint32_t block = 0, sub_block = 0;
  double start_us = 0, end_us = 0;
  ByPipe<double> busy_us = {};
};

struct Traffic {
  uint64_t read_bytes = 0, written_bytes = 0;  // Of global memory.
  uint64_t l2_read_hit_bytes = 0, l2_write_hit_bytes = 0;
  uint64_t cube_operations = 0;    // A multiply-add counts as two.
  uint64_t vector_operations = 0;  // Elements computed.
};

// One physical core that ran at least one block. Its figures are sums over its blocks.
struct CoreTime {
  isa::Unit unit = isa::Unit::vector;
  uint32_t index = 0;  // Among the launch's cores of this unit.
  double start_us = 0, end_us = 0;
  ByPipe<double> busy_us = {};
  ByPipe<uint64_t> instructions = {};
  ByPipe<uint64_t> moved_bytes = {};
  double bank_conflict_us = 0;  // The part of the vector pipe's busy time.
  Traffic traffic;
  std::vector<BlockTime> blocks;
  ByPipe<std::vector<Span>> timeline;  // In order of time. All cores together have at most kMostSpans.
};
inline constexpr size_t kMostSpans = 60'000;

// The least time that each resource allows, with every core of the chip at its peak.
struct Roofline {
  double memory_gb_s = 0, l2_gb_s = 0;
  double cube_gops = 0, vector_gops = 0;  // For the types that the kernel used.
  double memory_us = 0, cube_us = 0, vector_us = 0;
};

struct Advice {
  std::string kind;  // "single-buffer"; docs/timing-model.md lists them.
  std::string file;
  uint32_t line = 0;
  std::string message;
  std::optional<double> gain_us = {};  // Where the model can replay the change.
};

struct Accuracy {
  bool calibrated = false;  // Published timings of this architecture were fitted.
  std::string family;       // "vector", "cube" or "mixed".
  // What decides its error: "threads", "registers", "scalar", "short" or "first" (a short first launch), or the family.
  std::string kind;
  // On launches of that kind that were left out of the fit: the median relative error, and the range that holds
  // measured time over predicted time 8 times in 10. 0 where unknown.
  double error = 0, low = 0, high = 0;
  bool composite = false;               // High-level APIs ran, whose instructions are ours and not the vendor's.
  std::vector<std::string> unmodelled;  // The hints and options that it used, which the prediction ignores.
};

struct Profile {
  std::string kernel, soc;
  uint32_t arch = 0, clock_mhz = 0;
  uint32_t chip_cube_cores = 0, chip_vector_cores = 0;
  uint64_t blocks = 0;
  uint32_t cubes_per_block = 0, vectors_per_block = 0;
  double task_us = 0;   // The vendor's Task Duration: dispatch and the slowest core.
  double first_us = 0;  // If this is the prediction for a repeat of the launch, that for the launch itself.
  Accuracy accuracy;

  // Detail::time leaves the rest empty.
  Traffic traffic;
  Roofline roofline;
  std::vector<CoreTime> cores;  // Cube cores first.
  std::vector<LineTime> lines;
  uint32_t ub_bytes = 0;        // The size of one core's Unified Buffer.
  std::vector<Buffer> buffers;  // Of one core that runs the first block.
  std::vector<Advice> advice;   // The greatest gain first.
};

enum class Detail : uint8_t { time, full };

struct ProfileRequest {
  Detail detail = Detail::full;
  bool repeated = false;                             // Predicts a repeat of each launch, as benchmarks measure.
  std::string recordings = {};                       // If not empty, each launch is appended to this file, for a fit.
  std::string file = {};                             // If not empty, each profile is appended to it.
  std::function<void(const Profile&)> deliver = {};  // If set, called before the launch returns.
};

nlohmann::json to_document(const Profile& profile);
// Throws Error on another version of the format.
Profile from_document(const nlohmann::json& document);

// As append_profile() takes it.
std::string to_line(const Profile& profile);
// One write, so several processes may share the file. Throws Error, naming the file and the cause.
void append_profile(const std::string& path, const std::string& line);
// A missing file has none, and a line that a killed process left unfinished is skipped.
std::vector<Profile> read_profiles(const std::string& path);

}  // namespace ascsim::timing
