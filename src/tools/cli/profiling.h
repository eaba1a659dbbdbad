// Runs a target under the timing model, for `ascsim profile` and the stand-ins for the vendor's profilers.
#pragma once

#include "tools/cli/operator_options.h"
#include "tools/cli/program.h"
#include "tools/report/summary.h"

namespace ascsim::cli {

struct Profiled {
  report::ProfiledRun run;
  findings::Results results;
  int status = kPassed;
};

Profiled profile_program(const std::vector<std::string>& command, const SharedOptions& options);

// One case for each dtype that the options allow. Findings go to standard error.
Profiled profile_project(const std::string& folder, const OperatorOptions& cases, const SharedOptions& options);

// Says that nothing was launched, and returns the exit status.
int report_no_launch(const Profiled& profiled);

// Throws unless files can be written in the folder, or it can be made: call it before any slow work.
void expect_folder(std::string_view option, const fs::path& folder);
void write_files(const fs::path& folder, const std::vector<report::OutputFile>& files);

}  // namespace ascsim::cli
