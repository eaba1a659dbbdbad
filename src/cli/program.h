// Builds and runs a user's program, for the commands that take sources or `-- PROGRAM`.
#pragma once

#include "cli/options.h"
#include "report/results.h"

namespace ascsim::cli {

// The command line to run: the sources' program with `after_dashes` as its arguments or, with no sources,
// `after_dashes` itself. Prints the compiler's warnings. If the build fails, writes --json and throws.
std::vector<std::string> prepare_program(const std::vector<std::string>& sources,
                                         const std::vector<std::string>& after_dashes, const SharedOptions& options);

struct ProgramRun {
  driver::Exit exit;
  report::Results results;

  // kFailed on an error finding; otherwise the program's own.
  int status() const;
};

// Runs it inside the ascsim environment, with the options' variables under those of `process`. With --timeout T, the
// whole program gets 2T + 5 seconds, unless `process` has a limit.
ProgramRun run_program(driver::Process process, const SharedOptions& options);

}  // namespace ascsim::cli
