// Runs a function in a fork, under limits of time. If it dies, it leaves its stack behind.
#pragma once

#include "base/process/child.h"

namespace ascsim::process {

// 0 is no limit.
struct TimeLimit {
  double cpu_seconds = 0;
  double wall_seconds = 0;
};

struct Guarded {
  std::optional<std::string> result;  // If the function returned.
  std::string output, errors;         // The ends of its standard output and its standard error.
  Status status;                      // The signal is SIGPROF or SIGALRM if it passed a limit.
  bool at_null = false;               // It faulted in the first page of memory.
  std::vector<void*> stack = {};      // Return addresses, which are valid in this process too.
};

// The calling process must have no other threads.
Guarded run_guarded(const TimeLimit& limit, const Environment& environment, const std::function<std::string()>& work);

}  // namespace ascsim::process
