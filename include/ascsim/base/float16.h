// half and bfloat16_t. Device code has clang's own types. Host code has structs of the same layout, on which g++ and
// clang agree.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascsim {

// IEEE 754 binary16. Narrowing rounds to nearest, ties to even.
struct Binary16 {
  static float widen(uint16_t bits) {
    const uint32_t sign = uint32_t{bits & 0x8000U} << 16, magnitude = uint32_t{bits & 0x7fffU} << 13;
    if (magnitude >= 0x0f800000U) return __builtin_bit_cast(float, sign | 0x7f800000U | magnitude);
    // Scaling by 2^112 moves the exponent's bias, and normalises subnormals.
    return __builtin_bit_cast(float, sign | magnitude) * 0x1p112F;
  }
  static constexpr uint16_t narrow(float value) {
    const auto bits = __builtin_bit_cast(uint32_t, value);
    const uint32_t sign = bits >> 16 & 0x8000U, magnitude = bits & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return static_cast<uint16_t>(sign | 0x7e00U | (magnitude >> 13 & 0x3ffU));
    if (magnitude >= 0x477ff000U) return static_cast<uint16_t>(sign | 0x7c00U);
    if (magnitude < 0x38800000U) {
      // Adding 0.5 leaves the value, rounded to units of 2^-24, in the low bits.
      const float shifted = __builtin_bit_cast(float, magnitude) + 0.5F;
      return static_cast<uint16_t>(sign | (__builtin_bit_cast(uint32_t, shifted) & 0x7ffU));
    }
    return static_cast<uint16_t>(sign | (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1U)) >> 13);
  }
};

struct Brain16 {
  static float widen(uint16_t bits) { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
  static constexpr uint16_t narrow(float value) {
    const auto bits = __builtin_bit_cast(uint32_t, value);
    if ((bits & 0x7fffffffU) > 0x7f800000U) return static_cast<uint16_t>(bits >> 16 | 0x40U);
    return static_cast<uint16_t>((bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
  }
};

// Rounds to odd, so that a second rounding to 16 bits gives what a single one would.
constexpr float round_to_odd(double value) {
  const auto rounded = static_cast<float>(value);
  const auto bits = __builtin_bit_cast(uint32_t, rounded);
  if (rounded == value || rounded != rounded || (bits & 1U) != 0) return rounded;
  return __builtin_bit_cast(float, (value > 0 ? rounded > value : rounded < value) ? bits - 1 : bits + 1);
}

#ifdef ASCSIM_DEVICE_PASS
// The host names its type when it asks for an instance of a kernel.
template <typename Format>
using Float16 = std::conditional_t<std::is_same_v<Format, Binary16>, _Float16, __bf16>;
#else
template <typename Format>
struct Float16 {
  uint16_t bits;

  Float16() = default;
  constexpr Float16(float value) : bits(Format::narrow(value)) {}
  template <typename Number, std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>, int> = 0>
  constexpr Float16(Number value) : bits(Format::narrow(round_to_odd(static_cast<double>(value)))) {}
  template <typename Other>
  explicit Float16(Float16<Other> value) : Float16(static_cast<float>(value)) {}

  static constexpr Float16 from_bits(uint16_t pattern) { return __builtin_bit_cast(Float16, pattern); }

  // Arithmetic and comparison go through float.
  operator float() const { return Format::widen(bits); }
  operator float() const volatile { return Format::widen(bits); }
  constexpr Float16 operator-() const { return from_bits(bits ^ 0x8000U); }
  Float16& operator+=(float other) { return *this = *this + other; }
  Float16& operator-=(float other) { return *this = *this - other; }
  Float16& operator*=(float other) { return *this = *this * other; }
  Float16& operator/=(float other) { return *this = *this / other; }
};

// Two of a kind give that kind. These are templates, so that `half * float` stays the built-in operator.
#define ASCSIM_FLOAT16_OPERATOR(op)                                   \
  template <typename Format>                                          \
  Float16<Format> operator op(Float16<Format> a, Float16<Format> b) { \
    return static_cast<float>(a) op static_cast<float>(b);            \
  }
ASCSIM_FLOAT16_OPERATOR(+)
ASCSIM_FLOAT16_OPERATOR(-)
ASCSIM_FLOAT16_OPERATOR(*)
ASCSIM_FLOAT16_OPERATOR(/)
#undef ASCSIM_FLOAT16_OPERATOR
#endif

}  // namespace ascsim

#ifdef ASCSIM_DEVICE_PASS
using half = _Float16;
#ifdef ASCSIM_NO_BFLOAT16
#define bfloat16_t __bf16  // Until the end of prelude/builtin.h.
#else
using bfloat16_t = __bf16;
#endif
#else
using half = ascsim::Float16<ascsim::Binary16>;
using bfloat16_t = ascsim::Float16<ascsim::Brain16>;
#endif
