// Trials on a cluster. A worker builds the target from its files, runs the baseline, and then a batch of trials.
#pragma once

#include "tools/jobs/cluster.h"
#include "tools/jobs/task.h"
#include "tools/tune/workers.h"

namespace ascsim::tune {

inline constexpr const char* kTaskKind = "tune";

struct RemoteTrials {
  const Target& target;
  const std::vector<std::string>& sent;  // Further files and folders.
  const std::vector<Changes>& changes;   // For each trial.
  bool checks;
};

// In place of run_in_workers. Throws Error if a batch can run nowhere.
void run_on_cluster(const Trials& work, const RemoteTrials& trials, jobs::Cluster& cluster);
// On the worker: a line for each trial. Throws Error if the baseline cannot be had there.
std::string serve(const jobs::Task& task);

void add_files(const ProjectOptions& options, jobs::Bundle& files);
nlohmann::json to_json(const ProjectOptions& options);
nlohmann::json to_json(const ProgramOptions& options);
ProjectOptions project_options_from(const nlohmann::json& json, const jobs::Task& task);

}  // namespace ascsim::tune
