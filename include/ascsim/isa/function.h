// What MapOp::function computes, of the sources `a` and `b` and of Map::parameter, `p`.
#pragma once

#include <cstdint>

namespace ascsim::isa {

// Those that take a `limit` give NaN where a source's magnitude is above it. It is `p`.
enum class Function : uint8_t {
  acos,
  acosh,  // limit
  asin,
  asinh,  // limit
  atan,
  atanh,
  cos,  // limit
  cosh,
  digamma,
  erf,
  erfc,
  exp_by_series,  // e^floor(a), times the Taylor series of e^(the rest) up to the power p
  fmod,
  fmod_by_division,  // a - trunc(a / b) * b; limit
  frac,              // limit
  whole,             // By Map::rounding; limit
  hypot,
  lgamma,
  log2,
  log10,
  power,
  power_by_exp,  // e^(b * ln(a))
  integer_power,
  sign,
  sin,  // limit
  sinh,
  tan,  // limit
  tanh,
  tanh_by_exp,  // (e^2a - 1) / (e^2a + 1)
  sigmoid,
  swish,           // a * sigmoid(p * a)
  gelu,            // The approximation by tanh.
  gelu_by_square,  // The approximation by a clipped parabola.
  geglu,           // a * gelu(b)
  reglu,           // a * relu(b)
  swiglu,          // a * swish(b)
};
inline constexpr int kFunctions = static_cast<int>(Function::swiglu) + 1;

}  // namespace ascsim::isa
