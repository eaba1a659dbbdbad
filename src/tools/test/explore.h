// Finds out what an operator takes, by asking its host functions and the reference.
#pragma once

#include "tools/test/guess.h"

namespace ascsim::test {

// What a sweep is to cover.
struct SweepScope {
  std::vector<Family> families;  // The first is the one that was given, or else guessed.
  // By combination: the values to use at every shape, where ordinary ones give a result that proves little.
  std::map<size_t, Kinds> usual;
  std::vector<std::string> notes;
};

class Explorer {
 public:
  Explorer(Request& request, Runner& runner) : request_(request), runner_(runner) {}

  // With `around`, a pattern of numbers stands for its whole family. It also tells the request its inputs' domains.
  SweepScope explore(bool around);

  // Whether the host functions' answer depends on an axis that a tensor does not have.
  bool reads_absent_axes(const Point& point);
  // Whether the reference gives another result if the attribute has that value.
  bool reference_uses(const Point& point, size_t attribute, const op::AttributeValue& other);
  // Whether the shape inference stretches an input's axis of 1 to another's size.
  bool infers_broadcast();
  // With 1 in every integer input whose values were not given: any index, divisor or exponent may be that.
  TestCase harmless(const Point& point) const;

 private:
  // Of the first combination that the operator takes.
  Point point_of(const Family& family) const { return {family.pattern, family.sizes, combination_}; }
  // Whether the host functions and the reference take the point, and agree on its outputs.
  bool takes(const Point& point);
  std::optional<Family> first_taken(const std::vector<Family>& candidates, std::span<const size_t> combinations);
  std::optional<Family> if_taken(const Family& family) { return first_taken({family}, {&combination_, 1}); }
  Family choose_family();
  void find_domains(const Family& family);
  std::optional<Family> better_reading(const Family& family);
  void add_ranks(SweepScope& scope);
  void add_broadcasts(SweepScope& scope);
  void add_options(SweepScope& scope);
  void choose_values(SweepScope& scope);
  Plan plan_alike(const Point& point, const op::Shape& shape);

  Request& request_;
  Runner& runner_;
  size_t combination_ = 0;
  size_t hangs_ = 0;
  bool minds_absent_axes_ = true;  // False for a tiling function that reads them at every rank.
};

// That kind of values for the inputs with the most axes, which leaves scales and biases as they are.
Kinds for_leading_inputs(const op::Call& call, ValueKind kind);

}  // namespace ascsim::test
