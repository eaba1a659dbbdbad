// Number formats in long double, and Highway's targets, for the tests of element-wise operations.
#pragma once

#include "sim/numeric/targets.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "sim/numeric/map.h"
#include "support/kernel_test.h"

namespace ascsim::testing::twin {

using isa::DType;
using isa::Rounding;
using Real = long double;

// Runs `body` with the routines of every compiled target that this CPU has.
inline void on_every_target(const std::function<void()>& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    numeric::choose_map_routines();
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
  numeric::choose_map_routines();
}

inline int fraction_bits(DType type) {
  return type == DType::f16 ? 10 : type == DType::bf16 ? 7 : type == DType::f32 ? 23 : 52;
}
inline int top_exponent(DType type) { return type == DType::f16 ? 15 : type == DType::f64 ? 1023 : 127; }
inline uint64_t all_ones(DType type) { return ~uint64_t{0} >> (64 - isa::bits_of(type)); }
inline bool is_unsigned(DType type) { return isa::name_of(type)[0] == 'u'; }

inline Real value_of(uint64_t bits, DType type) {
  const int width = isa::bits_of(type);
  const bool top = (bits >> (width - 1) & 1) != 0;
  if (!isa::is_float(type)) return top && !is_unsigned(type) ? bits - std::ldexp(1.0L, width) : bits;
  const int digits = fraction_bits(type), bias = top_exponent(type);
  const auto field = static_cast<int>(bits >> digits & (2 * bias + 1));
  const Real fraction = std::ldexp(static_cast<Real>(bits & ((uint64_t{1} << digits) - 1)), -digits);
  if (field == 2 * bias + 1 && fraction != 0) return NAN;
  const Real magnitude = field == 2 * bias + 1 ? INFINITY
                         : field == 0          ? std::ldexp(fraction, 1 - bias)
                                               : std::ldexp(1 + fraction, field - bias);
  return top ? -magnitude : magnitude;
}

inline Real whole(Real x, Rounding rounding) {
  if (rounding == Rounding::down) return std::floor(x);
  if (rounding == Rounding::up) return std::ceil(x);
  if (rounding == Rounding::nearest_away) return std::round(x);
  if (rounding == Rounding::toward_zero) return std::trunc(x);
  if (rounding == Rounding::odd) return std::fmod(std::floor(x), 2) != 0 ? std::floor(x) : std::ceil(x);
  return std::nearbyint(x);
}

// Integers saturate.
inline uint64_t bits_of(Real x, DType type, Rounding rounding = Rounding::none) {
  const int width = isa::bits_of(type);
  if (!isa::is_float(type)) {
    const Real range = std::ldexp(1.0L, width), low = is_unsigned(type) ? 0 : -range / 2;
    const Real value = std::isnan(x) ? 0 : std::clamp(whole(x, rounding), low, low + range - 1);
    return static_cast<uint64_t>(value < 0 ? value + range : value);
  }
  if (std::isnan(x)) return all_ones(type) >> 1;
  const int digits = fraction_bits(type), bias = top_exponent(type);
  const uint64_t sign = uint64_t{std::signbit(x)} << (width - 1), infinity = uint64_t(2 * bias + 1) << digits;
  if (std::isinf(x)) return sign | infinity;
  const int exponent = x == 0 ? 1 - bias : std::max(std::ilogb(x), 1 - bias);
  const auto units = static_cast<uint64_t>(std::abs(whole(std::ldexp(x, digits - exponent), rounding)));
  const uint64_t magnitude = (uint64_t(std::min(exponent, bias + 1) + bias - 1) << digits) + units;
  const bool stays_finite = std::abs(whole(std::copysign(1.75L, x), rounding)) == 1;
  return sign | std::min(magnitude, infinity - stays_finite);
}

inline Real rounded(Real x, DType type) { return value_of(bits_of(x, type), type); }

inline uint64_t get(const uint8_t* elements, uint64_t index, DType type) {
  const uint32_t width = isa::bits_of(type);
  uint64_t bits = 0;
  std::memcpy(&bits, elements + index * width / 8, (width + 7) / 8);
  return bits >> (index * width % 8) & all_ones(type);
}

inline void put(uint8_t* elements, uint64_t index, DType type, uint64_t bits) {
  const uint32_t width = isa::bits_of(type);
  if (width == 4) bits = index % 2 == 0 ? (elements[index / 2] & 0xf0) | bits : (elements[index / 2] & 15) | bits << 4;
  std::memcpy(elements + index * width / 8, &bits, (width + 7) / 8);
}

// Special values, small ones, ties, and arbitrary bits.
inline uint64_t sample(std::mt19937_64& random, DType type) {
  static constexpr Real kSpecial[] = {0,       1,      0.5,    1.5,     2.5,           0.49999997F, INFINITY,
                                      NAN,     65504,  65519,  65520,   3.4028235e38F, 127.5,       255.5,
                                      32767.5, 0x1p31, 0x1p63, 0x1p-24, 0x1p-25,       0x1p-149,    0x1p-126,
                                      88.7,    100,    4098,   33554434};
  const Real sign = random() % 2 != 0 ? 1 : -1;
  switch (random() % 5) {
    case 0:
      return bits_of(sign * kSpecial[random() % std::size(kSpecial)], type);
    case 1:
      return bits_of(sign * (random() % 40000) / (isa::is_float(type) ? 4096 : 1024), type);
    case 2:
      return bits_of(
          sign * std::ldexp(static_cast<Real>(random() >> (38 + random() % 18)), static_cast<int>(random() % 40) - 30),
          type);
    default:
      return random() & all_ones(type);
  }
}

// The distance between two values of a floating-point type, in units of the last place.
inline uint64_t ulps_apart(uint64_t a, uint64_t b, DType type) { return (a > b ? a - b : b - a) & all_ones(type); }

inline uint8_t* unified_buffer() { return isa::core().memory[static_cast<int>(isa::Space::ub)]; }

inline isa::Address at(uint32_t offset) {
  return {unified_buffer() + offset, isa::kUnknownRoom, isa::kNoBuffer, isa::Space::ub, 0};
}

template <typename T>
AscendC::LocalTensor<T> tensor(uint32_t offset, uint32_t count = 256) {
  return {AscendC::TPosition::VECCALC, offset, count};
}

}  // namespace ascsim::testing::twin
