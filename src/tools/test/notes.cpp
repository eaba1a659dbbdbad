#include "tools/test/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tools/test/doubts.h"

namespace ascsim::test {
namespace {

using Notes = std::vector<std::string>;

void note_guesses(const Request& request, const Family& family, const TestCase& example, Notes& notes) {
  const bool plain = family.alike && family.sizes.size() == 1 && family.pattern.absent.empty();
  if (!request.pattern() && !plain)
    notes.push_back(fmt::format("{} seems to take {}", request.op().prototype().name, family.pattern.text()));
  const std::vector<std::string> unknowns = request.unknowns(), arguments = request.arguments_for(example);
  std::vector<std::string> guessed;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const std::string name = arguments[i + 1].substr(0, arguments[i + 1].find('='));
    if ((arguments[i] == "--attr" || arguments[i] == "--value") && std::ranges::count(unknowns, name) > 0)
      guessed.push_back(arguments[i] + ' ' + arguments[i + 1]);
  }
  if (!guessed.empty())
    notes.push_back(fmt::format("with no default to go by, the cases take {}", fmt::join(guessed, " ")));
}

// A lost tail shows as a common factor of the lengths that pass.
void note_lengths(const Request& request, const SweepScope& scope, std::span<const Tried> tried, Notes& notes) {
  std::map<size_t, std::pair<int64_t, std::set<int64_t>>> passing;  // By combination: the factor, and the lengths.
  for (const auto& [member, test_case, outcome] : tried) {
    if (outcome.verdict != Verdict::pass || !scope.families[member.family].alike) continue;
    int64_t length = 1;
    for (const auto& [symbol, size] : member.point.sizes) length *= size;
    auto& [factor, lengths] = passing[member.point.combination];
    factor = std::gcd(factor, length);
    lengths.insert(length);
  }
  for (const auto& [combination, common] : passing) {
    if (common.first == 1 || common.second.size() < 3) continue;
    notes.push_back(
        fmt::format("every {} case that passes has a multiple of {} elements: look at how the tail is handled",
                    dtype_label(request.op().prototype(), request.op().blank_call(combination)), common.first));
  }
}

void note_values(const SweepScope& scope, const std::vector<const Tried*>& failed, Notes& notes) {
  std::set<std::string_view> kinds;
  for (const Tried* one : failed) {
    const Point& point = one->member.point;
    const auto usual = scope.usual.find(point.combination);
    if (point.kinds.empty() ||
        (usual != scope.usual.end() && usual->second == point.kinds && one->test_case.is_finite()))
      return;
    kinds.insert(name_of(point.kinds.begin()->second));
  }
  if (std::ranges::none_of(failed, [](const Tried* one) { return one->test_case.is_finite(); })) {
    notes.emplace_back("only cases with an infinite or NaN input fail; --finite leaves those out");
  } else {
    notes.push_back(fmt::format(
        "only these kinds of values fail: {}. If the operator never gets them, bound its domain with --range",
        fmt::join(kinds, ", ")));
  }
}

void note_roles(const SweepScope& scope, const std::vector<const Tried*>& failed, Notes& notes) {
  const auto all_are = [&](Family::Role role) {
    return std::ranges::all_of(failed,
                               [&](const Tried* one) { return scope.families[one->member.family].role == role; });
  };
  if (all_are(Family::Role::rank))
    notes.emplace_back(
        "only shapes of other ranks fail: if the operator does not take them, have its tiling refuse them. If the "
        "reference is for one rank, give --shape");
  if (all_are(Family::Role::broadcast))
    notes.emplace_back("only broadcast shapes fail: if the operator does not take them, have its tiling refuse them");
}

}  // namespace

Notes notes_on(const Request& request, const SweepScope& scope, std::span<const Tried> tried,
               const std::set<ValueKind>& left_out) {
  Notes notes;
  note_guesses(request, scope.families[0], tried[0].test_case, notes);
  notes.insert(notes.end(), scope.notes.begin(), scope.notes.end());
  const auto reshaped = std::ranges::find_if(tried, [](const Tried& one) { return !one.outcome.reshaped.empty(); });
  if (reshaped != tried.end()) {
    notes.push_back(
        fmt::format("the outputs take the reference's shapes, as a caller of {} gives them. Its shape inference "
                    "gives others, which matters in a graph",
                    "aclnn" + request.op().prototype().name));
  }
  std::vector<std::string_view> names;
  names.reserve(left_out.size());
  for (const ValueKind kind : left_out) names.emplace_back(name_of(kind));
  if (!names.empty())
    notes.push_back(
        fmt::format("these kinds of values were not tried, and need a smaller --shape: {}", fmt::join(names, ", ")));

  std::vector<const Tried*> failed;
  for (const Tried& one : tried) {
    if (one.outcome.verdict == Verdict::fail) failed.push_back(&one);
  }
  if (failed.empty()) return notes;
  if (has_constant_tiling(tried))
    notes.emplace_back(
        "the tiling is the same for every shape: if the operator is written for one, give it with --shape");
  note_lengths(request, scope, tried, notes);
  note_values(scope, failed, notes);
  note_roles(scope, failed, notes);
  return notes;
}

}  // namespace ascsim::test
