// Timelines in Chrome's trace format, which Perfetto opens: a process for each core, and a thread for each pipe.
#pragma once

#include <span>

#include "tools/report/summary.h"

namespace ascsim::report {

// The launches follow each other. Past kMostTraceSpans, a launch shows its blocks without their pipes.
// With `only`, the other cores are left out.
std::string chrome_trace(std::span<const ProfiledLaunch> launches, const timing::CoreTime* only = nullptr);
inline constexpr size_t kMostTraceSpans = 5 * timing::kMostSpans;

}  // namespace ascsim::report
