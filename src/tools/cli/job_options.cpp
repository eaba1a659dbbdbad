#include "tools/cli/job_options.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/process/pool.h"

namespace ascsim::cli {

std::vector<Option> JobOptions::options() {
  return {{"--jobs", "N", "Candidates to run at once (one a processor, by default)", &jobs},
          {"--ray", "ADDRESS", "Run them on that Ray cluster: HOST:PORT, ray://HOST:PORT or auto", &ray},
          {"--send", "PATH", "A further file or folder that they read, for Ray's workers", &sent}};
}

void JobOptions::validate() const {
  if (jobs > process::kMostJobs) throw Error(fmt::format("--jobs can be at most {}", process::kMostJobs));
  for (const std::string& path : sent) {
    if (!fs::exists(path)) throw Error(fmt::format("--send: there is no {}", path));
  }
}

size_t JobOptions::local_jobs(const SharedOptions& shared) const {
  return jobs != 0 ? jobs : shared.threads != 0 ? 1 : process::usable_processors();
}

}  // namespace ascsim::cli
