// Runs the user's code in a forked child, so that whatever it does loses one case only.
#pragma once

#include "base/process/guarded.h"
#include "sim/findings/findings.h"

namespace ascsim::test {

using process::TimeLimit;

struct Isolated {
  std::optional<findings::Finding> failure;  // A crash, an exception, an exit or a timeout, at the user's line.
  std::string result;                        // What the work returned, unless it failed.
  std::string output, errors;                // The ends of its standard output and its standard error.
};

// `what` starts the failure's message: "the tiling function". The calling process must have no other threads.
Isolated run_isolated(std::string_view what, const TimeLimit& limit, const std::function<std::string()>& work,
                      const process::Environment& environment = {});

}  // namespace ascsim::test
