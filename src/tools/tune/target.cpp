#include "tools/tune/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/files.h"
#include "project/sources/source_text.h"
#include "sim/runtime/settings.h"

namespace ascsim::tune {
namespace {

constexpr double kLeastSeconds = 10, kSlowestRatio = 30;
constexpr const char* kProfiles = "profiles";

bool is_tight_fit(const findings::Finding& finding) {
  return finding.rule == isa::Rule::local_overflow && finding.severity == findings::Severity::warning;
}

}  // namespace

Files files_of(const std::vector<fs::path>& sources, const std::vector<fs::path>& include_folders,
               const std::vector<std::string>& flags) {
  Files files;
  for (const fs::path& source : sources) {
    const op::SourceText text(source, include_folders, flags);
    for (const fs::path& file : text.files()) {
      if (!files.contains(file)) files[file] = op::read_source(file);
    }
  }
  return files;
}

double patience(double timeout_seconds, double baseline_seconds) {
  return timeout_seconds > 0 ? timeout_seconds : std::ceil(kLeastSeconds + kSlowestRatio * baseline_seconds);
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string digest_of(const void* data, size_t bytes) {
  return fmt::format("{:x} ", std::hash<std::string_view>()({static_cast<const char*>(data), bytes}));
}

process::Environment Predictions::variables(bool repeated) const {
  return {{timing::kProfileVariable, folder() / kProfiles},
          {runtime::kProfileDetailVariable, "time"},
          {runtime::kProfileRepeatedVariable, repeated ? "1" : "0"}};
}

bool Predictions::conclude(const std::vector<findings::Finding>& findings, bool strict, Trial& trial) const {
  auto error = std::ranges::find(findings, findings::Severity::error, &findings::Finding::severity);
  if (strict && error == findings.end()) error = std::ranges::find_if(findings, is_tight_fit);
  const std::vector<timing::Profile> profiles = timing::read_profiles(folder() / kProfiles);
  if (error != findings.end()) {
    trial = rejected_for(*error);
  } else if (profiles.empty()) {
    trial = {"no-launch", "no kernel ran to its end"};
  } else {
    trial.times_us.push_back(0);
    for (const timing::Profile& profile : profiles) {
      trial.times_us.back() += profile.task_us;
      trial.model_error = std::max(trial.model_error, profile.accuracy.error);
      trial.unmodelled.insert(profile.accuracy.unmodelled.begin(), profile.accuracy.unmodelled.end());
    }
  }
  return trial.counts();
}

bool demands_strict_fit(const std::vector<findings::Finding>& of_baseline) {
  return std::ranges::none_of(of_baseline, is_tight_fit) &&
         std::ranges::count(runtime::Settings::from_environment().allowed, isa::Rule::local_overflow) == 0;
}

Trial rejected_for(const findings::Finding& finding) {
  const findings::Location& at = finding.location;
  const std::string place =
      at.file.empty() ? "" : fmt::format("{}:{}: ", fs::path(at.file).filename().string(), at.line);
  return {isa::name_of(finding.rule), place + finding.message};
}

Trial rejected_for(const test::Mismatch& mismatch, std::string_view what) {
  return {"wrong-result", fmt::format("{}[{}] is {}, and should be {}; {} of {} differ", what, mismatch.index,
                                      mismatch.actual, mismatch.expected, mismatch.wrong, mismatch.total)};
}

}  // namespace ascsim::tune
