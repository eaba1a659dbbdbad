#include "tools/tune/other_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "project/json_values.h"
#include "tools/test/summary.h"
#include "tools/test/sweep.h"

namespace ascsim::tune {
namespace {

// One size at a time, wherever it occurs, is halved again and again, and each half is also tripled. An operator that
// takes only multiples of some length so gets odd and small ones, which the sweep's sizes may all miss.
std::vector<test::CasePattern> fractions_of(const test::CasePattern& pattern) {
  std::set<int64_t> sizes;
  for (const auto& [tensor, axes] : pattern.shapes) {
    for (const test::Dimension& axis : axes) sizes.insert(axis.factor);
  }
  std::vector<test::CasePattern> fractions;
  const auto add = [&](int64_t size, int64_t other) {
    for (auto& [tensor, axes] : fractions.emplace_back(pattern).shapes) {
      for (test::Dimension& axis : axes) axis.factor = axis.factor == size ? other : axis.factor;
    }
  };
  for (const int64_t size : sizes) {
    for (int64_t part = size; part > 0 && part % 2 == 0;) {
      add(size, part /= 2);
      if (3 * part < size) add(size, 3 * part);
    }
  }
  return fractions;
}

}  // namespace

OtherShapes::OtherShapes(const op::Project& baseline, const op::Operator& tuned, const ProjectOptions& options,
                         const std::function<void()>& between_cases)
    : tuned_(tuned), timeout_seconds_(options.timeout_seconds) {
  test::ReferenceServer references;
  // Returns why no test can be run with these options, or nothing.
  const auto sweep = [&](op::Operator& op, const test::CaseOptions& cases) -> std::string {
    test::TestOptions test;
    test.cases = cases;
    test.op = op.prototype().name;
    test.timeout_seconds = timeout_seconds_;
    test.brief = test.around = true;
    try {
      const auto progress = [&](const auto&...) { between_cases(); };
      for (const test::CaseResult& result : test::test_project(baseline, references, test, progress).cases) {
        keep_if_passed(op, result.test_case, result.outcome);
      }
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  for (const auto& op : baseline.operators()) {
    if (op.get() != &tuned) {
      sweep(*op, {});
      continue;
    }
    // The reference or a kernel may work for the given dtypes alone.
    test::CaseOptions cases = options.cases;
    cases.dtypes.clear();
    std::string problem = sweep(*op, cases);
    if (!problem.empty()) problem = sweep(*op, cases = options.cases);
    if (!problem.empty()) {
      throw Error(fmt::format("the winner cannot be tried on other shapes (--no-sweep leaves that out): {}", problem));
    }
    try_fractions(*op, cases, references, between_cases);
    // Other ranks, and broadcasting.
    cases.shapes.clear();
    sweep(*op, cases);
  }
  std::ranges::stable_sort(cases_, {}, [](const Case& one) { return test::elements_of(one.test_case.call); });
}

void OtherShapes::try_fractions(op::Operator& op, test::CaseOptions cases, test::ReferenceServer& references,
                                const std::function<void()>& between_cases) {
  test::Runner runner(op, references, timeout_seconds_);
  for (const std::vector<std::string>& shapes : test::shape_groups(std::exchange(cases.shapes, {}))) {
    cases.shapes = shapes;
    const test::Request request(op, cases);
    for (const test::CasePattern& pattern : fractions_of(request.pattern().value_or(test::CasePattern()))) {
      for (const size_t combination : request.combinations()) {
        between_cases();
        try {
          const test::TestCase test_case = request.make({pattern, {}, combination});
          const test::CaseOutcome outcome = runner.run(test_case);
          if (std::ranges::count(outcome.results.findings, isa::Rule::timeout, &findings::Finding::rule) != 0) return;
          keep_if_passed(op, test_case, outcome);
        } catch (const Error&) {
          continue;  // The given values or the reference do not fit that shape.
        }
      }
    }
  }
}

void OtherShapes::keep_if_passed(op::Operator& op, const test::TestCase& test_case, const test::CaseOutcome& outcome) {
  if (outcome.verdict != test::Verdict::pass || !outcome.plan.ok()) return;
  cases_.push_back({&op, test_case, outcome.plan, patience(timeout_seconds_, outcome.seconds)});
}

Trial OtherShapes::run(const op::Project& project, const Changes& changes, const std::vector<size_t>& cases) const {
  test::ReferenceServer references;
  for (const size_t index : cases) {
    const Case& one = cases_.at(index);
    const std::string& name = one.baseline->prototype().name;
    const bool is_tuned = one.baseline == &tuned_;
    const std::string fault = fault_in(one, project.find(name), is_tuned ? changes : Changes(), references);
    if (fault.empty()) continue;
    return {.rejection = kOtherShapes,
            .reason = fmt::format("at {}{}: {}", is_tuned ? "" : name + ' ',
                                  test::case_label(*one.baseline, one.test_case), fault),
            .broken_case = index};
  }
  return {};
}

std::string OtherShapes::fault_in(const Case& one, op::Operator& op, const Changes& changes,
                                  test::ReferenceServer& references) const {
  test::Runner runner(op, references, timeout_seconds_);
  test::Plan plan = runner.plan(one.test_case);
  if (!plan.ok()) return rejected_for(plan).reason;
  if (plan.tiling.blocks != 0) apply(changes, op, plan.call, plan.tiling);
  if (one.test_case.reference.text.empty()) return difference_from_baseline(one, op, plan);
  const test::CaseOutcome outcome = runner.run(one.test_case, plan);
  if (outcome.verdict == test::Verdict::pass) return "";
  const findings::Finding* const error = test::first_error(outcome.results);
  return error == nullptr ? outcome.message : rejected_for(*error).reason;
}

std::string OtherShapes::difference_from_baseline(const Case& one, op::Operator& op, const test::Plan& plan) const {
  test::HostCall call = test::with_inputs(op.prototype(), one.test_case);
  const auto execute = [&](op::Operator& which, const test::Plan& its_plan) {
    which.build({which.variant_of(its_plan.call, its_plan.tiling.key)});
    call.outputs = its_plan.call.outputs;
    return test::execute(which, call, its_plan.tiling, one.seconds);
  };
  const test::Execution actual = execute(op, plan);
  if (const findings::Finding* const error = test::first_error(actual.results)) return rejected_for(*error).reason;
  if (!actual.completed) return "the kernel did not run to its end";
  const test::Execution expected = execute(*one.baseline, one.plan);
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

Trial rejected_for(const test::Plan& plan) {
  if (plan.failure) return rejected_for(*plan.failure);
  return {"refused", fmt::to_string(fmt::join(split(plan.refusal, '\n'), ": "))};
}

Trial compared(const op::Tensor& actual, const op::Tensor& expected, const test::Tolerance& tolerance,
               std::string_view name) {
  if (actual.bytes() != expected.bytes()) {
    return {"wrong-result", fmt::format("{} has the shape [{}], and should have [{}]", name, op::to_text(actual.shape),
                                        op::to_text(expected.shape))};
  }
  const auto mismatch = test::compare(actual, expected, tolerance);
  return mismatch ? rejected_for(*mismatch, name) : Trial();
}

}  // namespace ascsim::tune
