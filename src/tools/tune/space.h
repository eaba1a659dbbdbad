// What a search varies, and what it learns of each choice.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim::tune {

inline constexpr size_t kMostKnobs = 16, kMostValues = 4096;
inline constexpr std::string_view kBlocks = "blocks", kFieldPrefix = "tiling.";

struct Knob {
  enum class Kind : uint8_t {
    constant,  // Defined in the sources, and changed in a copy of them.
    macro,     // Given with -D.
    blocks,
    field,  // Of the tiling data.
  };

  std::string name;
  std::vector<std::string> values;  // Ascending, if they are all integers.
  Kind kind = Kind::constant;
  std::string current = {};               // Empty if the target has no one value for it.
  std::set<std::string> comes_from = {};  // Of a field: the knobs from which the host works it out.

  bool needs_build() const { return kind == Kind::constant || kind == Kind::macro; }
  std::string field() const { return name.starts_with(kFieldPrefix) ? name.substr(kFieldPrefix.size()) : name; }
};

// A value for each knob. An empty one leaves it to the target.
using Candidate = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

// What differs from a plain run of the target.
struct Changes {
  Values constants, macros, fields;
  uint32_t blocks = 0;

  bool needs_build() const { return !constants.empty() || !macros.empty(); }
};

// Rejections that the tuner itself acts on.
inline constexpr const char *kOtherShapes = "other-shapes", *kDerivedField = "derived-field", *kUnjudged = "unjudged";

struct Trial {
  std::string rejection = {};         // Empty if it counts. Otherwise a rule's name, "wrong-result", "build"...
  std::string reason = {};            // One line.
  std::vector<double> times_us = {};  // Predicted, for each case.
  double model_error = 0;             // Relative; 0 if unknown.
  bool checked = true;
  std::optional<size_t> broken_case = {};  // For kOtherShapes.
  std::set<std::string> unmodelled = {};   // As timing::Accuracy::unmodelled.

  bool counts() const { return rejection.empty(); }
  double total_us() const;
};

// "NAME=A,B,C", where an item may be a range: "1..48", "256..4096:256", "64..8192:x2". Throws Error.
Knob parse_knob(std::string_view option);
// A C++ integer literal, perhaps negative.
std::optional<int64_t> integer_of(std::string_view text);

// As a double, since it can be vast.
double size_of(const std::vector<Knob>& knobs);
Candidate baseline_of(const std::vector<Knob>& knobs);
Changes changes_of(const std::vector<Knob>& knobs, const Candidate& candidate);
// -DNAME=VALUE for each.
std::vector<std::string> flags_for(const Values& macros);
// Those that are not empty.
Values values_of(const std::vector<Knob>& knobs, const Candidate& candidate);

}  // namespace ascsim::tune
