// One case, from its description to its verdict.
#pragma once

#include "tools/test/compare.h"
#include "tools/test/execute.h"
#include "tools/test/inputs.h"
#include "tools/test/reference.h"

namespace ascsim::test {

// How many times longer a run takes in this build of ascsim. The default time limits grow with it.
#ifdef __SANITIZE_THREAD__
inline constexpr double kSlowdown = 20;
#else
inline constexpr double kSlowdown = 1;
#endif

struct TestCase {
  std::string name;                             // From a case file; otherwise empty.
  op::Call call;                                // Without data.
  std::vector<std::vector<InputValues>> fills;  // As call.inputs.
  std::vector<bool> given_outputs;              // Those whose shapes are not to be inferred.
  uint64_t seed = 0;
  Reference reference;
  Tolerance tolerance;
  bool must_be_refused = false;
  std::string remark;  // What sets it apart from other cases of its shape: "x large", "alpha=1.5".
  double work = 0;     // The product of its sizes, which for a matrix product is far more than its elements.

  bool has_values(bool (*such)(ValueKind)) const;
  bool is_unusual() const {
    return has_values([](ValueKind kind) { return kind != ValueKind::ordinary; });
  }
  bool is_finite() const {
    return !has_values([](ValueKind kind) { return !test::is_finite(kind); });
  }
};

// Whether a tensor of the call is of a type in which this chip has no infinity or NaN.
bool saturates(const soc::Soc& soc, const op::Call& call);

// The case's call, with values in its inputs: in all, or only in those that the host functions read.
HostCall with_inputs(const op::Prototype& prototype, const TestCase& test_case, bool all = true);

enum class Verdict : uint8_t {
  pass,
  fail,
  refused,          // By the tiling function or the shape inference.
  no_reference,     // The reference raised an exception for these inputs.
  wrong_reference,  // It gave another shape than the output has.
  not_run,
  ill_posed,  // The reference overflows on these unusual values.
  too_large,  // For a shape that the sweep chose.
  guessed,    // It failed, on inputs that the operator may never take.
};

// A case up to the point where its kernel would run.
struct Prepared {
  Plan plan;
  HostCall call;  // With the inputs' values, unless the plan was refused.
  Expected expected;
  // If the reference gives an output another shape than the shape inference: how they differ.
  std::string disagreement;
  bool reshaped = false;  // The inference only copies an input's shape, so the plan has the reference's.
};

struct CaseOutcome {
  Verdict verdict = Verdict::not_run;
  std::string message;  // One line, unless it passed.
  Plan plan;
  findings::Results results;
  bool matched = false;              // The kernel ran to its end, and no output differs from the reference's.
  std::optional<Mismatch> mismatch;  // The first.
  OutputByte wrong_byte;
  std::vector<findings::Note> writers;  // Of that byte; see Runner::trace().
  std::vector<findings::Note> origin;
  std::string reshaped;  // The disagreement, if the output took the reference's shape.
  std::string output;
  double seconds = 0;
};

// The first finding that is an error, of that rule if one is given. Null without one.
const findings::Finding* first_error(const findings::Results& results, std::optional<isa::Rule> rule = {});
// Its first error, or else the wrong result. Cases that fail with the same cause are reported once.
std::string cause_of(const CaseOutcome& outcome);

class Runner {
 public:
  // A timeout of 0 grows with the size of the case, and leaves host functions to `host_limit`.
  Runner(op::Operator& op, ReferenceServer& references, double timeout_seconds, TimeLimit host_limit = kHostLimit)
      : op_(op), references_(references), timeout_seconds_(timeout_seconds), host_limit_(host_limit) {}

  // Whether there is no shape inference, or it only copies inputs' shapes as a generated project's does.
  bool guesses_outputs();

  // Errors that no case could escape, such as a failed build, throw Error.
  Prepared prepare(const TestCase& test_case);
  Plan plan(const TestCase& test_case) { return prepare(test_case).plan; }
  // With the shapes that the operator infers, whatever the reference says.
  Plan plan_alone(const TestCase& test_case);
  // The same for many cases, in brief.
  std::vector<Surveyed> survey(size_t count, const std::function<TestCase(size_t)>& make);
  // Without asking the operator.
  Expected expected_for(const TestCase& test_case);

  CaseOutcome run(const TestCase& test_case) { return run(test_case, prepare(test_case)); }
  CaseOutcome run(const TestCase& test_case, const Prepared& prepared);
  CaseOutcome run(const TestCase& test_case, const Plan& plan);
  // Runs a case with a mismatch again, to find how the wrong element was made.
  void trace(const TestCase& test_case, CaseOutcome& outcome);

  // Writes NAME.npy for each input, and NAME.actual.npy and NAME.expected.npy for each output that has them.
  void save(const TestCase& test_case, const Plan& plan, const fs::path& folder);

  process::Environment variables;  // For the kernels' processes.
  bool runs_here = false;          // See execute_here().

 private:
  TimeLimit host_limit() const;
  double kernel_seconds(const TestCase& test_case, const op::Call& call) const;
  double reference_seconds() const;
  Prepared with_expected(const TestCase& test_case, Plan plan);
  void judge(const TestCase& test_case, const Prepared& prepared, CaseOutcome& outcome);
  std::optional<Mismatch> mismatch_of(const TestCase& test_case, const Prepared& prepared, const op::Tensor& actual,
                                      size_t parameter, size_t index);

  op::Operator& op_;
  ReferenceServer& references_;
  double timeout_seconds_;
  TimeLimit host_limit_;
  bool host_has_hung_ = false;
  std::optional<bool> guesses_outputs_;
};

}  // namespace ascsim::test
