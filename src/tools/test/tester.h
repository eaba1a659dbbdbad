// `ascsim test`: chooses the cases, runs them, and reduces each way of failing to its smallest case.
#pragma once

#include <functional>

#include "tools/test/request.h"

namespace ascsim::test {

struct TestOptions {
  CaseOptions cases;
  std::string op;  // Empty for every operator of the project.
  fs::path case_file;
  std::vector<std::string> case_names;
  double timeout_seconds = 0;
  // For a verdict alone: failures are neither shrunk nor traced, and the first timeout ends the test. A result of
  // another shape than the reference's is a failure.
  bool brief = false;
  bool around = false;  // Shapes in numbers are examples: their axes are swept too.
  fs::path save = {};   // A folder for the tensors of the first failure.
};

struct CaseResult {
  const op::Operator* op;
  TestCase test_case;
  CaseOutcome outcome;
  std::vector<std::string> arguments;  // Those that choose this case alone.
};

// One way of failing: a rule at a line, or a wrong result.
struct Failure {
  CaseResult smallest;
  size_t cases = 0;  // That fail in this way.
  std::vector<op::FieldValue> tiling;
  std::string doubt;  // If it rests on a guess: what was guessed, and the options that would settle it.
};

// Something that was asked for and did not run, so that there can be no pass.
struct Gap {
  std::string message;
  bool refused = false;  // By the operator. Otherwise the reference or the options are at fault.
  std::string example;   // The label of one such case.
};

struct TestReport {
  std::vector<CaseResult> cases;
  std::vector<Failure> failures;  // Those that are certain come first.
  std::vector<Gap> gaps;
  // By operator and tiling key, the cases that ran. A key that the tiling gives only to shapes too large to run has 0.
  std::map<std::string, std::map<uint64_t, size_t>> keys;
  std::vector<findings::Location> lines_not_run;
  std::vector<std::string> notes;  // What was guessed, and what the failures have in common.

  std::string error;  // Why the test could not be run, for a caller that caught an Error and still writes files.

  size_t count(Verdict verdict) const;
  bool failed() const { return count(Verdict::fail) > 0; }
  // Why there is no verdict. Empty if there is one.
  std::string no_verdict() const;
};

// Called before each case, with how many of the operator's cases are done. The total grows once.
using Progress = std::function<void(const op::Operator& op, const TestCase& next, size_t done, size_t total)>;

// Throws Error if the options do not fit, or a build fails.
TestReport test_project(const op::Project& project, ReferenceServer& references, const TestOptions& options,
                        const Progress& progress);

}  // namespace ascsim::test
