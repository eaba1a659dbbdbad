// `ascsim test`: chooses the cases, runs them, and reduces each way of failing to its smallest case.
#pragma once

#include <functional>

#include "operator/test/request.h"

namespace ascsim::op {

struct TestOptions {
  CaseOptions cases;
  std::string op;  // Empty for every operator of the project.
  std::filesystem::path case_file;
  std::vector<std::string> case_names;
  double timeout_seconds = 0;
  // For a verdict alone: failures are neither shrunk nor traced, and the first timeout ends the test. A result of
  // another shape than the reference's is a failure, and it is no Error if no case can run.
  bool brief = false;
};

struct CaseResult {
  const Operator* op;
  TestCase test_case;
  Outcome outcome;
  std::vector<std::string> arguments;  // Those that choose this case alone.
};

// One way of failing: a rule at a line, or a wrong result.
struct Failure {
  CaseResult smallest;
  size_t cases = 0;  // That fail in this way.
  std::vector<FieldValue> tiling;
};

struct TestReport {
  std::vector<CaseResult> cases;
  std::vector<Failure> failures;
  std::vector<std::string> notes;  // What was guessed, and what the failures have in common.

  std::string error;  // Why the test could not be run, for a caller that caught an Error and still writes files.

  size_t count(Verdict verdict) const;
};

// Called before each case, with how many of the operator's cases are done. The total is 0 while shapes are guessed.
using Progress = std::function<void(const Operator& op, const TestCase& next, size_t done, size_t total)>;

// Throws Error if the options do not fit, a build fails, or no case could run.
TestReport test_project(const Project& project, ReferenceServer& references, const TestOptions& options,
                        const Progress& progress);

}  // namespace ascsim::op
