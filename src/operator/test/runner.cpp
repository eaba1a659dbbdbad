#include "operator/test/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

namespace ascsim::op {
namespace {

// Once a host function has hung, the next hang need not be waited for as long.
constexpr TimeLimit kHostLimitAfterAHang = {0.2, 2};
constexpr double kLeastKernelSeconds = 10, kKernelSecondsPerElement = 1e-5;
constexpr double kLeastReferenceSeconds = 120;

// Axes of length 1 aside, so that `keepdims` does not matter.
bool same_shape(Shape a, Shape b) {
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

const report::Finding* first_error(const report::Results& results) {
  const auto error = std::ranges::find(results.findings, report::Severity::error, &report::Finding::severity);
  return error == results.findings.end() ? nullptr : &*error;
}

void conclude(Outcome& outcome, Verdict verdict, std::string message) {
  outcome.verdict = verdict;
  outcome.message = std::move(message);
}

}  // namespace

HostCall with_inputs(const Prototype& prototype, const TestCase& test_case, bool all) {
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

double Runner::seconds_for(const Call& call) const {
  if (timeout_seconds_ > 0) return timeout_seconds_;
  const auto elements = static_cast<double>(elements_of(call.inputs) + elements_of(call.outputs));
  return kLeastKernelSeconds + kKernelSecondsPerElement * elements;
}

Expected Runner::expected_for(const TestCase& test_case, const Call& call) {
  if (test_case.reference.text.empty()) return {};
  const double seconds =
      timeout_seconds_ > 0 ? std::max(timeout_seconds_, kLeastKernelSeconds) : kLeastReferenceSeconds;
  return references_.evaluate(test_case.reference, op_.prototype(), call, seconds);
}

Plan Runner::plan(const TestCase& test_case) {
  try {
    op_.combination_of(test_case.call);
  } catch (const Error& unregistered) {
    Plan refused;
    refused.refusal = unregistered.what();
    return refused;
  }
  // An operator that does not infer its outputs' shapes takes the reference's.
  const bool ask_reference = !op_.infers_shapes() && !test_case.reference.text.empty() &&
                             std::ranges::count(test_case.given_outputs, false) > 0;
  HostCall call = with_inputs(op_.prototype(), test_case, ask_reference);
  std::vector<bool> given = test_case.given_outputs;
  if (const Expected expected = ask_reference ? expected_for(test_case, call) : Expected{}; expected.error.empty()) {
    any_expected(expected, [&](size_t i, size_t j) {
      if (!test_case.given_outputs[i]) call.outputs[i][j].shape = expected.call.outputs[i][j].shape;
      given[i] = true;
      return false;
    });
  }
  TimeLimit limit = host_has_hung_ ? kHostLimitAfterAHang : host_limit_;
  if (timeout_seconds_ > 0 && !host_has_hung_) limit = {0, timeout_seconds_};
  Plan plan = plan_call(op_, call, given, limit);
  host_has_hung_ |= plan.failure && plan.failure->rule == isa::Rule::timeout;
  // The framework skips such a call, and a case that runs nothing must not count as passed.
  if (plan.ok() && test_case.reference.text.empty() && elements_of(plan.call.outputs) == 0 &&
      elements_of(call.inputs) > 0) {
    plan.refusal = "the outputs are empty, so the kernel would not run";
  }
  return plan;
}

void Runner::build(std::span<const Plan> plans) {
  std::set<Variant> variants;
  for (const Plan& plan : plans) {
    if (plan.ok()) variants.insert(op_.variant_of(plan.call, plan.tiling.key));
  }
  op_.build(std::vector(variants.begin(), variants.end()));
}

void Runner::judge(const TestCase& test_case, Outcome& outcome) {
  const Prototype& prototype = op_.prototype();
  HostCall call = with_inputs(prototype, test_case);
  call.outputs = outcome.plan.call.outputs;
  const Expected expected = expected_for(test_case, call);
  if (!expected.error.empty())
    return conclude(outcome, Verdict::no_reference, "the reference raised " + expected.error);
  if (outcome.plan.failure) return outcome.results.findings.push_back(*outcome.plan.failure);

  const auto shape_differs = [&](const Call& actual, size_t i, size_t j) {
    const Shape &ours = actual.outputs[i][j].shape, &theirs = expected.call.outputs[i][j].shape;
    if (same_shape(ours, theirs)) return false;
    outcome.message = fmt::format("the reference gives {} the shape [{}], and the operator gives it [{}]",
                                  tensor_name(prototype.outputs[i], j), to_text(theirs), to_text(ours));
    return true;
  };
  if (any_expected(expected, [&](size_t i, size_t j) {
        return !prototype.outputs[i].shape_from_kernel && shape_differs(call, i, j);
      })) {
    outcome.verdict = Verdict::wrong_reference;
    return;
  }

  build({&outcome.plan, 1});
  Execution execution = execute(op_, call, outcome.plan.tiling, seconds_for(call));
  outcome.results = std::move(execution.results);
  outcome.output += execution.output;
  if (!execution.completed) {
    if (first_error(outcome.results) == nullptr) outcome.message = "the kernel did not run to its end";
    return;
  }
  outcome.matched = !any_expected(expected, [&](size_t i, size_t j) {
    if (shape_differs(execution.call, i, j)) return true;
    outcome.mismatch = compare(execution.call.outputs[i][j], expected.call.outputs[i][j], test_case.tolerance);
    if (!outcome.mismatch) return false;
    const Mismatch& wrong = *outcome.mismatch;
    outcome.wrong_byte = {i, j, wrong.first_byte};
    outcome.message = fmt::format("{}[{}] is {}, and should be {}{}; {} of {} elements {} wrong",
                                  tensor_name(prototype.outputs[i], j), wrong.index, wrong.actual, wrong.expected,
                                  wrong.allowed > 0 ? fmt::format(" within {:.2g}", wrong.allowed) : "", wrong.wrong,
                                  wrong.total, wrong.wrong == 1 ? "is" : "are");
    return true;
  });
}

Outcome Runner::run(const TestCase& test_case, const Plan& plan) {
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome;
  outcome.plan = plan;
  outcome.output = plan.output;
  if (!plan.refusal.empty()) {
    conclude(outcome, test_case.must_be_refused ? Verdict::pass : Verdict::refused, plan.refusal);
  } else if (test_case.must_be_refused && !plan.failure) {
    conclude(outcome, Verdict::fail, "the case is marked to be refused, and the operator accepts it");
  } else {
    judge(test_case, outcome);
  }
  if (outcome.verdict == Verdict::not_run) {
    const report::Finding* const error = first_error(outcome.results);
    if (error != nullptr && outcome.message.empty()) {
      outcome.message = fmt::format("{} [{}]", error->message, isa::name_of(error->rule));
    }
    outcome.verdict = outcome.message.empty() ? Verdict::pass : Verdict::fail;
  }
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

void Runner::trace(const TestCase& test_case, Outcome& outcome) {
  if (!outcome.mismatch) return;
  HostCall call = with_inputs(op_.prototype(), test_case);
  call.outputs = outcome.plan.call.outputs;
  outcome.writers = execute(op_, call, outcome.plan.tiling, seconds_for(call), outcome.wrong_byte).writers;
}

}  // namespace ascsim::op
