#include "tools/test/value_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ascsim::test {
namespace {

ValueRange either_side(double magnitude) { return {-magnitude, magnitude}; }

std::optional<ValueRange> range_of_floats(ValueKind kind, ge::DataType dtype) {
  const bool is_half = dtype == ge::DT_FLOAT16;
  switch (kind) {
    case ValueKind::large:
      return either_side(1000);
    case ValueKind::tiny:
      return either_side(1e-3);
    case ValueKind::ties:
      return either_side(8);
    case ValueKind::huge:
      return is_half ? std::nullopt : std::optional(either_side(1e10));
    case ValueKind::wide:
      return either_side(30);
    case ValueKind::negative:
      return ValueRange{-1000, -100};
    case ValueKind::offset:  // The type must still tell many values of the spread apart.
      return is_half ? ValueRange{99, 101} : dtype == ge::DT_BF16 ? ValueRange{15, 17} : ValueRange{999, 1001};
    case ValueKind::extremes:
      return std::nullopt;
    case ValueKind::minute:
      return is_half ? std::nullopt : std::optional(either_side(1e-6));
    case ValueKind::lowest:
      return is_half ? ValueRange{-60000, -20000} : ValueRange{-1e11, -1e10};
    case ValueKind::positive:
      return ValueRange{0.01, 0.99};
    default:
      return either_side(2);
  }
}

std::optional<ValueRange> range_of_integers(ValueKind kind, const Scalars& scalars) {
  const int bits = 8 * static_cast<int>(scalars.size()) - (scalars.is_signed() ? 1 : 0);
  const auto up_to = [&](double magnitude) { return ValueRange{scalars.is_signed() ? -magnitude : 0, magnitude}; };
  switch (kind) {
    case ValueKind::ordinary:
    case ValueKind::zeros:
      return up_to(scalars.is_signed() ? 50 : 100);
    case ValueKind::large:  // Sums fit 16 bits, and products 32.
      return bits > 8 ? std::optional(up_to(16000)) : std::nullopt;
    case ValueKind::ties:
      return up_to(4);
    case ValueKind::huge:  // Sums fit, and a double holds every value.
      return bits > 16 ? std::optional(up_to(std::ldexp(1, std::min(bits - 2, 52)))) : std::nullopt;
    case ValueKind::negative:
      return scalars.is_signed() ? std::optional(ValueRange{-100, -10}) : std::nullopt;
    case ValueKind::extremes:
      return ValueRange{up_to(std::ldexp(1, bits)).low, std::ldexp(1, bits) - 1};
    default:
      return std::nullopt;
  }
}

}  // namespace

ValueKind value_kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(kValueKindNames, name);
  if (found == kValueKindNames.end())
    throw Error(
        fmt::format("--inputs: '{}' is no kind of values; they are {}", name, fmt::join(kValueKindNames, ", ")));
  return static_cast<ValueKind>(found - kValueKindNames.begin());
}

std::optional<ValueRange> range_of(ValueKind kind, const Scalars& scalars) {
  if (scalars.is_float()) return range_of_floats(kind, scalars.dtype());
  if (scalars.dtype() != ge::DT_BOOL) return range_of_integers(kind, scalars);
  return kind == ValueKind::ordinary || kind == ValueKind::zeros ? std::optional(ValueRange{0, 1}) : std::nullopt;
}

}  // namespace ascsim::test
