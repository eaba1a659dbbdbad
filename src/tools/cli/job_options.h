// The options of the commands that run many candidates.
#pragma once

#include "tools/cli/options.h"

namespace ascsim::cli {

struct JobOptions {
  uint64_t jobs = 0;  // 0 if not given.
  std::string ray;
  std::vector<std::string> sent;

  // --jobs, --ray, --send
  std::vector<Option> options();
  void validate() const;
  // How many run at once on this machine.
  size_t local_jobs(const SharedOptions& shared) const;
};

}  // namespace ascsim::cli
