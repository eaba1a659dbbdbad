// Rounded division. A divisor of 0 leaves the dividend, and an alignment of 0 gives 0.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <typename T>
constexpr typename std::enable_if<std::is_integral<T>::value, T>::type FloorDiv(T x, T y) {
  return y == 0 ? x : x / y;
}

template <typename T>
constexpr typename std::enable_if<std::is_integral<T>::value, T>::type CeilDiv(T x, T y) {
  return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0));
}

template <typename T>
constexpr typename std::enable_if<std::is_integral<T>::value, T>::type FloorAlign(T x, T align) {
  return FloorDiv(x, align) * align;
}

template <typename T>
constexpr typename std::enable_if<std::is_integral<T>::value, T>::type CeilAlign(T x, T align) {
  return CeilDiv(x, align) * align;
}

template <typename T>
typename std::enable_if<std::is_floating_point<T>::value, bool>::type IsFloatEqual(T a, T b) {
  return std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
