// The device compiler's own min and max, which kernels call without a namespace.
#pragma once

#include <type_traits>

// With two type parameters these lose to std::min and to a program's own. The parentheses keep out its macros.
template <typename A, typename B, typename = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>>>
constexpr std::common_type_t<A, B>(min)(const A& a, const B& b) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}

template <typename A, typename B, typename = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>>>
constexpr std::common_type_t<A, B>(max)(const A& a, const B& b) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}
