// What a run produced, for programs. Each process appends to the file that ASCSIM_RESULTS names; the command that
// started them reads it and writes the document of --json. docs/runtime.md has both formats.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sim/findings/findings.h"

namespace ascsim::findings {

inline constexpr const char* kResultsVariable = "ASCSIM_RESULTS";

struct LaunchResult {
  std::string kernel;
  uint64_t blocks = 0;
  bool completed = true;
  std::optional<double> predicted_us = {};
  std::optional<double> first_us = {};  // Where predicted_us is that of a repeated launch.
};

// One combination of shapes and types that `ascsim test` ran.
struct Case {
  std::map<std::string, std::vector<int64_t>> shapes;
  std::string dtype;
  bool passed = false;
  std::string message = {};  // Why it failed.
};

// One setting of the values that `ascsim tune` varies.
struct Configuration {
  std::map<std::string, std::string> values;
  double predicted_us = 0;
};

struct Results {
  std::vector<Finding> findings;  // Equal ones merged.
  std::vector<LaunchResult> launches;
  std::optional<std::vector<Case>> cases;
  std::optional<Configuration> baseline, best;
  bool failed = false;  // For a reason that no finding or case shows, such as the program's exit status.

  // Not `failed`, no error finding and no failed case.
  bool passed() const;
  // Adds the findings and launches of another run.
  void merge(const Results& other);
};

// Each is one write, so several processes may share the file. Without ASCSIM_RESULTS they do nothing.
// If findings cannot be written for want of space or descriptors, the process ends with status 2.
void append_results(const std::vector<Finding>& findings);
void append_results(const LaunchResult& launch);

// A missing file has no results, and a line that a killed process left unfinished is skipped.
// Throws Error on another version of the format.
Results read_results(const std::string& path);

// The document of --json, for a caller that adds keys of its own.
nlohmann::ordered_json to_document(const Results& results);
// Bytes that are not UTF-8 become U+FFFD. Throws Error, naming the file and the cause.
void write_document(const std::string& path, const nlohmann::ordered_json& document);
void write_document(const std::string& path, const Results& results);
// The findings and launches of one that this version wrote. Throws if it is anything else.
Results read_document(const std::string& path);

}  // namespace ascsim::findings
