// Runs trials in forked processes, several at a time, so that whatever one of them does loses that trial alone.
#pragma once

#include <functional>

#include "tune/space.h"

namespace ascsim::tune {

// While it lives, SIGINT and SIGTERM end the work in hand and not the process.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;

  // The signal, or 0.
  static int received();
};

struct Work {
  // The numbers of the trials. One process takes a batch, in order, so they can share a build.
  std::vector<std::vector<size_t>> batches;
  // In that process. No other that is running has the same slot.
  std::function<Trial(size_t trial, size_t slot)> attempt;
  // In the caller, as each one ends.
  std::function<void(size_t trial, Trial result)> deliver;
  // Once it is true, or after an interruption, the rest are dropped.
  std::function<bool()> enough;
};

// The calling process must have no other threads.
void run_in_workers(const Work& work, size_t slots);

}  // namespace ascsim::tune
