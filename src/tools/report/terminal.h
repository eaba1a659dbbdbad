// Predictions as text for a terminal.
#pragma once

#include "tools/report/summary.h"

namespace ascsim::report {

// For each of the costliest kernels: the table of pipes, what limits it, the costliest lines and the advice.
std::string format_run(const ProfiledRun& run);

// Kernel by kernel, with the change from `other` to `run`.
std::string format_comparison(const ProfiledRun& run, const ProfiledRun& other);

}  // namespace ascsim::report
