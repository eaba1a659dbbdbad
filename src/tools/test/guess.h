// The shapes that an operator may take, judged by its prototype alone.
#pragma once

#include "tools/test/request.h"

namespace ascsim::test {

// Cases with one pattern.
struct Family {
  enum class Role : uint8_t {
    main,       // Gets every size.
    rank,       // The main one, with more or fewer axes.
    broadcast,  // An input lacks some axes.
    option,     // An attribute has its second value, an optional input is absent, or a list is longer.
  };

  CasePattern pattern;
  Sizes sizes;  // One member that suits most tilings.
  Role role = Role::main;
  bool alike = false;    // Every input has the same shape.
  bool by_name = false;  // Some have one value a column, because they are called gamma or bias.
};

// The values to try as Pattern::guess. The first is its default.
inline constexpr int64_t kGuesses[] = {0, 1, -1, 2};

// Each symbol takes another size, so that mixing two up shows.
Sizes base_sizes(const std::vector<std::string>& symbols, bool aligned);
// Every input with this one shape, and a symbol for each axis.
Family alike(const op::Shape& shape, const CasePattern& like = {});
// The inputs that get their shapes from a pattern, by their place. The others are scalars or lists of axes.
std::vector<size_t> shaped_inputs(const op::Prototype& prototype, const CasePattern& pattern);
// The axes of the first input among those with the most.
const std::vector<Dimension>& leading_axes(const op::Prototype& prototype, const CasePattern& pattern);

// The likeliest first. With --shape they differ only in the values that nobody gave.
std::vector<Family> guesses_for(const Request& request);
// The family of which a pattern of numbers is a member. Equal sizes share a symbol, and a 1 stays.
Family generalised(const CasePattern& pattern);

std::vector<Family> other_ranks(const op::Prototype& prototype, const Family& family);
std::vector<Family> broadcasts(const op::Prototype& prototype, const Family& family);

// The family with some inputs as scalars, or with one value for each column or row, or absent.
struct Reading {
  Family family;
  bool as_named;  // Those inputs are called `alpha` or `weight`, say, and not `y` or `other`.
};
std::vector<Reading> other_readings(const op::Prototype& prototype, const Family& family);

}  // namespace ascsim::test
