// The 8-bit and 4-bit floats, and complex numbers. The scalar unit only stores them: conversions are instructions.
#pragma once

#include "ascsim/base/float16.h"

namespace ascsim {

// In the order of isa::DType. A value of a 4-bit format holds two numbers, the earlier in its low half.
enum class SmallFormat : uint8_t { e5m2, e4m3, e2m1, e1m2, e8m0, hif8 };

// To nearest; ties go to even, but away from zero in HiFloat8. Of a 4-bit format, the earlier number.
uint8_t narrow_to(SmallFormat format, float value);
float widen_from(SmallFormat format, uint8_t bits);

template <SmallFormat kFormat>
struct SmallFloat {
  static constexpr SmallFormat kSmallFormat = kFormat;
  uint8_t bits;

  SmallFloat() = default;
  SmallFloat(float value) : bits(narrow_to(kFormat, value)) {}
  operator float() const { return widen_from(kFormat, bits); }
};

template <typename Part>
struct Complex {
  using EleType = Part;
  Part real, imag;

  Complex() = default;
  constexpr Complex(Part realPart, Part imagPart) : real(realPart), imag(imagPart) {}
  template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, Part>>>
  constexpr Complex(Number realPart) : real(static_cast<Part>(realPart)), imag(0) {}
  bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
};

template <typename T>
inline constexpr bool kIsSmallFloat = false;
template <SmallFormat kFormat>
inline constexpr bool kIsSmallFloat<SmallFloat<kFormat>> = true;

}  // namespace ascsim
