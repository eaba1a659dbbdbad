#include "tools/test/guess.h"

#include <algorithm>
#include <span>
#include <utility>

namespace ascsim::test {
namespace {

using Axes = std::vector<Dimension>;

// More inputs than these are varied only together.
constexpr size_t kMostInputsVaried = 4;

// One for each rank from 1 to 5.
std::vector<op::Shape> usual_shapes() { return {{16384}, {8, 2048}, {4, 32, 128}, {2, 8, 32, 16}, {2, 3, 4, 16, 32}}; }

Axes axes_named(const std::string& text) { return CasePattern::parse({text}).shapes.at(""); }

// `like`, with these shapes for its inputs in turn. The last also stands for the rest.
Family with_shapes(const op::Prototype& prototype, const std::vector<std::string>& shapes,
                   const CasePattern& like = {}) {
  Family family = {like, {}};
  family.pattern.shapes = {{"", axes_named(shapes[0])}};
  size_t next = 0;
  for (const size_t input : shaped_inputs(prototype, like))
    family.pattern.shapes[prototype.inputs[input].name] = axes_named(shapes[std::min(next++, shapes.size() - 1)]);
  family.sizes = base_sizes(family.pattern.symbols(), true);
  return family;
}

bool has_input(const op::Prototype& prototype, std::string_view name) {
  return std::ranges::any_of(prototype.inputs,
                             [&](const op::Parameter& input) { return lower_cased(input.name) == name; });
}

bool is_per_column(const op::Prototype& prototype, const op::Parameter& input) {
  const std::string name = lower_cased(input.name);
  const bool scales = lower_cased(prototype.name).find("norm") != std::string::npos || has_input(prototype, "bias") ||
                      has_input(prototype, "gamma");
  return name == "gamma" || name == "bias" || (scales && (name == "beta" || name == "weight"));
}

bool is_operand(const op::Prototype& prototype, const op::Parameter& input) {
  std::string name = lower_cased(input.name);
  name.erase(name.find_last_not_of("0123456789_") + 1);
  constexpr std::string_view kNames[] = {"x",    "y",     "z",   "a",   "input", "in",     "src",
                                         "self", "other", "lhs", "rhs", "label", "target", "residual"};
  return std::ranges::count(kNames, name) > 0 || name == "dy" || name.find("grad") != std::string::npos ||
         (name == "b" && has_input(prototype, "a"));
}

std::vector<Family> guess_shapes(const op::Prototype& prototype) {
  const std::vector<size_t> inputs = shaped_inputs(prototype, {});
  const std::vector<op::Shape> usual = usual_shapes();
  std::vector<Family> guesses = {alike(usual[0]), alike(usual[1]), alike(usual[2]), alike(usual[3])};
  const auto add = [&](std::initializer_list<std::vector<std::string>> all) {
    for (const std::vector<std::string>& shapes : all) {
      if (shapes.size() <= inputs.size() || shapes.back() == "N") guesses.push_back(with_shapes(prototype, shapes));
    }
  };
  if (inputs.size() > 1) {
    add({{"M,K", "K,N", "N"}, {"M,K", "N,K", "N"}, {"M,K", "K,N", "M,N"}, {"B,M,K", "B,K,N", "N"}, {"M,K", "K,N"}});
    if (lower_cased(prototype.name).find("matmul") != std::string::npos)
      std::rotate(guesses.begin(), guesses.begin() + 4, guesses.end());
    add({{"M,N", "N"}, {"M,N", "M"}, {"N", "1"}, {"M,N", "M,N", "N"}, {"N", "N", "1"}, {"M,N", "K"}});
    add({{"M,N", "K", "K,N"},
         {"M,N", "M,1"},
         {"M,N", "M,K"},
         {"M", "N"},
         {"N", "M,N"},
         {"M", "M,N"},
         {"M", "N", "M,N"}});

    std::vector<std::string> by_name;
    by_name.reserve(inputs.size());
    for (const size_t i : inputs) by_name.emplace_back(is_per_column(prototype, prototype.inputs[i]) ? "N" : "M,N");
    if (by_name[0] != "N" && std::ranges::count(by_name, "N") > 0)
      guesses.insert(guesses.begin(), with_shapes(prototype, by_name))->by_name = true;
  }
  guesses.push_back({CasePattern::parse({"N,N"}), {{"N", 64}}});
  guesses.push_back(alike(usual[4]));
  return guesses;
}

}  // namespace

Sizes base_sizes(const std::vector<std::string>& symbols, bool aligned) {
  constexpr int64_t kOdd[] = {3, 17, 5, 7, 2}, kAligned[] = {32, 64, 128};
  Sizes sizes;
  for (size_t i = 0; i < symbols.size(); ++i) {
    const size_t from_end = symbols.size() - 1 - i;
    sizes[symbols[i]] = !aligned              ? kOdd[i % 5]
                        : symbols.size() <= 3 ? kAligned[i]
                        : from_end < 3        ? kAligned[from_end] / (from_end == 2 ? 8 : 1)
                                              : 2 + i % 2;
  }
  return sizes;
}

Family alike(const op::Shape& shape, const CasePattern& like) {
  Family family = {like, {}, Family::Role::main, true};
  Axes& axes = (family.pattern.shapes = {{"", {}}})[""];
  for (size_t i = 0; i < shape.size(); ++i) {
    const char letter = static_cast<char>('N' + 1 - shape.size() + i);
    family.sizes[axes.emplace_back(Dimension{1, {letter}}).symbol] = shape[i];
  }
  return family;
}

std::vector<size_t> shaped_inputs(const op::Prototype& prototype, const CasePattern& pattern) {
  std::vector<size_t> inputs;
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    const op::Parameter& input = prototype.inputs[i];
    if (!input.value_depend && !input.scalar && !input.scalar_list && !pattern.absent.contains(input.name))
      inputs.push_back(i);
  }
  return inputs;
}

const Axes& leading_axes(const op::Prototype& prototype, const CasePattern& pattern) {
  const Axes* leading = nullptr;
  for (const size_t input : shaped_inputs(prototype, pattern)) {
    const Axes& axes = pattern.axes_of(prototype.inputs[input].name);
    if (leading == nullptr || axes.size() > leading->size()) leading = &axes;
  }
  return leading != nullptr ? *leading : pattern.shapes.at("");
}

std::vector<Family> guesses_for(const Request& request) {
  const op::Prototype& prototype = request.op().prototype();
  const std::optional<CasePattern>& given = request.pattern();
  std::vector<Family> guesses =
      given ? std::vector<Family>{{*given, base_sizes(given->symbols(), true)}} : guess_shapes(prototype);
  const auto add_variation = [&](size_t count, const auto& change) {
    for (size_t i = 0; i < count; ++i) change(guesses.emplace_back(Family(guesses[i])).pattern);
  };
  const size_t shapes = guesses.size();
  for (const int64_t guess : std::span(kGuesses).subspan(1)) {
    if (!request.unknowns().empty()) add_variation(shapes, [&](CasePattern& pattern) { pattern.guess = guess; });
  }
  std::set<std::string> optional;
  for (const op::Parameter& input : prototype.inputs) {
    if (input.presence == op::Presence::optional) optional.insert(input.name);
  }
  if (!given && !optional.empty())
    add_variation(guesses.size(), [&](CasePattern& pattern) { pattern.absent = optional; });
  return guesses;
}

Family generalised(const CasePattern& pattern) {
  Family family = {pattern, {}};
  for (auto& [name, axes] : family.pattern.shapes) {
    for (Dimension& axis : axes) {
      if (!axis.symbol.empty() || axis.factor <= 1) continue;
      axis.symbol = 'S' + std::to_string(axis.factor);
      family.sizes[axis.symbol] = std::exchange(axis.factor, 1);
    }
  }
  family.sizes.merge(base_sizes(family.pattern.symbols(), true));
  return family;
}

std::vector<Family> other_ranks(const op::Prototype& prototype, const Family& family) {
  std::vector<Family> others;
  const Axes& leading = leading_axes(prototype, family.pattern);
  if (family.alike) {
    for (const op::Shape& shape : usual_shapes()) {
      if (shape.size() != leading.size()) others.push_back(alike(shape, family.pattern));
    }
  } else if (leading.size() > 1) {
    // The first axis, where it is the first of a tensor, becomes none, two or three.
    const std::string first = leading[0].symbol;
    for (const std::string& instead : {std::string(), "A," + first, "A,C," + first}) {
      Family& other = others.emplace_back(family);
      for (auto& [name, axes] : other.pattern.shapes) {
        if (axes.empty() || axes[0].symbol != first) continue;
        const Axes front = axes_named(instead);
        axes.insert(axes.erase(axes.begin()), front.begin(), front.end());
      }
      other.sizes.insert({{"A", 2}, {"C", 3}});
      const std::vector<std::string> symbols = other.pattern.symbols();
      std::erase_if(other.sizes, [&](const auto& size) { return std::ranges::count(symbols, size.first) == 0; });
    }
  }
  for (Family& other : others) other.role = Family::Role::rank;
  return others;
}

std::vector<Family> broadcasts(const op::Prototype& prototype, const Family& family) {
  // Of the one input, and of the others.
  constexpr std::pair<const char*, const char*> kShapes[] = {
      {"1", "M,N"},     {"N", "M,N"},     {"1,N", "M,N"},     {"M,1", "M,N"}, {"L,1,N", "L,M,N"},
      {"M,1", "L,M,N"}, {"M,N", "L,M,N"}, {"L,1,1", "L,M,N"}, {"M,1", "1,N"}, {"K,1,M,1", "L,1,N"}};
  const size_t count = shaped_inputs(prototype, family.pattern).size();
  std::vector<Family> all;
  for (size_t i = 0; count > 1 && i < std::min(count, kMostInputsVaried); ++i) {
    for (const auto& [one, others] : kShapes) {
      std::vector<std::string> shapes(count, others);
      shapes[i] = one;
      all.push_back(with_shapes(prototype, shapes, family.pattern));
      all.back().role = Family::Role::broadcast;
      for (auto& [symbol, size] : all.back().sizes)
        size = symbol == "N" ? 64 : symbol == "M" ? 16 : symbol == "L" ? 3 : 2;
    }
  }
  return all;
}

std::vector<Reading> other_readings(const op::Prototype& prototype, const Family& family) {
  const std::vector<size_t> inputs = shaped_inputs(prototype, family.pattern);
  const Axes leading = leading_axes(prototype, family.pattern);
  std::vector<size_t> named;
  std::ranges::copy_if(inputs, std::back_inserter(named),
                       [&](size_t input) { return !is_operand(prototype, prototype.inputs[input]); });
  std::vector<Reading> readings;
  if (inputs.size() < 2 || leading.empty()) return readings;

  std::vector<std::vector<size_t>> groups = {named, {inputs.begin() + 1, inputs.end()}};
  for (size_t i = 0; i < std::min(inputs.size(), kMostInputsVaried); ++i) groups.push_back({inputs[i]});
  Axes per_row = leading;
  per_row.back() = {};
  std::vector<Axes> shapes = {{Dimension()}};
  if (leading.size() > 1) shapes.insert(shapes.end(), {{leading.back()}, per_row});

  std::set<std::vector<size_t>> seen;
  for (const std::vector<size_t>& group : groups) {
    if (group.empty() || group.size() == inputs.size() || !seen.insert(group).second) continue;
    for (size_t role = 0; role < shapes.size(); ++role) {
      Family other = {family.pattern, family.sizes};
      for (const size_t input : group) other.pattern.shapes[prototype.inputs[input].name] = shapes[role];
      // One value a row is also what a kernel with the wrong index looks like.
      readings.push_back({std::move(other), role < 2 && std::ranges::includes(named, group)});
    }
  }
  for (const size_t input : inputs) {
    if (prototype.inputs[input].presence != op::Presence::optional) continue;
    readings.push_back({family, false});
    readings.back().family.pattern.absent.insert(prototype.inputs[input].name);
  }
  return readings;
}

}  // namespace ascsim::test
