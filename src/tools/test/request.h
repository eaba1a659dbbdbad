// The cases that a command line asks for, and the command line that asks for one case.
#pragma once

#include <map>
#include <set>

#include "tools/test/runner.h"

namespace ascsim::test {

// The options, as typed.
struct CaseOptions {
  std::vector<std::string> shapes;      // "8,2048", "x=M,16*K"
  std::vector<std::string> dtypes;      // "float16", "y=int32"
  std::vector<std::string> attributes;  // "alpha=0.5"
  std::vector<std::string> ranges;      // "0.1,1", "x=0.1,1"
  std::vector<std::string> values;      // "axes=0,2"
  std::vector<std::string> absent;      // Optional inputs and outputs.
  std::string reference;
  Tolerance tolerance;
  uint64_t seed = 0;
  std::vector<std::string> inputs = {};  // Kinds of values: "large", "x=ties"
  bool finite = false;
};

inline constexpr size_t kMostAxes = 25;
inline constexpr int64_t kMostElements = int64_t{1} << 36;

// `factor` times the symbol's size, or just `factor`.
struct Dimension {
  int64_t factor = 1;
  std::string symbol;
};
using Sizes = std::map<std::string, int64_t>;
using Attributes = std::map<size_t, op::AttributeValue>;  // By their place.

// A family of cases, with one member for each choice of sizes.
struct CasePattern {
  // By the tensor's name. "" stands for every input that is not named.
  std::map<std::string, std::vector<Dimension>> shapes;
  int64_t guess = 0;  // For the integers that the operator needs and nobody gave: axes, counts.
  std::set<std::string> absent;
  Attributes attributes;  // Those that take a second value.

  // Each is "[NAME=]AXIS,...". Without one for every input, the first also stands for the rest.
  static CasePattern parse(const std::vector<std::string>& shapes);
  // In the order of their names.
  std::vector<std::string> symbols() const;
  // As options.
  std::string text() const;
  // The axes of a parameter that is not a list.
  const std::vector<Dimension>& axes_of(const std::string& name) const;
};

// Splits --shape options into those of each pattern: one for tensors that have a shape already starts another.
std::vector<std::vector<std::string>> shape_groups(const std::vector<std::string>& shapes);

using Kinds = std::map<size_t, ValueKind>;  // By input.

struct Point {
  CasePattern pattern;
  Sizes sizes;
  size_t combination = 0;
  Kinds kinds = {};  // If there are any, they replace the request's.
};

// What an integer input may hold, as far as the reference shows.
struct Domain {
  bool indices = false, no_negatives = false, no_zeros = false;
};

// Throws Error, naming the option, for a name or a value that does not fit the operator.
class Request {
 public:
  Request(const op::Operator& op, const CaseOptions& options);

  const op::Operator& op() const { return op_; }
  // Of --shape, if there is any.
  const std::optional<CasePattern>& pattern() const { return pattern_; }
  // Those that --dtype allows. Of those that differ only in format, the one in ND or else the first.
  const std::vector<size_t>& combinations() const { return combinations_; }
  bool has_reference() const { return !options_.reference.empty(); }
  const CaseOptions& options() const { return options_; }
  // Not infinite or NaN ones with --finite, or where the chip has none.
  bool allows(ValueKind kind, const op::Call& call) const {
    return is_finite(kind) || !(options_.finite || saturates(op_.soc(), call));
  }
  bool gives_attribute(size_t index) const { return attributes_.contains(index); }
  // With --value or a --range of its own.
  bool gives_values(size_t input) const;
  // Whether an input holds axes, sizes or indices, which random values would not do for.
  bool is_setting(size_t input) const;
  // The attributes and inputs whose values have to be guessed.
  std::vector<std::string> unknowns() const;

  // For every later case.
  void set_domain(size_t input, const Domain& domain) { domains_[input] = domain; }

  TestCase make(const Point& point) const;
  // Lets the options override what a case file says.
  void apply_to(TestCase& test_case) const;
  // The arguments that give a case from make() again, apart from the reference, the tolerance and the seed.
  std::vector<std::string> arguments_for(const TestCase& test_case) const;
  // Those that give only that case, and not also others of its shape.
  std::vector<std::string> arguments_for_only(const TestCase& test_case) const;

 private:
  InputValues fill_for(const op::Call& call, size_t parameter, size_t index, const Point& point) const;
  void choose_combinations();

  const op::Operator& op_;
  CaseOptions options_;
  std::optional<CasePattern> pattern_;
  std::vector<size_t> combinations_;
  Attributes attributes_;
  Kinds kinds_;
  std::map<size_t, Domain> domains_;
  std::map<std::string, ValueRange> ranges_;
  std::map<std::string, std::vector<double>> values_;
};

// The first input's dtype, which names the case; or all of them, if that one is not enough.
std::string dtype_label(const op::Prototype& prototype, const op::Call& call);
// "8,2048" if every input has that shape, and otherwise "x=8,2048 y=2048".
std::string shape_label(const op::Prototype& prototype, const op::Call& call);
// Throws Error if the shape is beyond the limits above.
void check_shape(const op::Shape& shape, std::string_view source);

}  // namespace ascsim::test
