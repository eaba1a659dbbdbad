// Predictions in the files and columns of the vendor's profilers. data/report/columns.txt lists the columns.
// Each set of files has predictions.txt, which says what they are and names the columns that are not modelled.
#pragma once

#include <span>

#include "tools/report/summary.h"

namespace ascsim::report {

// op_summary.csv, with a row for each launch.
std::vector<OutputFile> summary_files(std::span<const ProfiledLaunch> launches);

// What `msprof` puts in PROF_*/. `stamp` ends the files' names.
std::vector<OutputFile> msprof_files(std::span<const ProfiledLaunch> launches, const std::string& stamp);

// What `msprof op` puts in OPPROF_*/.
std::vector<OutputFile> msprof_op_files(std::span<const ProfiledLaunch> launches, const std::string& stamp);

// What `msprof op simulator` puts there. `cores` chooses the N of the folders coreN.*; empty is all.
std::vector<OutputFile> simulator_files(std::span<const ProfiledLaunch> launches, const std::vector<uint32_t>& cores);

}  // namespace ascsim::report
