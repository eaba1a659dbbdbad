// The kinds of values that a careful author tries, beside ordinary ones.
#pragma once

#include <array>

#include "tools/test/elements.h"

namespace ascsim::test {

// Those that find the most mistakes come first.
enum class ValueKind : uint8_t {
  ordinary,
  large,     // Exp and squares in half overflow; integers are past what half holds exactly.
  zeros,     // Whole rows of them.
  nan,       // Among ordinary values.
  tiny,      // Near the usual epsilons.
  ties,      // A few round numbers, so that inputs equal each other and thresholds.
  huge,      // Past 2^24 and 2^32.
  infinite,  // Among ordinary values.
  wide,      // Where activations level off.
  negative,  // All far below zero.
  offset,    // A small spread around a large mean.
  extremes,  // The ends of an integer type.
  minute,    // Below the usual epsilons.
  lowest,    // All below the numbers that stand in for minus infinity, such as -65504 and -1e9.
  positive,  // From 0 to 1, where logarithms, roots and inverse functions are defined.
};
inline constexpr std::array kValueKindNames = {"ordinary", "large",    "zeros",    "nan",    "tiny",
                                               "ties",     "huge",     "infinite", "wide",   "negative",
                                               "offset",   "extremes", "minute",   "lowest", "positive"};

inline const char* name_of(ValueKind kind) { return kValueKindNames.at(static_cast<size_t>(kind)); }
// Throws Error, listing the kinds.
ValueKind value_kind_named(std::string_view name);

inline bool is_finite(ValueKind kind) { return kind != ValueKind::nan && kind != ValueKind::infinite; }

struct ValueRange {
  double low, high;  // Both are included.

  bool operator==(const ValueRange&) const = default;
};

// What a tensor's values of that kind are drawn from; nothing if its type has no such values.
std::optional<ValueRange> range_of(ValueKind kind, const Scalars& scalars);

}  // namespace ascsim::test
