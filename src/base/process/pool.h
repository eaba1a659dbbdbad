// Runs tasks in forked processes, several at a time, so that whatever one of them does loses that task alone.
#pragma once

#include "base/process/child.h"

namespace ascsim::process {

inline constexpr size_t kMostJobs = 1024;

// While it lives, SIGINT and SIGTERM end the work in hand and not the process.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;

  // The signal, or 0.
  static int received();
};

struct Tasks {
  // The numbers of the tasks. One process takes a batch, in order, so they can share a build.
  std::vector<std::vector<size_t>> batches;
  // In that process. No other that is running has the same slot. The result is one line, without its end.
  std::function<std::string(size_t task, size_t slot)> attempt;
  // In the caller, as each one ends.
  std::function<void(size_t task, std::string_view result)> deliver;
  // In place of that, if the process ended during the task.
  std::function<void(size_t task, Status status)> lose;
  // Asked several times a second. Once it is true, or after an interruption, the rest are dropped.
  std::function<bool()> enough;
  // If set, in the caller, before the process that takes the task starts.
  std::function<void(size_t task)> prepare = {};
};

// The calling process must have no other threads.
void run_in_pool(const Tasks& work, size_t slots);

}  // namespace ascsim::process
