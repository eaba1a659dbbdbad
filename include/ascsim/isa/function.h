// What MapOp::function computes, of the sources `a` and `b` and of Map::parameter, `p`.
#pragma once

#include <cstdint>

namespace ascsim::isa {

enum class Function : uint8_t {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atanh,
  cos,
  cosh,
  digamma,
  erf,
  erfc,
  fmod,
  frac,
  hypot,
  lgamma,
  log2,
  log10,
  power,
  integer_power,
  sign,
  sin,
  sinh,
  tan,
  tanh,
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
