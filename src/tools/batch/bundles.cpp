#include "tools/batch/bundles.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/installation.h"
#include "base/process/python.h"
#include "base/text.h"
#include "sim/runtime/settings.h"
#include "tools/batch/line.h"
#include "tools/batch/verdict.h"

namespace ascsim::batch {
namespace {

constexpr uint64_t kLargestBundleFile = 16 << 20;
constexpr const char* kPipelinesChip = "Ascend910B2";

Json request_for(const Candidate& candidate) {
  const tune::ProjectOptions& options = candidate.project;
  const auto number = [](const std::optional<double>& value) { return value ? Json(*value) : Json(); };
  return {{"bundle", options.folder.string()},
          {"reference", options.cases.reference},
          {"soc", options.build.soc.empty() ? kPipelinesChip : options.build.soc},
          {"flags", options.build.flags},
          {"seed", options.cases.seed},
          {"rtol", number(options.cases.tolerance.relative)},
          {"atol", number(options.cases.tolerance.absolute)}};
}

// Passes the script's stages on, and returns its outcome. If it dies first, so does this process, in the same way.
Json follow(process::PythonProcess& script, const process::Inside& inside, bool& built) {
  std::string text;
  char piece[4096];
  for (ssize_t count = 0; (count = read(script.socket(), piece, sizeof(piece))) > 0;) {
    text.append(piece, count);
    for (size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1)) {
      Json post = Json::parse(text.substr(0, end));
      if (post.contains("verdict")) return post;
      built = post["built"];
      inside.start_limits();
      inside.post(dump(post));
    }
  }
  const process::Status status = script.wait();
  if (status.signal != 0) std::raise(status.signal);
  std::_Exit(status.code);
}

Json result_from(const Json& outcome, const findings::Results& found, bool built) {
  Json result = blank_result();
  const std::string verdict = outcome["verdict"], message = outcome["message"];
  if (verdict == verdict::kBuildFailure) return fail_build(result, message), result;
  result["built"] = built;
  result["correct"] = verdict == verdict::kUnjudged ? Json() : Json(verdict == verdict::kPass);
  result["findings"] = listed(found.findings);
  if (outcome.contains("case")) result["case"] = outcome["case"];
  if (outcome.contains("output")) result["output"] = outcome["output"].get<std::string>().substr(0, kLongestOutput);
  const Fault fault = fault_in(found);
  if (fault.finding != nullptr) return conclude(result, fault.verdict, headline(*fault.finding)), result;
  conclude(result, ran_out_of_memory(message) ? verdict::kOutOfMemory : verdict.c_str(), message);
  if (verdict != verdict::kPass) return result;
  double total_us = 0;
  for (const Json& prediction : outcome["predictions"]) total_us += prediction["predicted_us"].get<double>();
  result["predicted_us"] = total_us;
  result["predictions"] = outcome["predictions"];
  return result;
}

}  // namespace

bool looks_like_bundle(const fs::path& path) {
  if (std::error_code unreadable;
      !fs::is_regular_file(path, unreadable) || fs::file_size(path, unreadable) > kLargestBundleFile)
    return false;
  const std::string text = '\n' + std::string(without_byte_order_mark(read_file(path)));
  return contains_any(text, {"\nproject_json_src", "\nhost_operator_src", "\nkernel_src"});
}

fs::path reference_for_bundle(const fs::path& bundle, const fs::path& given) {
  if (!fs::is_directory(given)) return given;
  // Several tries at one task may be relu-1.py and relu.2.txt.
  const std::string stem = bundle.stem();
  for (const std::string& task : {stem, stem.substr(0, stem.find_first_of("-."))}) {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(given)) {
      if (entry.path().filename() == task + ".py" && !looks_like_bundle(entry)) found.push_back(entry);
    }
    if (found.size() > 1)
      throw Error(fmt::format("{} and {} may both be the reference of {}", found[0].string(), found[1].string(), stem));
    if (!found.empty()) return found[0];
  }
  return {};
}

void examine_bundle(const Candidate& candidate, const process::Inside& inside) {
  Json result = blank_result();
  try {
    const Json request = request_for(candidate);
    const TemporaryFolder folder;
    const fs::path found = folder.path() / "findings";
    process::Environment variables = toolkit_environment();
    variables[findings::kResultsVariable] = found;
    variables[runtime::kGoOnVariable] = "1";
    variables["ASCSIM_SOC"] = request["soc"];
    if (candidate.project.timeout_seconds > 0)
      variables["ASCSIM_TIMEOUT"] = std::to_string(candidate.project.timeout_seconds);
    process::set_variables(variables);
    process::PythonProcess script("bundle.py", {dump(request)});
    bool built = false;
    const Json outcome = follow(script, inside, built);
    result = result_from(outcome, findings::read_results(found), built);
    result["soc"] = request["soc"];
  } catch (const std::exception& error) {
    conclude(result, verdict::kUnjudged, error.what());
  }
  inside.post(dump(result));
}

}  // namespace ascsim::batch
