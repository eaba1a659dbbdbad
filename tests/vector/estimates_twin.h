// The chip's estimates of 1 / x and 1 / sqrt(x), worked out in integers.
#pragma once

#include "vector/map_twin.h"

namespace ascsim::testing::twin {

// The middle of the interval of x, if each binade has `steps` of them: x is about count / (2 * steps) * 2^exponent.
struct Interval {
  Interval(Real x, int steps)
      : exponent(std::ilogb(x)), count(2 * static_cast<int64_t>(std::ldexp(std::abs(x), -exponent) * steps) + 1) {}
  int exponent;
  int64_t count;
};

inline Real estimated_reciprocal(Real x) {
  if (x == 0 || !std::isfinite(x)) return 1 / x;
  const Interval at(x, 256);
  const int64_t in_512ths = (2 * 512 * 512 / at.count + 1) / 2;
  return std::copysign(std::ldexp(static_cast<Real>(in_512ths), -9 - at.exponent), x);
}

inline Real estimated_rsqrt(Real x) {
  if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
  const Interval at(x, 128);
  const int odd = at.exponent & 1;
  // Down, while half a unit less is still too large.
  int64_t in_512ths = 512;
  while ((2 * in_512ths - 1) * (2 * in_512ths - 1) * (at.count << odd) > int64_t{1024} * 1024 * 256) --in_512ths;
  return std::ldexp(static_cast<Real>(in_512ths), -9 - (at.exponent - odd) / 2);
}

}  // namespace ascsim::testing::twin
