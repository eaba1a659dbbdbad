// report.html: one file that needs no network. Its markup, style and scripts are in data/report/.
#pragma once

#include <span>

#include "tools/report/summary.h"

namespace ascsim::report {

// With the source files that the profiles name, where they can still be read.
std::string report_page(std::span<const ProfiledRun> runs);

}  // namespace ascsim::report
