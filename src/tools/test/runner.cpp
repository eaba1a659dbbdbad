#include "tools/test/runner.h"
#include "tools/test/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace ascsim::test {
namespace {

// Once a host function has hung, the next hang need not be waited for as long.
constexpr TimeLimit kHostLimitAfterAHang = {0.2, 2};
constexpr double kLeastKernelSeconds = 10, kKernelSecondsPerElement = 1e-5, kKernelSecondsPerProduct = 1e-6;
constexpr double kLeastReferenceSeconds = 120;
// Of one output, where the sweep chose the sizes: an outer product of two long inputs would fill any memory.
constexpr int64_t kMostSweptElements = 1 << 25;
// An output with fewer elements may be small by chance, so other draws of the inputs tell its size.
constexpr uint64_t kTellingElements = 64, kMostDraws = 8;

// Axes of length 1 aside, so that `keepdims` does not matter.
bool same_shape(op::Shape a, op::Shape b) {
  std::erase(a, 1);
  std::erase(b, 1);
  return a == b;
}

// Calls visit(parameter, index) for every output that the reference gives, until it returns true.
template <typename Visit>
bool any_expected(const Expected& expected, Visit&& visit) {
  for (size_t i = 0; i < expected.call.outputs.size(); ++i) {
    for (size_t j = 0; j < expected.call.outputs[i].size(); ++j) {
      if (expected.call.outputs[i][j].data != nullptr && visit(i, j)) return true;
    }
  }
  return false;
}

// Empty if the outputs that the reference gives have its shapes. Those that the kernel decides count only `at_end`.
std::string disagreement(const op::Prototype& prototype, const op::Call& call, const Expected& expected, bool at_end) {
  std::string text;
  any_expected(expected, [&](size_t i, size_t j) {
    const op::Shape &ours = call.outputs[i][j].shape, &theirs = expected.call.outputs[i][j].shape;
    if (same_shape(ours, theirs) || (prototype.outputs[i].shape_from_kernel && !at_end)) return false;
    text = fmt::format("the reference gives {} the shape [{}], and the operator gives it [{}]",
                       op::tensor_name(prototype.outputs[i], j), to_text(theirs), to_text(ours));
    return true;
  });
  return text;
}

int64_t most_elements(const TestCase& test_case) { return test_case.work > 1 ? kMostSweptElements : 0; }

bool is_too_large(const TestCase& test_case, const op::Call& call) {
  return most_elements(test_case) > 0 && std::ranges::any_of(call.outputs, [](const std::vector<op::Tensor>& tensors) {
           return elements_of({tensors}) > kMostSweptElements;
         });
}

bool is_far_from_one(ValueKind kind) {
  using enum ValueKind;
  return std::ranges::count(std::array{large, tiny, huge, wide, negative, offset, minute, lowest}, kind) > 0;
}

bool is_near_zero(ValueKind kind) { return kind == ValueKind::tiny || kind == ValueKind::minute; }

Demands demands_of(const TestCase& test_case) {
  // Random floats meet no jump on purpose.
  bool drawn = false;
  for (size_t i = 0; i < test_case.fills.size(); ++i) {
    for (size_t j = 0; j < test_case.fills[i].size(); ++j) {
      const InputValues& fill = test_case.fills[i][j];
      drawn |= fill.values.empty() && Scalars(test_case.call.inputs[i][j]).is_float();
    }
  }
  const bool ties = !drawn || test_case.has_values([](ValueKind kind) { return kind == ValueKind::ties; });
  return {test_case.is_unusual(), ties, test_case.tolerance.relative != 0.0};
}

void conclude(CaseOutcome& outcome, Verdict verdict, std::string message) {
  outcome.verdict = verdict;
  outcome.message = std::move(message);
}

}  // namespace

bool TestCase::has_values(bool (*such)(ValueKind)) const {
  return std::ranges::any_of(
      fills, [&](const auto& tensors) { return std::ranges::any_of(tensors, such, &InputValues::kind); });
}

bool saturates(const soc::Soc& soc, const op::Call& call) {
  const auto is_short = [](const std::vector<op::Tensor>& tensors) {
    return !tensors.empty() && (tensors[0].dtype == ge::DT_FLOAT16 || tensors[0].dtype == ge::DT_BF16);
  };
  return soc.features.half_saturates &&
         (std::ranges::any_of(call.inputs, is_short) || std::ranges::any_of(call.outputs, is_short));
}

HostCall with_inputs(const op::Prototype& prototype, const TestCase& test_case, bool all) {
  HostCall call(test_case.call);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!all && !prototype.inputs[i].value_depend) continue;
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      call.allocate(call.inputs[i][j]);
      fill_tensor(call.inputs[i][j], test_case.fills[i][j], test_case.seed << 20 ^ i << 10 ^ j);
    }
  }
  return call;
}

const findings::Finding* first_error(const findings::Results& results, std::optional<isa::Rule> rule) {
  const auto error = std::ranges::find_if(results.findings, [&](const findings::Finding& finding) {
    return finding.is_error() && finding.rule == rule.value_or(finding.rule);
  });
  return error == results.findings.end() ? nullptr : &*error;
}

std::string cause_of(const CaseOutcome& outcome) {
  if (const findings::Finding* const error = first_error(outcome.results))
    return fmt::format("{} {}:{}", isa::name_of(error->rule), error->location.file, error->location.line);
  return outcome.mismatch ? "mismatch" : outcome.message.substr(0, outcome.message.find_first_of("0123456789"));
}

TimeLimit Runner::host_limit() const {
  if (host_has_hung_) return kHostLimitAfterAHang;
  return timeout_seconds_ > 0 ? TimeLimit{0, timeout_seconds_} : host_limit_;
}

double Runner::kernel_seconds(const TestCase& test_case, const op::Call& call) const {
  if (timeout_seconds_ > 0) return timeout_seconds_;
  const auto elements = static_cast<double>(elements_of(call.inputs) + elements_of(call.outputs));
  return kLeastKernelSeconds +
         kSlowdown * std::max(kKernelSecondsPerElement * elements, kKernelSecondsPerProduct * test_case.work);
}

double Runner::reference_seconds() const {
  return timeout_seconds_ > 0 ? std::max(timeout_seconds_, kLeastKernelSeconds) : kLeastReferenceSeconds;
}

// Real inference would refuse such unrelated shapes, or make something else of them.
bool Runner::guesses_outputs() {
  if (guesses_outputs_) return *guesses_outputs_;
  if (!op_.infers_shapes()) return *(guesses_outputs_ = true);
  HostCall call(op_.blank_call(0));
  std::vector<op::Shape> shapes;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const auto size = static_cast<int64_t>(i);
    call.inputs[i][0].shape = shapes.emplace_back(op::Shape{3 + size, 7 + size, 11 + size});
    if (op_.prototype().inputs[i].value_depend) call.allocate(call.inputs[i][0]);
  }
  const Plan plan = infer_call(op_, call, kHostLimitAfterAHang);
  guesses_outputs_ = plan.ok() && std::ranges::all_of(plan.call.outputs, [&](const std::vector<op::Tensor>& tensors) {
                       return std::ranges::count(shapes, tensors[0].shape) > 0;
                     });
  return *guesses_outputs_;
}

Plan Runner::plan_alone(const TestCase& test_case) {
  const op::Prototype& prototype = op_.prototype();
  try {
    op_.combination_of(test_case.call);
  } catch (const Error& unregistered) {
    Plan refused;
    refused.refusal = unregistered.what();
    return refused;
  }
  Plan plan = plan_call(op_, with_inputs(prototype, test_case, false), test_case.given_outputs, host_limit(),
                        [&] { return with_inputs(prototype, test_case); });
  host_has_hung_ |= plan.failure && plan.failure->rule == isa::Rule::timeout;
  return plan;
}

std::vector<Surveyed> Runner::survey(size_t count, const std::function<TestCase(size_t)>& make) {
  if (host_has_hung_) return std::vector<Surveyed>(count);
  const auto call = [&](size_t i) {
    const TestCase test_case = make(i);
    return std::pair(with_inputs(op_.prototype(), test_case, false), test_case.given_outputs);
  };
  return survey_calls(op_, count, call, host_limit());
}

Expected Runner::expected_for(const TestCase& test_case) {
  return references_.evaluate(test_case.reference, op_.prototype(), with_inputs(op_.prototype(), test_case),
                              reference_seconds(), most_elements(test_case));
}

Prepared Runner::with_expected(const TestCase& test_case, Plan plan) {
  Prepared prepared;
  prepared.call = with_inputs(op_.prototype(), test_case);
  prepared.call.outputs = plan.call.outputs;
  prepared.plan = std::move(plan);
  if (test_case.reference.text.empty()) return prepared;
  prepared.expected = references_.evaluate(test_case.reference, op_.prototype(), prepared.call, reference_seconds(),
                                           most_elements(test_case));
  if (prepared.expected.error.empty())
    prepared.disagreement = disagreement(op_.prototype(), prepared.call, prepared.expected, false);
  return prepared;
}

Prepared Runner::prepare(const TestCase& test_case) {
  Plan plan = plan_alone(test_case);
  const auto may_reshape = [&] {
    return !test_case.reference.text.empty() && std::ranges::count(test_case.given_outputs, false) > 0 &&
           !plan.call.outputs.empty() && guesses_outputs();
  };
  if (!plan.refusal.empty() && !may_reshape()) return {std::move(plan), {}, {}, {}};
  Prepared prepared = with_expected(test_case, plan);
  if (prepared.disagreement.empty() || !may_reshape()) return prepared;

  // As the caller of an aclnn function does, give the outputs the shapes that they should have.
  any_expected(prepared.expected, [&](size_t i, size_t j) {
    if (!test_case.given_outputs[i]) prepared.call.outputs[i][j].shape = prepared.expected.call.outputs[i][j].shape;
    return false;
  });
  prepared.reshaped = disagreement(op_.prototype(), prepared.call, prepared.expected, false).empty();
  if (!prepared.reshaped) return prepared;
  TestCase reshaped = test_case;
  reshaped.call.outputs = prepared.call.outputs;
  reshaped.given_outputs.assign(reshaped.given_outputs.size(), true);
  prepared.plan = plan_alone(reshaped);
  return prepared;
}

// Only an output that misses the tolerance pays for the second look.
std::optional<Mismatch> Runner::mismatch_of(const TestCase& test_case, const Prepared& prepared,
                                            const op::Tensor& actual, size_t parameter, size_t index) {
  const op::Tensor& wanted = prepared.expected.call.outputs[parameter][index];
  Leeway leeway;
  leeway.saturates = saturates(op_.soc(), prepared.call);
  leeway.far_from_one = test_case.has_values(is_far_from_one);
  leeway.rounding_at_one =
      leeway.far_from_one && !(prepared.expected.precise_near_zero && test_case.has_values(is_near_zero));
  if (!compare(actual, wanted, test_case.tolerance, leeway)) return std::nullopt;

  const uint64_t count = Scalars(wanted).count();
  if (count < kTellingElements && Scalars(wanted).is_float()) {
    Magnitudes magnitudes;
    magnitudes.add(wanted);
    TestCase other = test_case;
    other.call.outputs = prepared.call.outputs;
    for (uint64_t draws = 0; draws < std::min(kMostDraws, kTellingElements / count); ++draws) {
      ++other.seed;
      const Expected drawn = expected_for(other);
      if (drawn.error.empty() && drawn.call.outputs[parameter][index].data != nullptr)
        magnitudes.add(drawn.call.outputs[parameter][index]);
    }
    leeway.size = magnitudes.size();
  }
  const Expected rows = references_.leeway(test_case.reference, op_.prototype(), prepared.call, demands_of(test_case),
                                           reference_seconds());
  if (const op::Tensor& both = rows.call.outputs[parameter][index];
      rows.error.empty() && both.data != nullptr && both.shape == op::Shape{2, static_cast<int64_t>(count)}) {
    leeway.exact = static_cast<const double*>(both.data);
    leeway.spread = leeway.exact + count;
  }
  return compare(actual, wanted, test_case.tolerance, leeway);
}

void Runner::judge(const TestCase& test_case, const Prepared& prepared, CaseOutcome& outcome) {
  const op::Prototype& prototype = op_.prototype();
  const Expected& expected = prepared.expected;
  if (expected.too_large || is_too_large(test_case, outcome.plan.call))
    return conclude(outcome, Verdict::too_large, "an output would be too large");
  if (!expected.error.empty())
    return conclude(outcome, Verdict::no_reference, "the reference raised " + expected.error);
  if (outcome.plan.failure) return outcome.results.findings.push_back(*outcome.plan.failure);
  if (prepared.reshaped) {
    outcome.reshaped = prepared.disagreement;
  } else if (!prepared.disagreement.empty()) {
    return conclude(outcome, Verdict::wrong_reference, prepared.disagreement);
  }
  // The framework skips such a call, and a case that runs nothing must not count as passed.
  if (outcome.plan.tiling.blocks == 0 && elements_of(prepared.call.inputs) > 0)
    return conclude(outcome, Verdict::refused, "the outputs are empty, so the kernel would not run");
  if (expected.overflows && test_case.is_unusual())
    return conclude(outcome, Verdict::ill_posed, "its own arithmetic overflows on these values");

  op_.build({op_.variant_of(outcome.plan.call, outcome.plan.tiling.key)});
  Execution execution =
      runs_here ? execute_here(op_, prepared.call, outcome.plan.tiling)
                : execute(op_, prepared.call, outcome.plan.tiling, kernel_seconds(test_case, prepared.call), variables);
  outcome.results = std::move(execution.results);
  outcome.output += execution.output;
  if (!execution.completed) {
    if (first_error(outcome.results) == nullptr) outcome.message = "the kernel did not run to its end";
    return;
  }
  outcome.message = disagreement(prototype, execution.call, expected, true);
  if (!outcome.message.empty()) return;
  outcome.matched = !any_expected(expected, [&](size_t i, size_t j) {
    outcome.mismatch = mismatch_of(test_case, prepared, execution.call.outputs[i][j], i, j);
    if (!outcome.mismatch) return false;
    const Mismatch& wrong = *outcome.mismatch;
    outcome.wrong_byte = {i, j, wrong.first_byte};
    outcome.message = fmt::format("{}[{}] is {}, and should be {}{}; {} of {} elements {} wrong",
                                  op::tensor_name(prototype.outputs[i], j), wrong.index, wrong.actual, wrong.expected,
                                  wrong.allowed > 0 ? fmt::format(" within {:.2g}", wrong.allowed) : "", wrong.wrong,
                                  wrong.total, wrong.wrong == 1 ? "is" : "are");
    return true;
  });
}

CaseOutcome Runner::run(const TestCase& test_case, const Plan& plan) {
  return run(test_case, plan.refusal.empty() ? with_expected(test_case, plan) : Prepared{plan, {}, {}, {}});
}

CaseOutcome Runner::run(const TestCase& test_case, const Prepared& prepared) {
  const auto start = std::chrono::steady_clock::now();
  const Plan& plan = prepared.plan;
  CaseOutcome outcome;
  outcome.plan = plan;
  outcome.output = plan.output;
  if (!plan.refusal.empty()) {
    conclude(outcome, test_case.must_be_refused ? Verdict::pass : Verdict::refused, plan.refusal);
  } else if (test_case.must_be_refused && !plan.failure) {
    conclude(outcome, Verdict::fail, "the case is marked to be refused, and the operator accepts it");
  } else {
    judge(test_case, prepared, outcome);
  }
  if (outcome.verdict == Verdict::not_run) {
    const findings::Finding* const error = first_error(outcome.results);
    if (error != nullptr && outcome.message.empty()) {
      outcome.message = fmt::format("{} [{}]", error->message, isa::name_of(error->rule));
    }
    outcome.verdict = outcome.message.empty() ? Verdict::pass : Verdict::fail;
  }
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

void Runner::trace(const TestCase& test_case, CaseOutcome& outcome) {
  if (!outcome.mismatch) return;
  HostCall call = with_inputs(op_.prototype(), test_case);
  call.outputs = outcome.plan.call.outputs;
  Execution again = execute(op_, call, outcome.plan.tiling, kernel_seconds(test_case, call), {}, outcome.wrong_byte);
  outcome.writers = std::move(again.writers);
  outcome.origin = std::move(again.origin);
}

void Runner::save(const TestCase& test_case, const Plan& plan, const fs::path& folder) {
  const auto write = [&](const std::vector<op::Parameter>& parameters, const auto& side, const char* ending) {
    for (size_t i = 0; i < side.size(); ++i) {
      for (size_t j = 0; j < side[i].size(); ++j) {
        const fs::path name = fs::path(op::tensor_name(parameters[i], j) + ending).filename();
        if (side[i][j].data != nullptr) write_npy(folder / name, side[i][j]);
      }
    }
  };
  fs::create_directories(folder);
  const Prepared prepared = with_expected(test_case, plan);
  write(op_.prototype().inputs, prepared.call.inputs, ".npy");
  write(op_.prototype().outputs, prepared.expected.call.outputs, ".expected.npy");
  if (!plan.ok()) return;
  const Execution again = execute(op_, prepared.call, plan.tiling, kernel_seconds(test_case, prepared.call));
  if (again.completed) write(op_.prototype().outputs, again.call.outputs, ".actual.npy");
}

}  // namespace ascsim::test
