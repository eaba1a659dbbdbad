#include "tools/test/doubts.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/call/outputs.h"
#include "tools/test/sweep.h"

namespace ascsim::test {
namespace {

using isa::Rule;

// A tensor with room to spare has this many times its elements, and a little more, within a limit.
constexpr int64_t kRoom = 64, kLeastRoom = 4096, kMostRoom = 1 << 25;
constexpr int64_t kSmall = 512;  // Elements: no tiling splits so few.

bool breaks(const CaseOutcome& outcome, std::initializer_list<Rule> rules) {
  const findings::Finding* const error = first_error(outcome.results);
  return error != nullptr && std::ranges::count(rules, error->rule) > 0;
}

// No shape or value makes these right.
bool is_always_wrong(const CaseOutcome& outcome) {
  constexpr Rule kRules[] = {Rule::queue_misuse,     Rule::flag_misuse,    Rule::unreset_state,
                             Rule::unsupported_type, Rule::device_dialect, Rule::input_modified};
  return std::ranges::any_of(outcome.results.findings, [&](const findings::Finding& finding) {
    return finding.is_error() && std::ranges::count(kRules, finding.rule) > 0;
  });
}

bool has_equal_sizes(const Tried& tried) {
  const Sizes& sizes = tried.member.point.sizes;
  return std::ranges::all_of(sizes, [&](const auto& size) { return size.second == sizes.begin()->second; });
}

// With an axis of 1, many wrong readings of the shapes come to the same as the right one.
bool is_telling(const Tried& tried) {
  return elements_of(tried.test_case.call) >= 16 &&
         std::ranges::none_of(tried.member.point.sizes, [](const auto& size) { return size.second == 1; });
}

bool is_number(const op::AttributeValue& value) {
  return std::holds_alternative<int64_t>(value) || std::holds_alternative<std::vector<int64_t>>(value);
}

std::string listed(const std::vector<std::string>& words) { return fmt::to_string(fmt::join(words, " ")); }

}  // namespace

bool has_constant_tiling(std::span<const Tried> tried) {
  std::map<size_t, const Plan*> first;  // By combination.
  std::set<Sizes> sizes;
  for (const Tried& one : tried) {
    const Plan& plan = one.outcome.plan;
    if (one.member.family != 0 || !plan.ok() || plan.tiling.blocks == 0) continue;
    if (!same_tiling(plan, *first.try_emplace(one.member.point.combination, &plan).first->second)) return false;
    sizes.insert(one.member.point.sizes);
  }
  return sizes.size() > 2;
}

Doubts::Doubts(const Request& request, Runner& runner, Explorer& explorer, const SweepScope& scope,
               std::span<const Tried> tried)
    : request_(request),
      runner_(runner),
      explorer_(explorer),
      scope_(scope),
      tried_(tried),
      square_(needs_equal_sizes()) {}

std::string Doubts::about(const Tried& failed) {
  if (is_always_wrong(failed.outcome)) return "";
  if (square_ && !has_equal_sizes(failed))
    return "it passes where all its sizes are equal, and may take only such shapes: give them with --shape, or --ref";
  const auto [answer, is_new] = answers_.try_emplace({failed.member.family, cause_of(failed.outcome)});
  if (is_new) answer->second = examine(handiest_like(failed));
  return answer->second;
}

const Tried& Doubts::handiest_like(const Tried& failed) const {
  const Sizes& friendly = scope_.families[failed.member.family].sizes;
  const auto rank = [&](const Tried& one) {
    return std::tuple(one.member.point.sizes != friendly, !is_telling(one), elements_of(one.test_case.call));
  };
  const Tried* best = &failed;
  for (const Tried& one : tried_) {
    if (one.member.family == failed.member.family && !one.outcome.message.empty() && rank(one) < rank(*best) &&
        cause_of(one.outcome) == cause_of(failed.outcome)) {
      best = &one;
    }
  }
  return *best;
}

std::string Doubts::examine(const Tried& failed) {
  if (std::string doubt = about_settings(failed); !doubt.empty() || breaks(failed.outcome, {Rule::pipe_race}))
    return doubt;
  if (std::string doubt = about_constant_tiling(failed); !doubt.empty() || is_confirmed(failed)) return doubt;
  for (const auto question : {&Doubts::about_reshaping, &Doubts::about_readings, &Doubts::about_shapes}) {
    if (std::string doubt = (this->*question)(failed); !doubt.empty()) return doubt;
  }
  return "";
}

bool Doubts::passes(const Point& point) { return runner_.run(request_.make(point)).verdict == Verdict::pass; }

bool Doubts::is_confirmed(const Tried& failed) {
  const Point& point = failed.member.point;
  if (std::ranges::any_of(tried_, [&](const Tried& one) {
        return one.member.family == failed.member.family && one.outcome.verdict == Verdict::pass && is_telling(one);
      })) {
    return true;
  }
  // A shape in numbers has no other case to speak for it.
  if (!point.sizes.empty()) return false;
  Family family = generalised(point.pattern);
  for (auto& [symbol, size] : family.sizes)
    size = family.sizes.size() == 1 ? 16384 : family.sizes.size() == 2 ? 256 : 32;
  const Point round = {family.pattern, family.sizes, point.combination};
  return !family.sizes.empty() && cost_of(round) <= 1 && passes(round);
}

// As options, with no values.
std::vector<std::string> Doubts::guessed_settings(const Tried& failed) const {
  const op::Prototype& prototype = request_.op().prototype();
  const op::Call& call = failed.test_case.call;
  std::vector<std::string> options;
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    const op::Attribute& attribute = prototype.attributes[i];
    const bool any_will_do =
        std::holds_alternative<float>(attribute.value) || std::holds_alternative<bool>(attribute.value);
    if (!attribute.has_default && !request_.gives_attribute(i) && !any_will_do)
      options.push_back("--attr " + attribute.name + "=...");
  }
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    if (call.inputs[i].empty() || request_.gives_values(i)) continue;
    // Integers beside data of another type are seldom data themselves.
    const op::Tensor& tensor = call.inputs[i][0];
    const bool stands_out = !Scalars(tensor).is_float() && ge::GetSizeByDataType(tensor.dtype) >= 4 &&
                            prototype.inputs[i].dtypes != prototype.inputs[0].dtypes;
    if (request_.is_setting(i) || (stands_out && !request_.has_reference()))
      options.push_back("--value " + prototype.inputs[i].name + "=...");
  }
  return options;
}

std::string Doubts::about_settings(const Tried& failed) {
  const op::Prototype& prototype = request_.op().prototype();
  const Point& point = failed.member.point;
  const std::vector<std::string> options = guessed_settings(failed);
  const std::string doubt = fmt::format("nothing tells which values it takes: give {}", listed(options));
  if (!request_.has_reference()) {
    if (!options.empty()) return doubt + ", or --ref";
    const TestCase harmless = explorer_.harmless(point);
    if (harmless.fills == failed.test_case.fills || runner_.run(harmless).verdict != Verdict::pass) return "";
    return "it passes if its integer inputs are all 1, and may use them as indices or divisors: give --range, or --ref";
  }
  // The reference has taken these values. But random indices repeat, which a scatter need not allow.
  if (options.empty()) return "";
  if (breaks(failed.outcome, {Rule::core_race, Rule::pipe_race, Rule::overlap}) &&
      request_.unknowns().size() < options.size())
    return doubt;
  if (is_confirmed(failed)) return "";
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    const int64_t* const value = std::get_if<int64_t>(&failed.test_case.call.attributes[i]);
    if (value != nullptr && !prototype.attributes[i].has_default && !request_.gives_attribute(i) &&
        !explorer_.reference_uses(point, i, *value + 1)) {
      return fmt::format("the reference does not use {0}, whose value is a guess: give --attr {0}=...",
                         prototype.attributes[i].name);
    }
  }
  for (const int64_t guess : kGuesses) {
    Point other = point;
    other.pattern.guess = guess;
    if (guess != point.pattern.guess && !request_.unknowns().empty() && passes(other))
      return fmt::format("it passes with {} in place of the guessed {}: give {}", guess, point.pattern.guess,
                         listed(options));
  }
  return "";
}

std::string Doubts::about_constant_tiling(const Tried& failed) const {
  if (request_.pattern() || first_error(failed.outcome.results) == nullptr || !has_constant_tiling(tried_)) return "";
  return "the tiling is the same for every shape, so the operator is written for one: give it with --shape";
}

// A determinant takes square matrices, and its tiling may not say so. Then even small other ones miss their memory.
bool Doubts::needs_equal_sizes() const {
  if (request_.pattern() || request_.has_reference()) return false;
  std::set<std::string> when_equal, when_small;
  bool equal_ones_pass = false;
  for (const Tried& one : tried_) {
    if (one.member.point.sizes.size() < 2 || scope_.families[one.member.family].role == Family::Role::broadcast)
      continue;
    if (has_equal_sizes(one)) {
      when_equal.insert(cause_of(one.outcome));
      equal_ones_pass |= one.outcome.verdict == Verdict::pass && is_telling(one);
    } else if (elements_of(one.test_case.call) <= kSmall &&
               breaks(one.outcome, {Rule::global_bounds, Rule::unwritten_output})) {
      when_small.insert(cause_of(one.outcome));
    }
  }
  return equal_ones_pass && !std::ranges::includes(when_equal, when_small);
}

std::string Doubts::about_reshaping(const Tried& failed) {
  if (failed.outcome.reshaped.empty()) return "";
  TestCase alone = failed.test_case;
  alone.reference = {};
  if (runner_.run(alone).verdict != Verdict::pass) return "";
  return failed.outcome.reshaped +
         ", which its kernel fills. If the reference is right, give the shapes that the operator takes with --shape; "
         "an output may be named too";
}

std::string Doubts::about_readings(const Tried& failed) {
  const Family& family = scope_.families[failed.member.family];
  if (request_.pattern() || family.by_name || family.role == Family::Role::broadcast || explorer_.infers_broadcast())
    return "";
  const Point& point = failed.member.point;
  for (const Reading& reading : other_readings(request_.op().prototype(), {point.pattern, point.sizes})) {
    const CaseOutcome outcome =
        runner_.run(request_.make({reading.family.pattern, point.sizes, point.combination, point.kinds}));
    // With a key of its own for each reading, the operator means to take both.
    if (outcome.verdict == Verdict::pass &&
        elements_of(outcome.plan.call.outputs) >= elements_of(failed.outcome.plan.call.outputs) &&
        (!failed.outcome.plan.ok() || outcome.plan.tiling.key == failed.outcome.plan.tiling.key))
      return fmt::format("it passes with {}. If it takes only such shapes, give these options",
                         reading.family.pattern.text());
  }
  return "";
}

// The same launch, with room to spare in every tensor whose shape is a guess.
bool Doubts::passes_with_room(const Tried& failed) {
  TestCase test_case = failed.test_case;
  Plan plan = failed.outcome.plan;
  const auto enlarge = [](std::vector<op::Tensor>& tensors) {
    for (op::Tensor& tensor : tensors)
      tensor.shape = {std::max(std::min(tensor.elements() * kRoom + kLeastRoom, kMostRoom), tensor.elements())};
  };
  for (size_t i = 1; i < test_case.call.inputs.size() && !request_.pattern(); ++i) enlarge(test_case.call.inputs[i]);
  for (size_t i = 0; i < plan.call.outputs.size() && runner_.guesses_outputs(); ++i) {
    if (!test_case.given_outputs[i] &&
        op::in_place_input(request_.op().prototype(), failed.outcome.plan.call, i, 0) == nullptr)
      enlarge(plan.call.outputs[i]);
  }
  const CaseOutcome outcome = runner_.run(test_case, plan);
  return outcome.matched && std::ranges::all_of(outcome.results.findings, [&](const findings::Finding& finding) {
           return finding.severity != findings::Severity::error ||
                  (finding.rule == Rule::unwritten_output && runner_.guesses_outputs());
         });
}

// Whether an output is left unwritten even if it has one element, so that no shape would suit the kernel.
bool Doubts::stores_nothing(const Tried& failed) {
  if (!breaks(failed.outcome, {Rule::unwritten_output})) return false;
  Plan plan = failed.outcome.plan;
  for (std::vector<op::Tensor>& tensors : plan.call.outputs) {
    for (op::Tensor& tensor : tensors) tensor.shape = {1};
  }
  return breaks(runner_.run(failed.test_case, plan), {Rule::unwritten_output});
}

std::string Doubts::about_shapes(const Tried& failed) {
  const op::Prototype& prototype = request_.op().prototype();
  const Point& point = failed.member.point;
  const bool guessed = !request_.pattern();
  if (guessed && explorer_.reads_absent_axes(point))
    return "the tiling or the shape inference reads more axes than were guessed: give the shapes with --shape";
  if (request_.has_reference()) return "";

  if (failed.outcome.plan.ok() && passes_with_room(failed) && !stores_nothing(failed)) {
    if (!runner_.guesses_outputs()) return "it passes if its further inputs are larger: give their shapes with --shape";
    return fmt::format(
        "the shape inference gives the output no shape of its own: give it with --shape {}=AXES{}, or --ref",
        prototype.outputs.at(0).name, guessed ? ", and the inputs' too" : "");
  }
  if (!guessed) return "";
  if (scope_.families[failed.member.family].alike && point.sizes.size() != scope_.families[0].sizes.size())
    return "no shape of this rank passes, and it may take only another: give the shapes with --shape, or --ref";
  std::vector<std::string> tied;
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    if (is_number(prototype.attributes[i].value) && !request_.gives_attribute(i))
      tied.push_back("--attr " + prototype.attributes[i].name + "=...");
  }
  if (!tied.empty())
    return fmt::format("no guessed shape passes, and its attributes may have to fit it: give --shape and {}",
                       listed(tied));
  if (explorer_.infers_broadcast()) return "";
  // If the tiling goes by a further input's shape, and takes several, nothing tells which is meant.
  for (const Reading& reading : other_readings(prototype, {point.pattern, point.sizes})) {
    const Plan plan = runner_.plan_alone(request_.make({reading.family.pattern, point.sizes, point.combination}));
    const bool first_is_kept =
        plan.ok() && elements_of({plan.call.inputs[0]}) == elements_of({failed.test_case.call.inputs[0]});
    if (first_is_kept && !same_tiling(plan, failed.outcome.plan))
      return "no guessed shape passes, and the tiling takes others too: give the shapes with --shape, or --ref";
  }
  return "";
}

}  // namespace ascsim::test
