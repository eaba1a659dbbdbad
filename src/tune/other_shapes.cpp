#include "tune/other_shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "operator/test/summary.h"
#include "operator/test/sweep.h"

namespace ascsim::tune {
namespace {

// Empty without one.
std::string first_error_in(const report::Results& results) {
  const auto error = std::ranges::find(results.findings, report::Severity::error, &report::Finding::severity);
  return error == results.findings.end() ? "" : rejected_for(*error).reason;
}

// What to try for the operator, in turn, until a test can be run at all.
std::vector<op::CaseOptions> sweeps_for(bool is_tuned, op::CaseOptions given) {
  if (!is_tuned) return {op::CaseOptions()};
  given.shapes.clear();
  op::CaseOptions every_dtype = given;
  every_dtype.dtypes.clear();
  return {every_dtype, given};
}

}  // namespace

OtherShapes::OtherShapes(const op::Project& baseline, const op::Operator& tuned, const ProjectOptions& options,
                         const std::function<void()>& between_cases)
    : tuned_(tuned), timeout_seconds_(options.timeout_seconds) {
  op::ReferenceServer references;
  for (const auto& op : baseline.operators()) {
    op::TestOptions test;
    test.op = op->prototype().name;
    test.timeout_seconds = timeout_seconds_;
    test.brief = true;
    const bool is_tuned = op.get() == &tuned;
    std::optional<op::TestReport> report;
    std::string problem;
    for (const op::CaseOptions& cases : sweeps_for(is_tuned, options.cases)) {
      test.cases = cases;
      try {
        report = op::test_project(baseline, references, test, [&](const auto&...) { between_cases(); });
        break;
      } catch (const op::Error& error) {
        problem = error.what();
      }
    }
    if (!report && is_tuned) {
      throw op::Error(
          fmt::format("the winner cannot be tried on other shapes (--no-sweep leaves that out): {}", problem));
    }
    if (!report) continue;
    for (op::CaseResult& result : report->cases) {
      if (result.outcome.verdict != op::Verdict::pass || !result.outcome.plan.ok()) continue;
      cases_.push_back({op.get(), std::move(result.test_case), std::move(result.outcome.plan),
                        patience(timeout_seconds_, result.outcome.seconds)});
    }
  }
  std::ranges::stable_sort(cases_, {}, [](const Case& one) { return op::elements_of(one.test_case.call); });
}

Trial OtherShapes::run(const op::Project& project, const Changes& changes, const std::vector<size_t>& cases) const {
  op::ReferenceServer references;
  for (const size_t index : cases) {
    const Case& one = cases_.at(index);
    const std::string& name = one.baseline->prototype().name;
    const bool is_tuned = one.baseline == &tuned_;
    const std::string fault = fault_in(one, project.find(name), is_tuned ? changes : Changes(), references);
    if (fault.empty()) continue;
    return {.rejection = kOtherShapes,
            .reason = fmt::format("at {}{}: {}", is_tuned ? "" : name + ' ',
                                  op::case_label(*one.baseline, one.test_case), fault),
            .broken_case = index};
  }
  return {};
}

std::string OtherShapes::fault_in(const Case& one, op::Operator& op, const Changes& changes,
                                  op::ReferenceServer& references) const {
  op::Runner runner(op, references, timeout_seconds_);
  op::Plan plan = runner.plan(one.test_case);
  if (!plan.ok()) return rejected_for(plan).reason;
  if (plan.tiling.blocks != 0) apply(changes, op, plan.call, plan.tiling);
  if (one.test_case.reference.text.empty()) return difference_from_baseline(one, op, plan);
  const op::Outcome outcome = runner.run(one.test_case, plan);
  if (outcome.verdict == op::Verdict::pass) return "";
  const std::string error = first_error_in(outcome.results);
  return error.empty() ? outcome.message : error;
}

std::string OtherShapes::difference_from_baseline(const Case& one, op::Operator& op, const op::Plan& plan) const {
  op::HostCall call = op::with_inputs(op.prototype(), one.test_case);
  const auto execute = [&](op::Operator& which, const op::Plan& its_plan) {
    which.build({which.variant_of(its_plan.call, its_plan.tiling.key)});
    call.outputs = its_plan.call.outputs;
    return op::execute(which, call, its_plan.tiling, one.seconds);
  };
  const op::Execution actual = execute(op, plan);
  if (std::string error = first_error_in(actual.results); !error.empty()) return error;
  if (!actual.completed) return "the kernel did not run to its end";
  const op::Execution expected = execute(*one.baseline, one.plan);
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const Trial trial = compared(actual.call.outputs[i][j], expected.call.outputs[i][j], one.test_case.tolerance,
                                   op::tensor_name(op.prototype().outputs[i], j));
      if (!trial.counts()) return trial.reason;
    }
  }
  return "";
}

void apply(const Changes& changes, const op::Operator& op, const op::Call& call, op::Tiling& tiling) {
  if (changes.blocks != 0) tiling.blocks = changes.blocks;
  for (const auto& [name, value] : changes.fields) op.set_field(call, tiling, name, value);
}

Trial rejected_for(const op::Plan& plan) {
  if (plan.failure) return rejected_for(*plan.failure);
  return {"refused", fmt::to_string(fmt::join(driver::split(plan.refusal, '\n'), ": "))};
}

Trial compared(const op::Tensor& actual, const op::Tensor& expected, const op::Tolerance& tolerance,
               std::string_view name) {
  if (actual.bytes() != expected.bytes()) {
    return {"wrong-result", fmt::format("{} has the shape [{}], and should have [{}]", name, op::to_text(actual.shape),
                                        op::to_text(expected.shape))};
  }
  const auto mismatch = op::compare(actual, expected, tolerance);
  return mismatch ? rejected_for(*mismatch, name) : Trial();
}

}  // namespace ascsim::tune
