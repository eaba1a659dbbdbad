// The scalar unit's own operations, under their present and their older names (基础API/标量计算).
#pragma once

#include "ascsim/api/system/support.h"
#include "ascsim/api/vector/cast.h"
#include "ascsim/isa/scalar.h"

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

namespace ascsim::lowering {

uint16_t half_bits_rounded_to_odd(float value);
// Saturates; NaN gives 0.
int32_t round_to_int32(float value, AscendC::RoundMode mode);

inline void expect_scalar_operation(const char* name, Site site) {
  expect_offered(ASCSIM_FEATURE(scalar_bit_operations), name, "compute it with plain C++ operators", site);
}
inline void expect_scalar_bfloat16(Site site) {
  expect_offered(ASCSIM_FEATURE(scalar_bfloat16_casts), "scalar Cast between float and bfloat16_t",
                 "a bfloat16_t is the upper 16 bits of a float, rounded to nearest even", site);
}

// An argument of a helper that many kernels also define for themselves. It needs a conversion, so theirs wins.
template <typename Integer>
struct Yielding {
  template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, Integer>>>
  constexpr Yielding(Number number) : value(static_cast<Integer>(number)) {}
  Integer value;
};

template <typename Integer>
constexpr Integer divide_up_or_zero(int64_t value, int64_t divisor) {
  return divisor == 0 ? 0 : static_cast<Integer>((value + divisor - 1) / divisor);
}

template <typename Value, typename Divisor>
constexpr auto divide_up(Value value, Divisor divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}

template <typename... Ts>
struct TwoIntegers {};
template <typename Left, typename Right>
struct TwoIntegers<Left, Right> : std::enable_if<std::is_integral_v<Left> && std::is_integral_v<Right>, Left> {};
template <typename... Ts>
using FirstOfTwoIntegers = typename TwoIntegers<Ts...>::type;

}  // namespace ascsim::lowering

namespace AscendC {

template <int countValue>
int64_t GetBitCount(uint64_t valueIn, ASCSIM_SITE) {
  lower_::expect_scalar_operation("GetBitCount", site);
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_popcountll(countValue == 1 ? valueIn : ~valueIn);
}
template <int countValue>
int64_t GetSFFValue(uint64_t valueIn, ASCSIM_SITE) {
  lower_::expect_scalar_operation("GetSFFValue", site);
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_ffsll(static_cast<int64_t>(countValue == 1 ? valueIn : ~valueIn)) - 1;
}
inline int64_t CountLeadingZero(uint64_t valueIn, ASCSIM_SITE) {
  lower_::expect_scalar_operation("CountLeadingZero", site);
  return valueIn == 0 ? 64 : __builtin_clzll(valueIn);
}
inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn, ASCSIM_SITE) {
  lower_::expect_scalar_operation("CountBitsCntSameAsSignBit", site);
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

inline bfloat16_t Cast(const float& fVal, ASCSIM_SITE) {
  lower_::expect_scalar_bfloat16(site);
  return fVal;
}
inline float Cast(const bfloat16_t& bVal, ASCSIM_SITE) {
  lower_::expect_scalar_bfloat16(site);
  return bVal;
}
template <typename T, typename U, RoundMode roundMode>
U Cast(T valueIn, ASCSIM_SITE) {
  lower_::expect_scalar_operation("scalar Cast with a rounding mode", site);
  if constexpr (std::is_same_v<U, half>) {
    static_assert(std::is_same_v<T, float> && roundMode == RoundMode::CAST_ODD,
                  "the scalar Cast to half takes a float and CAST_ODD [unsupported-type]");
    return __builtin_bit_cast(half, lower_::half_bits_rounded_to_odd(valueIn));
  } else {
    static_assert(std::is_same_v<T, float> && std::is_same_v<U, int32_t>,
                  "the scalar Cast takes float to half or int32_t [unsupported-type]");
    lower_::expect_offered(roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_ROUND,
                           "scalar Cast to int32_t in this mode",
                           "it has CAST_RINT, CAST_FLOOR, CAST_CEIL and CAST_ROUND; static_cast truncates", site);
    return lower_::round_to_int32(valueIn, roundMode);
  }
}

template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn, ASCSIM_SITE) {
  return GetBitCount<countValue>(valueIn, site);
}
template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn, ASCSIM_SITE) {
  return GetSFFValue<countValue>(valueIn, site);
}
inline int64_t ScalarCountLeadingZero(uint64_t valueIn, ASCSIM_SITE) { return CountLeadingZero(valueIn, site); }
template <typename T, typename U, RoundMode roundMode>
U ScalarCast(T valueIn, ASCSIM_SITE) {
  return Cast<T, U, roundMode>(valueIn, site);
}
inline bfloat16_t ToBfloat16(const float& fVal, ASCSIM_SITE) { return Cast(fVal, site); }
inline float ToFloat(const bfloat16_t& bVal, ASCSIM_SITE) { return Cast(bVal, site); }

constexpr int32_t CeilDivision(lower_::Yielding<int32_t> num1, lower_::Yielding<int32_t> num2) {
  return lower_::divide_up_or_zero<int32_t>(num1.value, num2.value);
}
// No page describes these three, but the vendor's examples use them.
constexpr uint32_t DivCeil(lower_::Yielding<uint32_t> a, lower_::Yielding<uint32_t> b) {
  return lower_::divide_up_or_zero<uint32_t>(a.value, b.value);
}
constexpr uint32_t Ceil(lower_::Yielding<uint32_t> a, lower_::Yielding<uint32_t> b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(lower_::Yielding<uint32_t> a, lower_::Yielding<uint32_t> b) {
  return DivCeil(a, b) * b.value;
}

// Nor these two. They take a pack, so that a kernel's own templates of these names win, and give the first argument's
// type.
template <typename... Integers>
constexpr lower_::FirstOfTwoIntegers<Integers...> CeilDiv(Integers... numbers) {
  return lower_::divide_up(numbers...);
}
template <typename... Integers>
constexpr lower_::FirstOfTwoIntegers<Integers...> CeilAlign(Integers... numbers) {
  return lower_::divide_up(numbers...) * (static_cast<void>(0), ..., +numbers);
}

template <int count = 1>
void Nop(ASCSIM_SITE) {
  lower_::expect_api("Nop", site);
}

template <typename T>
T ReadGmByPassDCache(__gm__ T* addr, ASCSIM_SITE) {
  isa_::announce_uncached("ReadGmByPassDCache", isa_::raw_address(isa_::Space::gm, addr), lower_::kDType<T>,
                          isa_::ScalarUse::load, site);
  return __atomic_load_n(lower_::plain(addr), __ATOMIC_ACQUIRE);
}
template <typename T>
void WriteGmByPassDCache(__gm__ T* addr, lower_::Exactly<T> value, ASCSIM_SITE) {
  isa_::announce_uncached("WriteGmByPassDCache", isa_::raw_address(isa_::Space::gm, addr), lower_::kDType<T>,
                          isa_::ScalarUse::store, site);
  __atomic_store_n(lower_::plain(addr), value, __ATOMIC_RELEASE);
}

}  // namespace AscendC
