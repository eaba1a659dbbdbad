// The mathematics of SIMT code for half and bfloat16_t, alone and in pairs, and conversions with a rounding mode.
#pragma once

#include "ascsim/api/simt/threads.h"
#include "ascsim/isa/map.h"

namespace ascsim::lowering {

template <typename T>
using Narrow = std::enable_if_t<kIsFloat16<T>, T>;

template <typename To, typename From>
To converted(From value, isa::Rounding rounding, bool saturates) {
  return value_of_bits<To>(isa::convert(bits_of_value(value), kDType<To>, kDType<From>, rounding, saturates));
}

}  // namespace ascsim::lowering

using __asc_fp8x2_storage_t = uint16_t;
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };

namespace ascsim::intrinsics {

// Each is computed in float, from `x`, `y` and `z`, and rounded once more.
#define ASCSIM_NARROW_UNARY(name, pair_name, result) \
  template <typename T>                              \
  lowering::Narrow<T> name(T narrow) {               \
    const auto x = static_cast<float>(narrow);       \
    return static_cast<T>(result);                   \
  }                                                  \
  template <typename T>                              \
  Pair<T> pair_name(Pair<T> a) {                     \
    return {name(a.x), name(a.y)};                   \
  }
#define ASCSIM_NARROW_BINARY(name, pair_name, result)                         \
  template <typename T>                                                       \
  lowering::Narrow<T> name(T first, T second) {                               \
    const auto x = static_cast<float>(first), y = static_cast<float>(second); \
    return static_cast<T>(result);                                            \
  }                                                                           \
  template <typename T>                                                       \
  Pair<T> pair_name(Pair<T> a, Pair<T> b) {                                   \
    return {name(a.x, b.x), name(a.y, b.y)};                                  \
  }
#define ASCSIM_NARROW_FUNCTION(name, result) ASCSIM_NARROW_UNARY(h##name, h2##name, result)
ASCSIM_NARROW_FUNCTION(ceil, __builtin_ceilf(x))
ASCSIM_NARROW_FUNCTION(floor, __builtin_floorf(x))
ASCSIM_NARROW_FUNCTION(rint, __builtin_rintf(x))
ASCSIM_NARROW_FUNCTION(trunc, __builtin_truncf(x))
ASCSIM_NARROW_FUNCTION(cos, __builtin_cosf(x))
ASCSIM_NARROW_FUNCTION(sin, __builtin_sinf(x))
ASCSIM_NARROW_FUNCTION(tanh, __builtin_tanhf(x))
ASCSIM_NARROW_FUNCTION(exp, __builtin_expf(x))
ASCSIM_NARROW_FUNCTION(exp2, __builtin_exp2f(x))
ASCSIM_NARROW_FUNCTION(exp10, __builtin_powf(10, x))
ASCSIM_NARROW_FUNCTION(log, __builtin_logf(x))
ASCSIM_NARROW_FUNCTION(log2, __builtin_log2f(x))
ASCSIM_NARROW_FUNCTION(log10, __builtin_log10f(x))
ASCSIM_NARROW_FUNCTION(rcp, 1 / x)
ASCSIM_NARROW_FUNCTION(sqrt, __builtin_sqrtf(x))
ASCSIM_NARROW_FUNCTION(rsqrt, 1 / __builtin_sqrtf(x))
ASCSIM_NARROW_UNARY(__habs, __habsx2, __builtin_fabsf(x))
ASCSIM_NARROW_UNARY(__hneg, __hnegx2, -x)
ASCSIM_NARROW_BINARY(__hadd, __haddx2, x + y)
ASCSIM_NARROW_BINARY(__hsub, __hsubx2, x - y)
ASCSIM_NARROW_BINARY(__hmul, __hmulx2, x* y)
ASCSIM_NARROW_BINARY(__hdiv, __hdivx2, x / y)
ASCSIM_NARROW_BINARY(__hmax, __hmaxx2, x == y ? (__builtin_signbit(x) ? y : x) : __builtin_fmaxf(x, y))
ASCSIM_NARROW_BINARY(__hmin, __hminx2, x == y ? (__builtin_signbit(x) ? x : y) : __builtin_fminf(x, y))
ASCSIM_NARROW_BINARY(__hmax_nan, __hmaxx2_nan, x != x || y != y ? x + y : static_cast<float>(__hmax(first, second)))
ASCSIM_NARROW_BINARY(__hmin_nan, __hminx2_nan, x != x || y != y ? x + y : static_cast<float>(__hmin(first, second)))
#undef ASCSIM_NARROW_FUNCTION
#undef ASCSIM_NARROW_BINARY
#undef ASCSIM_NARROW_UNARY

template <typename T>
lowering::Narrow<T> __hfma(T x, T y, T z) {
  return static_cast<T>(round_to_odd(static_cast<double>(x) * static_cast<double>(y) + static_cast<double>(z)));
}
template <typename T>
lowering::Narrow<T> __hfma_relu(T x, T y, T z) {
  const T sum = __hfma(x, y, z);
  return sum < 0 ? T(0) : sum;
}
template <typename T>
Pair<T> __hfmax2(Pair<T> a, Pair<T> b, Pair<T> c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <typename T>
Pair<T> __hfmax2_relu(Pair<T> a, Pair<T> b, Pair<T> c) {
  return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)};
}
// The pairs are complex numbers.
template <typename T>
Pair<T> __hcmadd(Pair<T> a, Pair<T> b, Pair<T> c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

template <typename T, typename = lowering::Narrow<T>>
bool __hisnan(T x) {
  return __builtin_isnan(static_cast<float>(x));
}
template <typename T, typename = lowering::Narrow<T>>
bool __hisinf(T x) {
  return __builtin_isinf(static_cast<float>(x));
}
template <typename T>
Pair<T> __isnanx2(Pair<T> a) {
  return {T(__hisnan(a.x)), T(__hisnan(a.y))};
}

// A name that ends in `u` is also true of NaN.
#define ASCSIM_NARROW_COMPARISON(name, result)                                            \
  template <typename T, typename = lowering::Narrow<T>>                                   \
  bool __h##name(T x, T y) {                                                              \
    return result;                                                                        \
  }                                                                                       \
  template <typename T>                                                                   \
  Pair<T> __h##name##x2(Pair<T> a, Pair<T> b) {                                           \
    return {T(__h##name(a.x, b.x)), T(__h##name(a.y, b.y))};                              \
  }                                                                                       \
  template <typename T>                                                                   \
  bool __hb##name##x2(Pair<T> a, Pair<T> b) {                                             \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                    \
  }                                                                                       \
  template <typename T>                                                                   \
  unsigned int __h##name##x2_mask(Pair<T> a, Pair<T> b) {                                 \
    return (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0); \
  }
#define ASCSIM_NARROW_COMPARISONS(name, op)                  \
  ASCSIM_NARROW_COMPARISON(name, x == x && y == y && x op y) \
  ASCSIM_NARROW_COMPARISON(name##u, x != x || y != y || x op y)
ASCSIM_NARROW_COMPARISONS(eq, ==)
ASCSIM_NARROW_COMPARISONS(ne, !=)
ASCSIM_NARROW_COMPARISONS(lt, <)
ASCSIM_NARROW_COMPARISONS(le, <=)
ASCSIM_NARROW_COMPARISONS(gt, >)
ASCSIM_NARROW_COMPARISONS(ge, >=)
#undef ASCSIM_NARROW_COMPARISONS
#undef ASCSIM_NARROW_COMPARISON

// Conversions. The suffix is the rounding, and then `_sat` if a float result saturates.
#define ASCSIM_CONVERT(name, To, From, rounding, saturates) \
  inline To name(From value) { return lowering::converted<To>(value, isa::Rounding::rounding, saturates); }
#define ASCSIM_CONVERT_PAIR(name, To, From, rounding, saturates)                   \
  inline Pair<To> name(From value) {                                               \
    return {lowering::converted<To>(value.x, isa::Rounding::rounding, saturates),  \
            lowering::converted<To>(value.y, isa::Rounding::rounding, saturates)}; \
  }
#define ASCSIM_ROUNDINGS(DEFINE, name, To, From, suffix, saturates) \
  DEFINE(name##_rn##suffix, To, From, nearest_even, saturates)      \
  DEFINE(name##_rna##suffix, To, From, nearest_away, saturates)     \
  DEFINE(name##_rd##suffix, To, From, down, saturates)              \
  DEFINE(name##_ru##suffix, To, From, up, saturates)                \
  DEFINE(name##_rz##suffix, To, From, toward_zero, saturates)
#define ASCSIM_SATURATING(DEFINE, name, To, From)   \
  ASCSIM_ROUNDINGS(DEFINE, name, To, From, , false) \
  ASCSIM_ROUNDINGS(DEFINE, name, To, From, _sat, true)
#define ASCSIM_BOTH_MODES(DEFINE, name, To, From, rounding) \
  DEFINE(name, To, From, rounding, false)                   \
  DEFINE(name##_sat, To, From, rounding, true)
#define ASCSIM_WITH_INTEGER(name, T, integer, Integer)                        \
  ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __##name##2##integer, Integer, T, , false) \
  ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __##integer##2##name, T, Integer, , false)
#define ASCSIM_CONVERSIONS(name, T)                                  \
  ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __##name##2##name, T, T, , false) \
  ASCSIM_WITH_INTEGER(name, T, int, int)                             \
  ASCSIM_WITH_INTEGER(name, T, uint, unsigned int)                   \
  ASCSIM_WITH_INTEGER(name, T, ll, long long)                        \
  ASCSIM_WITH_INTEGER(name, T, ull, unsigned long long)
ASCSIM_CONVERSIONS(float, float)
ASCSIM_CONVERSIONS(half, half)
ASCSIM_CONVERSIONS(bfloat16, bfloat16_t)
ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __int2half, half, int, _sat, true)
ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __uint2half, half, unsigned int, _sat, true)
ASCSIM_ROUNDINGS(ASCSIM_CONVERT, __half2bfloat16, bfloat16_t, half, , false)
ASCSIM_SATURATING(ASCSIM_CONVERT, __bfloat162half, half, bfloat16_t)
ASCSIM_SATURATING(ASCSIM_CONVERT, __float2half, half, float)
ASCSIM_SATURATING(ASCSIM_CONVERT, __float2bfloat16, bfloat16_t, float)
ASCSIM_SATURATING(ASCSIM_CONVERT_PAIR, __float22half2, half, float2)
ASCSIM_SATURATING(ASCSIM_CONVERT_PAIR, __float22bfloat162, bfloat16_t, float2)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT, __float2half_ro, half, float, odd)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT_PAIR, __float22half2_ro, half, float2, odd)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT_PAIR, __float22hif82_rna, hifloat8_t, float2, nearest_away)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT_PAIR, __float22hif82_rh, hifloat8_t, float2, hybrid)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT_PAIR, __half22hif82_rna, hifloat8_t, half2, nearest_away)
ASCSIM_BOTH_MODES(ASCSIM_CONVERT_PAIR, __half22hif82_rh, hifloat8_t, half2, hybrid)
ASCSIM_CONVERT_PAIR(__hif822half2, half, hifloat8x2_t, none, false)
#undef ASCSIM_CONVERSIONS
#undef ASCSIM_WITH_INTEGER
#undef ASCSIM_BOTH_MODES
#undef ASCSIM_SATURATING
#undef ASCSIM_ROUNDINGS
#undef ASCSIM_CONVERT_PAIR
#undef ASCSIM_CONVERT

inline float2 __hif822float2(hifloat8x2_t a) { return {a.x, a.y}; }
inline float2 __e4m3x22float2(float8_e4m3x2_t a) { return {a.x, a.y}; }
inline float2 __e5m2x22float2(float8_e5m2x2_t a) { return {a.x, a.y}; }
inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 a, __asc_saturation_t saturation,
                                                       __asc_fp8_interpretation_t format) {
  const auto narrowed = [&](float value) {
    return isa::convert(lowering::bits_of_value(value), format == __ASC_E4M3 ? isa::DType::e4m3 : isa::DType::e5m2,
                        isa::DType::f32, isa::Rounding::nearest_even, saturation == __ASC_SATFINITE);
  };
  return static_cast<__asc_fp8x2_storage_t>(narrowed(a.x) | narrowed(a.y) << 8);
}

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned int __float_as_uint(float x) { return __builtin_bit_cast(unsigned int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned int x) { return __builtin_bit_cast(float, x); }

#define ASCSIM_PAIRS(name, T)                                                                                \
  inline T __float2##name(float x) { return static_cast<T>(x); }                                             \
  inline float __##name##2float(T x) { return static_cast<float>(x); }                                       \
  inline T __ushort_as_##name(unsigned short x) { return __builtin_bit_cast(T, x); }                         \
  inline float2 __##name##22float2(Pair<T> a) { return {static_cast<float>(a.x), static_cast<float>(a.y)}; } \
  inline Pair<T> __floats2##name##2_rn(float x, float y) { return {static_cast<T>(x), static_cast<T>(y)}; }  \
  inline Pair<T> __float2##name##2_rn(float x) { return __floats2##name##2_rn(x, x); }                       \
  inline Pair<T> __halves2##name##2(T x, T y) { return {x, y}; }                                             \
  inline Pair<T> __##name##2##name##2(T x) { return {x, x}; }                                                \
  inline T __low2##name(Pair<T> a) { return a.x; }                                                           \
  inline T __high2##name(Pair<T> a) { return a.y; }                                                          \
  inline float __low2float(Pair<T> a) { return static_cast<float>(a.x); }                                    \
  inline float __high2float(Pair<T> a) { return static_cast<float>(a.y); }                                   \
  inline Pair<T> __low2##name##2(Pair<T> a) { return {a.x, a.x}; }                                           \
  inline Pair<T> __high2##name##2(Pair<T> a) { return {a.y, a.y}; }                                          \
  inline Pair<T> __lows2##name##2(Pair<T> a, Pair<T> b) { return {a.x, b.x}; }                               \
  inline Pair<T> __highs2##name##2(Pair<T> a, Pair<T> b) { return {a.y, b.y}; }                              \
  inline Pair<T> __lowhigh2highlow(Pair<T> a) { return {a.y, a.x}; }
ASCSIM_PAIRS(half, half)
ASCSIM_PAIRS(bfloat16, bfloat16_t)
#undef ASCSIM_PAIRS

}  // namespace ascsim::intrinsics
