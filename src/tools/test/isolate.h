// Runs the user's code in a forked child, so that whatever it does loses one case only.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/findings/findings.h"

namespace ascsim::test {

struct TimeLimit {
  double cpu_seconds = 0;  // 0 is no limit.
  double wall_seconds = 0;
};

struct Isolated {
  std::optional<findings::Finding> failure;  // A crash, an exception, an exit or a timeout, at the user's line.
  std::string result;                        // What the work returned, unless it failed.
  std::string output, errors;                // The ends of its standard output and its standard error.
};

// `what` starts the failure's message: "the tiling function". The calling process must have no other threads.
Isolated run_isolated(std::string_view what, const TimeLimit& limit, const std::function<std::string()>& work);

}  // namespace ascsim::test
