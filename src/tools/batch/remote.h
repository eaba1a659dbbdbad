// A candidate on a cluster.
#pragma once

#include "tools/batch/candidate.h"
#include "tools/jobs/task.h"

namespace ascsim::batch {

inline constexpr const char* kTaskKind = "batch";

// All but its name and the files to send.
nlohmann::json to_json(const Candidate& candidate);

// On the worker: what judge() returns, with the sender's paths.
std::string serve(const jobs::Task& task);

}  // namespace ascsim::batch
