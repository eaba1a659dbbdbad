#include "tools/test/value_cases.h"

#include <algorithm>
#include <cmath>

#include "tools/test/sweep.h"

namespace ascsim::test {
namespace {

// Of one combination's value cases together. A shape too large for that still gets the first few kinds.
constexpr double kMostElementsInAll = 8e6;
constexpr size_t kLeastKinds = 3, kMostValueCases = 160;
constexpr double kHandyElements = 4000, kMostForLongRows = 100'000;
constexpr size_t kMostInputsAlone = 4;

double weight_of(const Tried& tried) {
  const double elements =
      static_cast<double>(elements_of(tried.test_case.call) + elements_of(tried.outcome.plan.call.outputs));
  return std::max(elements, tried.test_case.work / 16);
}

// Less is better: some thousands of elements, in several rows that are no whole blocks.
double unhandiness(const Tried& tried, const SweepScope& scope) {
  const Sizes& sizes = tried.member.point.sizes;
  double score = std::abs(std::log(std::max<double>(elements_of(tried.test_case.call), 1) / kHandyElements));
  for (const auto& [symbol, size] : sizes) score += size < 8 ? 3 : size % 8 == 0 ? 0.5 : 0;
  return score + (scope.families[tried.member.family].role == Family::Role::main ? 0 : 3) - (sizes.size() > 1 ? 2 : 0);
}

int64_t longest_row(const Tried& tried) {
  int64_t longest = 0;
  for (const auto& tensors : tried.test_case.call.inputs) {
    if (!tensors.empty() && tensors[0].shape.size() > 1) longest = std::max(longest, tensors[0].shape.back());
  }
  return longest;
}

// The handiest of each path through the kernel, which a key or an option chooses; and rows of several tiles.
std::vector<const Tried*> choose_shapes(const SweepScope& scope, size_t combination, std::span<const Tried> tried) {
  std::vector<const Tried*> passed;
  for (const Tried& one : tried) {
    if (one.member.point.combination == combination && one.outcome.verdict == Verdict::pass) passed.push_back(&one);
  }
  std::ranges::stable_sort(passed, {}, [&](const Tried* one) { return unhandiness(*one, scope); });
  std::vector<const Tried*> chosen;
  std::set<std::pair<uint64_t, size_t>> paths;
  const Tried* long_rows = nullptr;
  for (const Tried* one : passed) {
    const Family::Role role = scope.families[one->member.family].role;
    if (paths.emplace(one->outcome.plan.tiling.key, role == Family::Role::option ? one->member.family : 0).second) {
      chosen.push_back(one);
    } else if (role == Family::Role::main && elements_of(one->test_case.call) <= kMostForLongRows &&
               longest_row(*one) > (long_rows == nullptr ? 4096 : longest_row(*long_rows))) {
      long_rows = one;
    }
  }
  if (long_rows != nullptr) chosen.insert(chosen.begin() + 1, long_rows);
  return chosen;
}

}  // namespace

ValueCases value_cases(const Request& request, const SweepScope& scope, size_t combination,
                       std::span<const Tried> tried) {
  ValueCases cases;
  const std::vector<const Tried*> shapes = choose_shapes(scope, combination, tried);
  std::set<std::pair<const Tried*, std::string>> seen;
  double elements = 0;
  // False if there is no room for it.
  const auto add = [&](const Tried& shape, Kinds kinds) {
    Member member = shape.member;
    member.point.kinds = std::move(kinds);
    const std::string remark = request.make(member.point).remark;
    seen.emplace(&shape, shape.test_case.remark);
    if (!seen.emplace(&shape, remark).second) return true;
    const bool full = cases.members.size() >= kMostValueCases || elements + weight_of(shape) > kMostElementsInAll;
    if (full && cases.members.size() >= kLeastKinds) return false;
    elements += weight_of(shape);
    cases.members.push_back(std::move(member));
    return true;
  };
  std::vector<ValueKind> kinds;
  for (size_t i = 0; i < kValueKindNames.size() && !shapes.empty(); ++i) {
    const auto kind = static_cast<ValueKind>(i);
    if (request.allows(kind, shapes[0]->test_case.call)) kinds.push_back(kind);
  }
  for (const Tried* shape : shapes) {
    const op::Call& call = shape->test_case.call;
    for (const ValueKind kind : kinds) {
      if (!add(*shape, for_leading_inputs(call, kind)) && shape == shapes[0]) cases.left_out.insert(kind);
    }
    for (size_t input = 0; shape == shapes[0] && input < std::min(call.inputs.size(), kMostInputsAlone); ++input) {
      for (const ValueKind kind : kinds) add(*shape, {{input, kind}});
    }
  }
  return cases;
}

}  // namespace ascsim::test
