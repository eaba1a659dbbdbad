// What `ascsim profile --out` writes.
#pragma once

#include <span>

#include "tools/report/summary.h"

namespace ascsim::report {

// The profiles themselves, which a later run can be compared with.
inline constexpr const char* kProfilesFile = "profiles.jsonl";

// They describe the first run. The page also compares it with the second, if there is one.
std::vector<OutputFile> report_files(std::span<const ProfiledRun> runs);

}  // namespace ascsim::report
