// One case, from its description to its verdict.
#pragma once

#include "operator/test/compare.h"
#include "operator/test/execute.h"
#include "operator/test/inputs.h"
#include "operator/test/reference.h"

namespace ascsim::op {

struct TestCase {
  std::string name;                      // From a case file; otherwise empty.
  Call call;                             // Without data.
  std::vector<std::vector<Fill>> fills;  // As call.inputs.
  std::vector<bool> given_outputs;       // Those whose shapes are not to be inferred.
  uint64_t seed = 0;
  Reference reference;
  Tolerance tolerance;
  bool must_be_refused = false;
};

// The case's call, with values in its inputs: in all, or only in those that the host functions read.
HostCall with_inputs(const Prototype& prototype, const TestCase& test_case, bool all = true);

enum class Verdict : uint8_t {
  pass,
  fail,
  refused,          // By the tiling function or the shape inference.
  no_reference,     // The reference raised an exception for these inputs.
  wrong_reference,  // It gave another shape than the output has.
  not_run,
};

struct Outcome {
  Verdict verdict = Verdict::not_run;
  std::string message;  // One line, unless it passed.
  Plan plan;
  report::Results results;
  bool matched = false;              // The kernel ran to its end, and no output differs from the reference's.
  std::optional<Mismatch> mismatch;  // The first.
  OutputByte wrong_byte;
  std::vector<report::Note> writers;  // Of that byte; see Runner::trace().
  std::string output;
  double seconds = 0;
};

class Runner {
 public:
  // A timeout of 0 grows with the size of the case, and leaves host functions to `host_limit`.
  Runner(Operator& op, ReferenceServer& references, double timeout_seconds, TimeLimit host_limit = kHostLimit)
      : op_(op), references_(references), timeout_seconds_(timeout_seconds), host_limit_(host_limit) {}

  Plan plan(const TestCase& test_case);
  // Compiles the kernels that the plans need, in parallel.
  void build(std::span<const Plan> plans);
  // Errors that no case could escape, such as a failed build, throw Error.
  Outcome run(const TestCase& test_case, const Plan& plan);
  Outcome run(const TestCase& test_case) { return run(test_case, plan(test_case)); }
  // Runs a case with a mismatch again, to find what wrote the wrong element.
  void trace(const TestCase& test_case, Outcome& outcome);

 private:
  double seconds_for(const Call& call) const;
  Expected expected_for(const TestCase& test_case, const Call& call);
  void judge(const TestCase& test_case, Outcome& outcome);

  Operator& op_;
  ReferenceServer& references_;
  double timeout_seconds_;
  TimeLimit host_limit_;
  bool host_has_hung_ = false;
};

}  // namespace ascsim::op
