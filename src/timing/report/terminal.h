// Predictions as text for a terminal.
#pragma once

#include "timing/report/summary.h"

namespace ascsim::timing {

// For each of the costliest kernels: the table of pipes, what limits it, the costliest lines and the advice.
std::string format_run(const Run& run);

// Kernel by kernel, with the change from `other` to `run`.
std::string format_comparison(const Run& run, const Run& other);

}  // namespace ascsim::timing
