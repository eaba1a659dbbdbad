// Element types, and how the compatibility headers name them to the machine.
#pragma once

#include <type_traits>

#include "ascsim/api/language/spaces.h"
#include "ascsim/isa/dtype_of.h"
#include "ascsim_features.h"

namespace AscendC {

// One 4-bit integer. A tensor packs two into a byte, the earlier in the low half.
struct int4b_t {
  int8_t value;

  int4b_t() = default;
  constexpr int4b_t(int number) : value(static_cast<int8_t>(((number & 15) ^ 8) - 8)) {}
  constexpr operator int() const { return value; }
};

// The element type of a tensor's template argument, which may be a TensorTrait.
template <typename T, typename = void>
struct PrimitiveOf {
  using Type = T;
};
template <typename T>
struct PrimitiveOf<T, std::void_t<typename T::LiteType>> {
  using Type = typename T::LiteType;
};
template <typename T>
using PrimT = typename PrimitiveOf<T>::Type;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};
template <typename T, typename U>
struct IsSame : std::is_same<T, U> {};
template <bool condition, typename T, typename U>
struct Conditional : std::conditional<condition, T, U> {};
template <typename T, typename... Supported>
constexpr bool SupportType() {
  return (std::is_same_v<T, Supported> || ...);
}

inline constexpr uint16_t ONE_BLK_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, DEFAULT_C0_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256, ONE_BYTE_BIT_SIZE = 8, MAX_REPEAT_TIMES = 255;
inline constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, BLOCK_CUBE = 16;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

}  // namespace AscendC

namespace ascsim::lowering {

using isa::Site;

template <typename T>
inline constexpr isa::DType kDType = std::is_same_v<std::remove_cv_t<AscendC::PrimT<T>>, AscendC::int4b_t>
                                         ? isa::DType::s4
                                         : isa::dtype_of<std::remove_cv_t<AscendC::PrimT<T>>>();
template <typename T>
inline constexpr uint32_t kBits = isa::bits_of(kDType<T>) == 4 ? 4 : 8 * sizeof(AscendC::PrimT<T>);

template <typename T>
inline constexpr bool kIsFloat16 = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

// Of `count` elements.
template <typename T>
constexpr uint64_t bytes_of(uint64_t count) {
  return kBits<T> == 4 ? count / 2 : count * (kBits<T> / 8);
}

// A value's representation, as records carry scalars.
template <typename T>
uint64_t bits_of_value(const T& value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

// Keeps a parameter out of template deduction.
template <typename T>
using Exactly = typename std::enable_if<true, T>::type;

}  // namespace ascsim::lowering

// The last parameter of every API.
#define ASCSIM_SITE ::ascsim::isa::Site site = ::ascsim::isa::Site::here()

namespace AscendC {
// Short names for the compatibility headers, chosen not to meet users' own.
namespace isa_ = ::ascsim::isa;
namespace lower_ = ::ascsim::lowering;
}  // namespace AscendC
