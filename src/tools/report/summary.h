// What every presentation of a profile shares: the launches of a run, their means, and the sentences about them.
#pragma once

#include <string_view>

#include "sim/timing/profile.h"

namespace ascsim::report {

// As the vendor's columns have them: "8,2048;2048", "FLOAT16;FLOAT16", "ND;ND". Empty if unknown.
struct OperandColumns {
  std::string shapes, dtypes, formats;
};

struct ProfiledLaunch {
  timing::Profile profile;
  // Known only for a case of an operator project.
  std::string op_type = {}, case_label = {};
  OperandColumns inputs = {}, outputs = {};

  // The kernel, and the case if there is one.
  std::string title() const;
};

// The launches of one target, in order.
struct ProfiledRun {
  std::string label;
  std::vector<ProfiledLaunch> launches;

  double total_us() const;
};

// Launches of one kernel that did the same work.
struct Repeats {
  const ProfiledLaunch* median = nullptr;
  size_t count = 0;
  double total_us = 0;
};
// The `most` costliest, in the order of their first launch. `left_out` receives the number of the others.
std::vector<Repeats> costliest_repeats(const ProfiledRun& run, size_t most, size_t& left_out);

// The work of one core, or a mean or a share of such.
struct Load {
  double time_us = 0, bank_conflict_us = 0;
  timing::ByPipe<double> busy_us = {}, instructions = {}, moved_bytes = {};
  double read_bytes = 0, written_bytes = 0, read_hit_bytes = 0, write_hit_bytes = 0;
  double cube_operations = 0, vector_operations = 0;

  void add(const timing::CoreTime& core, double weight);
  double busy(isa::Pipe pipe) const { return busy_us[static_cast<size_t>(pipe)]; }
};

// The cores of one unit.
struct UnitTotals {
  isa::Unit unit = isa::Unit::vector;
  uint32_t cores = 0, chip_cores = 0;
  Load mean;
  const timing::CoreTime* slowest = nullptr;  // The last to end.
  double shortest_us = 0, longest_us = 0;
};
// Cube cores first. A unit that ran nothing is left out.
std::vector<UnitTotals> sides_of(const timing::Profile& profile);

// In the order in which data flows through them.
inline constexpr std::array kPipeOrder = {isa::Pipe::mte2,   isa::Pipe::mte1, isa::Pipe::cube,  isa::Pipe::fix,
                                          isa::Pipe::vector, isa::Pipe::mte3, isa::Pipe::scalar};

// The profiler's names: "mac", "fixpipe".
const char* pipe_label(isa::Pipe pipe);
// "cube", "vector", or "AI" for a coupled core.
const char* unit_label(isa::Unit unit);

// A few words, and the sentence behind them.
struct Statement {
  std::string topic, headline, detail;
};
// The limiting pipe, the spread between cores and the distance from the roofline.
std::vector<Statement> statements_about(const timing::Profile& profile);
// "typical error 12%", or why there is no such figure.
std::string error_band(const timing::Accuracy& accuracy);
// "a.asc:12"
std::string place_of(const std::string& file, uint32_t line);

// 0 if the whole is.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// A file to write, under the folder that the user chose.
struct OutputFile {
  std::string path, text;
};

// A file of data/report/.
std::string_view report_asset(std::string_view name);

}  // namespace ascsim::report
