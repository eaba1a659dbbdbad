#include "tools/test/explore.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace ascsim::test {
namespace {

using Role = Family::Role;

constexpr size_t kMostHangs = 3;
constexpr size_t kLongerList = 3;  // Tensors of a dynamic input, beside the usual one.
// Of the outputs of a guess. Where they are more, smaller sizes are asked for.
constexpr int64_t kMostAskedElements = 1 << 22;
// An operator that refuses its first dtypes may still show its shapes with the next.
constexpr size_t kMostCombinationsAsked = 3;
// What the host functions find in place of an axis that is not there, when that is to show.
constexpr int64_t kStrayAxis = 48;

// The family's own sizes first, and then those that a tiling with a limit may take.
std::vector<Sizes> sizes_to_ask(const Family& family) {
  const std::vector<std::string> symbols = family.pattern.symbols();
  std::vector<Sizes> all = {family.sizes};
  for (const int64_t times : {1, 8}) {
    Sizes aligned = base_sizes(symbols, true);
    for (auto& [symbol, size] : aligned) size *= symbols.size() <= 2 ? times : 1;
    if (std::ranges::count(all, aligned) == 0) all.push_back(aligned);
  }
  if (!symbols.empty()) all.push_back(base_sizes(symbols, false));
  return all;
}

// Far enough from the first to show, exact in half, and on its side of 1: a share stays a share.
std::optional<op::AttributeValue> second_value(const op::AttributeValue& first) {
  if (const bool* const flag = std::get_if<bool>(&first)) return !*flag;
  const float* const number = std::get_if<float>(&first);
  if (number == nullptr) return std::nullopt;
  return *number >= 1 && *number < 1e4F ? 1.5F * *number : *number == 0.375F ? 0.75F : 0.375F;
}

bool is_whole_number(const op::AttributeValue& value) { return std::holds_alternative<int64_t>(value); }

bool same_outputs(const Expected& a, const Expected& b) {
  const auto same = [](const op::Tensor& x, const op::Tensor& y) {
    return x.data == nullptr || y.data == nullptr ||
           (x.shape == y.shape && std::memcmp(x.data, y.data, x.bytes()) == 0);
  };
  return a.error.empty() && b.error.empty() &&
         std::ranges::equal(a.call.outputs, b.call.outputs,
                            [&](const auto& x, const auto& y) { return std::ranges::equal(x, y, same); });
}

bool is_telling(const Expected& expected) {
  return expected.error.empty() &&
         std::ranges::none_of(expected.call.outputs, [](const std::vector<op::Tensor>& tensors) {
           return !tensors.empty() && tensors[0].data != nullptr && is_dull(tensors[0]);
         });
}

const op::Shape& largest_shape(const op::Call& call, bool largest = true) {
  const op::Shape* found = nullptr;
  int64_t elements = 0;
  for (const auto& tensors : call.inputs) {
    if (tensors.empty() || (found != nullptr && (tensors[0].elements() > elements) != largest)) continue;
    found = &tensors[0].shape;
    elements = tensors[0].elements();
  }
  return *found;
}

// The one with rows, if there are two. The first family is always a main one.
const Family& last_main(const SweepScope& scope) {
  return *std::ranges::find(scope.families.rbegin(), scope.families.rend(), Role::main, &Family::role);
}

}  // namespace

Kinds for_leading_inputs(const op::Call& call, ValueKind kind) {
  size_t rank = 0;
  for (const auto& tensors : call.inputs) rank = std::max(rank, tensors.empty() ? 0 : tensors[0].shape.size());
  Kinds kinds;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.inputs[i].empty() && call.inputs[i][0].shape.size() == rank) kinds[i] = kind;
  }
  return kinds;
}

TestCase Explorer::harmless(const Point& point) const {
  TestCase test_case = request_.make(point);
  for (size_t i = 0; i < test_case.fills.size(); ++i) {
    for (size_t j = 0; j < test_case.fills[i].size(); ++j) {
      InputValues& fill = test_case.fills[i][j];
      if (!Scalars(test_case.call.inputs[i][j]).is_float() && !fill.range && fill.values.empty()) fill.values = {1};
    }
  }
  return test_case;
}

bool Explorer::reads_absent_axes(const Point& point) {
  if (!minds_absent_axes_) return false;
  TestCase test_case = harmless(point);
  const Plan plan = runner_.plan_alone(test_case);
  test_case.call.absent_axis = kStrayAxis;
  const Plan other = runner_.plan_alone(test_case);
  if (!plan.ok() || !other.ok()) return plan.ok() != other.ok();
  return !same_tiling(plan, other) || elements_of(plan.call.outputs) != elements_of(other.call.outputs);
}

bool Explorer::takes(const Point& point) {
  const Prepared prepared = runner_.prepare(harmless(point));
  const Plan& plan = prepared.plan;
  hangs_ += plan.failure && plan.failure->rule == isa::Rule::timeout;
  return plan.ok() && plan.tiling.blocks > 0 &&
         (point.sizes.empty() || elements_of(plan.call.outputs) <= kMostAskedElements) &&
         prepared.expected.error.empty() && (prepared.disagreement.empty() || prepared.reshaped) &&
         (request_.pattern() || !reads_absent_axes(point));
}

bool Explorer::reference_uses(const Point& point, size_t attribute, const op::AttributeValue& other) {
  TestCase test_case = harmless(point);
  const Expected before = runner_.expected_for(test_case);
  test_case.call.attributes[attribute] = other;
  return !same_outputs(before, runner_.expected_for(test_case));
}

bool Explorer::infers_broadcast() {
  const op::Prototype& prototype = request_.op().prototype();
  const std::vector<size_t> inputs = shaped_inputs(prototype, {});
  if (inputs.size() < 2 || runner_.guesses_outputs()) return false;
  const auto gives_3_by_5 = [&](const std::vector<std::string>& shapes) {
    const TestCase test_case = request_.make({CasePattern::parse(shapes), {}, combination_});
    const Plan plan = infer_call(request_.op(), with_inputs(prototype, test_case, false), kHostLimit);
    return plan.ok() && !plan.call.outputs.empty() && !plan.call.outputs[0].empty() &&
           plan.call.outputs[0][0].shape == op::Shape{3, 5};
  };
  // The product of a column and a row has that shape too, but two matrices of 3 by 5 have no product.
  return gives_3_by_5({"1,5", prototype.inputs[inputs[0]].name + "=3,1"}) && gives_3_by_5({"3,5"});
}

std::optional<Family> Explorer::first_taken(const std::vector<Family>& candidates,
                                            std::span<const size_t> combinations) {
  std::vector<std::pair<const Family*, Point>> points;
  for (const size_t combination : combinations) {
    for (const Family& family : candidates) {
      for (Sizes& sizes : sizes_to_ask(family)) points.emplace_back(&family, Point{family.pattern, sizes, combination});
    }
  }
  // A survey passes over what is refused at next to no cost. It cannot give outputs the reference's shapes.
  std::vector<Surveyed> surveyed;
  for (size_t i = 0; i < points.size() && hangs_ < kMostHangs; ++i) {
    if (i == 1 && !(request_.has_reference() && runner_.guesses_outputs()))
      surveyed = runner_.survey(points.size(), [&](size_t k) { return harmless(points[k].second); });
    const auto& [family, point] = points[i];
    if ((!surveyed.empty() && surveyed[i].end == Surveyed::End::refused) || !takes(point)) continue;
    Family taken = *family;
    taken.sizes = point.sizes;
    combination_ = point.combination;
    return taken;
  }
  return std::nullopt;
}

Family Explorer::choose_family() {
  const std::vector<Family> guesses = guesses_for(request_);
  const std::vector<size_t>& all = request_.combinations();
  const std::span combinations(all.data(), std::min(all.size(), kMostCombinationsAsked));
  combination_ = all[0];
  if (guesses.size() == 1 && guesses[0].sizes.empty()) return guesses[0];
  if (const std::optional<Family> family = first_taken(guesses, combinations)) return *family;
  if (request_.pattern()) return guesses[0];

  minds_absent_axes_ = false;
  if (const std::optional<Family> family = first_taken(guesses, combinations.first(1))) return *family;
  minds_absent_axes_ = true;
  // Nothing suits both the operator and the reference. A guess that the operator takes shows why.
  for (size_t i = 0; i < guesses.size() && hangs_ < kMostHangs; ++i) {
    const Point point = point_of(guesses[i]);
    if (runner_.plan_alone(harmless(point)).ok() && !reads_absent_axes(point)) return guesses[i];
  }
  return guesses[0];
}

void Explorer::find_domains(const Family& family) {
  constexpr size_t kOneIn = 4096;
  std::set<size_t> asked;
  for (const size_t combination : request_.combinations()) {
    const TestCase base = harmless({family.pattern, family.sizes, combination});
    for (size_t i = 0; i < base.fills.size(); ++i) {
      const bool is_free = !base.fills[i].empty() && base.fills[i][0].values == std::vector{1.0} &&
                           !request_.gives_values(i) && !request_.is_setting(i);
      if (!is_free || base.call.inputs[i][0].dtype == ge::DT_BOOL || !asked.insert(i).second) continue;
      const auto with = [&](double value) {
        TestCase test_case = base;
        test_case.fills[i][0].values.assign(kOneIn, 1);
        test_case.fills[i][0].values[0] = value;
        return runner_.expected_for(test_case);
      };
      const Expected plain = with(1);
      if (!plain.error.empty()) continue;
      const Expected zero = with(0);
      const op::Shape& largest = largest_shape(base.call);
      const auto past_every_axis = static_cast<double>(largest.empty() ? 0 : std::ranges::max(largest)) + 100;
      request_.set_domain(i, {!with(past_every_axis).error.empty(), !with(-1).error.empty(),
                              !zero.error.empty() || (zero.divides_by_zero && !plain.divides_by_zero)});
    }
  }
}

// A kernel that fails with inputs of one shape, and passes with an input called `alpha` as a scalar, was meant so.
std::optional<Family> Explorer::better_reading(const Family& family) {
  std::vector<Reading> readings = other_readings(request_.op().prototype(), family);
  std::erase_if(readings, [](const Reading& reading) { return !reading.as_named; });
  const auto verdict_of = [&](const Family& one) { return runner_.run(request_.make(point_of(one))).verdict; };
  if (readings.empty() || infers_broadcast() || verdict_of(family) != Verdict::fail) return std::nullopt;
  for (const Reading& reading : readings) {
    if (takes(point_of(reading.family)) && verdict_of(reading.family) == Verdict::pass) return reading.family;
  }
  return std::nullopt;
}

// With that shape for every input.
Plan Explorer::plan_alike(const Point& point, const op::Shape& shape) {
  const Family family = alike(shape, point.pattern);
  return runner_.plan(harmless({family.pattern, family.sizes, point.combination}));
}

void Explorer::add_ranks(SweepScope& scope) {
  const op::Prototype& prototype = request_.op().prototype();
  const Family main = scope.families[0];
  const size_t rank = leading_axes(prototype, main.pattern).size();
  bool ignores_axes = false;
  for (const Family& candidate : other_ranks(prototype, main)) {
    std::optional<Family> other = if_taken(candidate);
    if (!other) continue;
    const Point point = point_of(*other);
    const Prepared prepared = runner_.prepare(harmless(point));
    const size_t other_rank = leading_axes(prototype, other->pattern).size();
    if (rank > 1 && other_rank > rank) {
      // A tiling that reads just its first few axes is written for that rank.
      TestCase cut = harmless(point);
      for (auto& tensors : cut.call.inputs) {
        for (op::Tensor& tensor : tensors) tensor.shape.resize(std::min(tensor.shape.size(), rank));
      }
      if (same_tiling(prepared.plan, runner_.plan_alone(cut))) {
        ignores_axes = true;
        continue;
      }
    }
    // If rows make a difference to the tiling, they need every size too.
    if (main.alike && rank == 1 && other_rank == 2 &&
        !same_tiling(prepared.plan, plan_alike(point, {other->sizes["M"] * other->sizes["N"]}))) {
      other->role = Role::main;
    }
    scope.families.push_back(std::move(*other));
  }
  if (ignores_axes) {
    scope.notes.push_back(fmt::format(
        "the tiling reads {0} axes whatever the rank, so no shape of more was tried: have it refuse those", rank));
  }
}

// Most tilings that cannot broadcast never look at a second input, so not refusing a shape is not yet taking it.
void Explorer::add_broadcasts(SweepScope& scope) {
  const Family main = scope.families[0];
  const std::vector<Family> candidates = broadcasts(request_.op().prototype(), main);
  const bool inferred = !candidates.empty() && infers_broadcast();
  if (!inferred && (!request_.has_reference() || !main.alike)) return;
  const std::vector<Surveyed> surveyed =
      runner_.survey(candidates.size(), [&](size_t i) { return harmless(point_of(candidates[i])); });
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Point point = point_of(candidates[i]);
    if (surveyed[i].end == Surveyed::End::refused) continue;
    const TestCase test_case = harmless(point);
    const auto tiles_for_it = [&] {
      const Plan plan = runner_.plan(test_case);
      return !same_tiling(plan, plan_alike(point, largest_shape(test_case.call))) &&
             !same_tiling(plan, plan_alike(point, largest_shape(test_case.call, false))) &&
             (plan.call.outputs.empty() || plan.call.outputs[0].empty() ||
              !same_tiling(plan, plan_alike(point, plan.call.outputs[0][0].shape)));
    };
    if (((inferred && request_.has_reference()) || tiles_for_it()) && takes(point))
      scope.families.push_back(candidates[i]);
  }
}

void Explorer::add_options(SweepScope& scope) {
  const op::Prototype& prototype = request_.op().prototype();
  const Family main = last_main(scope);
  const TestCase base = harmless(point_of(main));
  const auto add = [&](std::optional<Family> family) {
    if (family) scope.families.emplace_back(std::move(*family)).role = Role::option;
  };
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    const std::optional<op::AttributeValue> value = second_value(base.call.attributes[i]);
    if (!value || request_.gives_attribute(i)) continue;
    // A reference may have the default written into it.
    if (request_.has_reference() && !reference_uses(point_of(main), i, *value)) {
      scope.notes.push_back(
          fmt::format("the reference does not change with {}, so it keeps one value", prototype.attributes[i].name));
      continue;
    }
    // A flag may change what the shapes must be, as one for a transposed operand does.
    std::vector<Family> candidates = guesses_for(request_);
    candidates.insert(candidates.begin(), main);
    candidates.resize(std::holds_alternative<bool>(*value) && !request_.pattern() ? candidates.size() : 1);
    for (Family& candidate : candidates) candidate.pattern.attributes[i] = *value;
    add(first_taken(candidates, {&combination_, 1}));
  }
  for (size_t i = 0; i < prototype.inputs.size() && !request_.pattern(); ++i) {
    if (prototype.inputs[i].presence != op::Presence::optional || base.call.inputs[i].empty()) continue;
    Family without = main;
    without.pattern.absent.insert(prototype.inputs[i].name);
    add(if_taken(without));
  }
  // A whole number among the attributes may be the length of a list, and would have to follow it.
  Family longer = main;
  for (const op::Parameter& input : prototype.inputs) {
    if (input.presence != op::Presence::dynamic || std::ranges::any_of(base.call.attributes, is_whole_number)) continue;
    longer.pattern.shapes[op::tensor_name(input, kLongerList - 1)] = main.pattern.axes_of(input.name);
  }
  if (!request_.pattern() && longer.pattern.shapes.size() > main.pattern.shapes.size()) add(if_taken(longer));
}

void Explorer::choose_values(SweepScope& scope) {
  using enum ValueKind;
  const Family& family = scope.families[0];
  std::vector<std::string> dull;
  for (const size_t combination : request_.combinations()) {
    Point point = {family.pattern, family.sizes, combination};
    const TestCase base = request_.make(point);
    const Expected expected = runner_.expected_for(base);
    if (!expected.error.empty() || is_telling(expected)) continue;
    for (const ValueKind kind : {ties, positive, wide, large, tiny, zeros, extremes, nan, infinite}) {
      point.kinds = for_leading_inputs(base.call, kind);
      const TestCase test_case = request_.make(point);
      if (!test_case.is_unusual() || !request_.allows(kind, base.call)) continue;
      if (const Expected other = runner_.expected_for(test_case); other.overflows || !is_telling(other)) continue;
      scope.usual[combination] = point.kinds;
      break;
    }
    if (!scope.usual.contains(combination)) dull.push_back(dtype_label(request_.op().prototype(), base.call));
  }
  if (!dull.empty()) {
    scope.notes.push_back(
        fmt::format("for {}, the reference gives much the same value whatever the inputs, which proves little",
                    fmt::join(dull, ", ")));
  }
}

SweepScope Explorer::explore(bool around) {
  SweepScope scope;
  const Family& first = scope.families.emplace_back(choose_family());
  if (request_.has_reference()) find_domains(first);
  if (around && request_.pattern()) {
    scope.families.push_back(generalised(first.pattern));
  } else if (!request_.pattern() && takes(point_of(first))) {
    add_ranks(scope);
    const Family& rows = last_main(scope);
    if (const std::optional<Family> better = rows.alike ? better_reading(rows) : std::nullopt) {
      scope = {{*better}, {}, {}};
      add_ranks(scope);
    }
    add_broadcasts(scope);
  }
  if (!request_.options().inputs.empty()) return scope;
  add_options(scope);
  if (request_.has_reference()) choose_values(scope);
  return scope;
}

}  // namespace ascsim::test
