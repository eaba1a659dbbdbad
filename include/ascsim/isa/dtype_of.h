// The DType of a C++ type.
#pragma once

#include "ascsim/base/small_floats.h"
#include "ascsim/isa/record.h"

namespace ascsim::isa {

constexpr DType dtype_of(SmallFormat format) {
  return static_cast<DType>(static_cast<int>(DType::e5m2) + static_cast<int>(format));
}

template <typename T>
constexpr DType dtype_of() {
  if constexpr (kIsSmallFloat<T>) return dtype_of(T::kSmallFormat);
  if constexpr (std::is_same_v<T, Complex<half>>) return DType::c32;
  if constexpr (std::is_same_v<T, Complex<float>>) return DType::c64;
  if constexpr (std::is_same_v<T, half>) return DType::f16;
  if constexpr (std::is_same_v<T, bfloat16_t>) return DType::bf16;
  if constexpr (std::is_same_v<T, float>) return DType::f32;
  if constexpr (std::is_same_v<T, double>) return DType::f64;
  if constexpr (std::is_same_v<T, bool>) return DType::boolean;
  if constexpr (std::is_integral_v<T>) {
    const int signed_type = static_cast<int>(DType::s8) + 2 * __builtin_ctz(sizeof(T));
    return static_cast<DType>(signed_type + std::is_unsigned_v<T>);
  }
  return DType::none;
}

}  // namespace ascsim::isa
