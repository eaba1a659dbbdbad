// A struct from its bytes at compile time, for constant tilings (guide/编程指南/高级编程/AOT编译优化.md).
#pragma once

#include <cstddef>
#include <cstdint>

template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t at[sizeof(T)];
  } copy = {};
  for (size_t i = 0; i < sizeof(T); ++i) copy.at[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}
