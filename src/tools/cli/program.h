// Builds and runs a user's program, for the commands that take sources or `-- PROGRAM`.
#pragma once

#include "sim/findings/results.h"
#include "tools/cli/options.h"

namespace ascsim::cli {

// The command line to run: the sources' program with `after_dashes` as its arguments or, with no sources,
// `after_dashes` itself. Prints the compiler's warnings. If the build fails, writes --json and throws.
std::vector<std::string> prepare_program(const std::vector<std::string>& sources,
                                         const std::vector<std::string>& after_dashes, const SharedOptions& options);

struct ProgramRun {
  process::Exit exit;
  findings::Results results;

  // kFailed on an error finding; otherwise the program's own.
  int status() const;
};

// Runs it inside the ascsim environment, with the options' variables under those of `process`. With --timeout T, the
// whole program gets 2T + 5 seconds, unless `process` has a limit.
ProgramRun run_program(process::Process process, const SharedOptions& options);

}  // namespace ascsim::cli
