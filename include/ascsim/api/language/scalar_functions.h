// The device compiler's own min, max, abs and sqrt, which kernels call without a namespace.
//
// Each takes a parameter pack. That is an exact match, which beats a conversion to the C library's int or double, yet
// it loses to std's functions and to any of a program's own, templates included. The parentheses keep out its macros.
#pragma once

#include <type_traits>

#include "ascsim/api/language/types.h"

namespace ascsim::lowering {

template <typename T>
inline constexpr bool kIsNumber = std::is_arithmetic_v<T> || kIsFloat16<T>;

// `Type` is that of kCount numbers if they share one. Otherwise C's conversions decide, with 16-bit floats as float.
template <bool kNumbers, typename... Ts>
struct Common {};
template <typename First, typename... Rest>
struct Common<true, First, Rest...> {
  template <typename T>
  using Widened = std::conditional_t<kIsFloat16<T>, float, T>;
  using Type = std::conditional_t<(std::is_same_v<First, Rest> && ...), First,
                                  std::common_type_t<Widened<First>, Widened<Rest>...>>;
};
template <int kCount, typename... Ts>
using CommonOf = typename Common<sizeof...(Ts) == kCount && (kIsNumber<Ts> && ...), Ts...>::Type;

// The same, for numbers that are all float or narrower floats.
template <int kCount, typename... Ts>
using FloatOf = std::enable_if_t<((std::is_same_v<Ts, float> || kIsFloat16<Ts>)&&...), CommonOf<kCount, Ts...>>;

template <typename T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <typename T>
constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

// An integer narrower than int is promoted, as in any expression, so that the lowest value has a magnitude too.
template <typename T>
constexpr auto magnitude(T value) {
  if constexpr (kIsFloat16<T>) {
    return __builtin_bit_cast(T, static_cast<uint16_t>(__builtin_bit_cast(uint16_t, value) & 0x7fffU));
  } else if constexpr (std::is_floating_point_v<T>) {
    return value <= 0 ? 0 - value : value;
  } else {
    using Promoted = decltype(+value);
    const auto bits = static_cast<std::make_unsigned_t<Promoted>>(value);
    return static_cast<Promoted>(value > T{} ? bits : 0 - bits);
  }
}

}  // namespace ascsim::lowering

template <typename... Ts>
constexpr ascsim::lowering::CommonOf<2, Ts...>(min)(Ts... values) {
  return ascsim::lowering::smaller(static_cast<ascsim::lowering::CommonOf<2, Ts...>>(values)...);
}

template <typename... Ts>
constexpr ascsim::lowering::CommonOf<2, Ts...>(max)(Ts... values) {
  return ascsim::lowering::larger(static_cast<ascsim::lowering::CommonOf<2, Ts...>>(values)...);
}

template <typename... Ts, typename = ascsim::lowering::CommonOf<1, Ts...>>
constexpr auto(abs)(Ts... value) {
  return ascsim::lowering::magnitude(value...);
}

// Host code may count on the C library's double.
#ifdef ASCSIM_DEVICE_PASS
template <typename... Ts>
__aicore__ ascsim::lowering::FloatOf<1, Ts...>(sqrt)(Ts... value) {
  return __builtin_sqrtf(static_cast<float>(value)...);
}
#endif
