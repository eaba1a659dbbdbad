// The files that a fit reads and writes.
#pragma once

#include "base/files.h"
#include "tools/calibrate/fit.h"

namespace ascsim::calibrate {

// A row of a CSV file. Both functions throw Error, with the file and the line.
struct Row {
  std::string place;
  std::map<std::string, std::string> cells;  // By heading.

  const std::string& text(const std::string& heading) const;
  double positive(const std::string& heading) const;
};
std::vector<Row> read_csv(const fs::path& path);

// Gives each recorded launch the duration of the same launch in the vendor's op_summary.csv or OpBasicInfo.csv. Rows
// of other operators are passed over. Throws Error if a kernel has rows, but not one for each of its launches.
Run match(std::vector<timing::Recording> recordings, const fs::path& summary);

std::string cost_file(uint32_t arch, const Fit& fit);
// Each returns rows for one architecture, to follow its heading.
inline constexpr const char* kLaunchesHeading = "arch,name,kind,measured_us,unfitted_us,fitted_us,left_out_us\n";
std::string launch_rows(uint32_t arch, const Fit& fit);
inline constexpr const char* kErrorsHeading =
    "| Architecture | Kind | Kernels | Launches | Median error | Worst | Measured over predicted, 8 in 10 |\n"
    "|---|---|--:|--:|--:|--:|---|\n";
std::string error_rows(uint32_t arch, const Fit& fit);

}  // namespace ascsim::calibrate
