// `ascsim batch`: gives each candidate a verdict, here or on a cluster.
#pragma once

#include <functional>

#include "tools/batch/results.h"

namespace ascsim::batch {

struct BatchOptions {
  fs::path out;     // Empty for standard output.
  std::string ray;  // Empty for this machine.
  size_t jobs = 1;  // On a cluster, 0 leaves it to its size.
};

struct Totals {
  std::map<std::string, size_t> verdicts;  // Also of the results that the file had.
  size_t total = 0, done = 0;
  size_t kept = 0, changed = 0, outdated = 0;  // Of the candidates that the file had results for.
  double seconds = 0;
  int interruption = 0;  // The signal.
};

// Called several times a second, and with each new result.
using Progress = std::function<void(const Totals& so_far, const Result* latest)>;

// Throws Error if the results cannot be written or the cluster fails. What was written stays.
Totals run_batch(const Candidates& candidates, const BatchOptions& options, const Progress& progress);

}  // namespace ascsim::batch
