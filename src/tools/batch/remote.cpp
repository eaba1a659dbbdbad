#include "tools/batch/remote.h"

#include "tools/batch/judge.h"
#include "tools/tune/remote.h"

namespace ascsim::batch {

nlohmann::json to_json(const Candidate& candidate) {
  nlohmann::json json = {{"project", tune::to_json(candidate.project)},
                         {"shapes", candidate.shapes},
                         {"case_file", candidate.case_file},
                         {"checks", candidate.checks},
                         {"allowed", candidate.allowed},
                         {"seconds", candidate.limits.seconds},
                         {"memory_bytes", candidate.limits.memory_bytes}};
  if (candidate.strict) json["strict"] = true;  // Stored results are found by a digest of this.
  return json;
}

std::string serve(const jobs::Task& task) {
  const nlohmann::json& request = task.request();
  Candidate candidate;
  candidate.project = tune::project_options_from(request.at("project"), task);
  request.at("shapes").get_to(candidate.shapes);
  candidate.case_file = task.local(request.at("case_file").get<std::string>());
  candidate.checks = request.at("checks");
  candidate.strict = request.value("strict", false);
  request.at("allowed").get_to(candidate.allowed);
  candidate.limits = {request.at("seconds"), request.at("memory_bytes")};
  return task.for_sender(judge(candidate, false));
}

}  // namespace ascsim::batch
