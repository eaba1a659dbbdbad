// Timelines in Chrome's trace format, which Perfetto opens: a process for each core, and a thread for each pipe.
#pragma once

#include <span>

#include "timing/report/summary.h"

namespace ascsim::timing {

// The launches follow each other. Past kMostTraceSpans, a launch shows its blocks without their pipes.
// With `only`, the other cores are left out.
std::string chrome_trace(std::span<const Launch> launches, const CoreTime* only = nullptr);
inline constexpr size_t kMostTraceSpans = 5 * kMostSpans;

}  // namespace ascsim::timing
