// The mathematics of SIMT code for float and integers (api/SIMT-API/数学函数). Where the C library has a function, that
// is the one that runs, and those here are found only if it has none.
#pragma once

#include "ascsim/api/simt/threads.h"

namespace ascsim::lowering {

// Those that the C library may lack. They are computed in double.
enum class Special : uint8_t { sinpi, cospi, tanpi, erfinv, erfcinv, erfcx, bessel_i0, bessel_i1 };
double special_function(Special which, double x);

template <typename... Floats>
float norm_of(Floats... values) {
  if ((__builtin_isinf(values) || ...)) return __builtin_inff();
  return static_cast<float>(__builtin_sqrt(((static_cast<double>(values) * values) + ...)));
}

}  // namespace ascsim::lowering

namespace ascsim::intrinsics {

#define ASCSIM_SPECIAL(name, which) \
  inline float name(float x) { return static_cast<float>(lowering::special_function(lowering::Special::which, x)); }
ASCSIM_SPECIAL(sinpif, sinpi)
ASCSIM_SPECIAL(cospif, cospi)
ASCSIM_SPECIAL(tanpif, tanpi)
ASCSIM_SPECIAL(erfinvf, erfinv)
ASCSIM_SPECIAL(erfcinvf, erfcinv)
ASCSIM_SPECIAL(erfcxf, erfcx)
ASCSIM_SPECIAL(cyl_bessel_i0f, bessel_i0)
ASCSIM_SPECIAL(cyl_bessel_i1f, bessel_i1)
#undef ASCSIM_SPECIAL

template <typename T>
void sincospif(float x, T* sine, T* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
inline float normcdff(float x) { return static_cast<float>(__builtin_erfc(x * -0.70710678118654752) / 2); }
inline float normcdfinvf(float x) {
  return static_cast<float>(lowering::special_function(lowering::Special::erfcinv, 2.0 * x) * -1.4142135623730951);
}
inline float rsqrtf(float x) { return static_cast<float>(1 / __builtin_sqrt(x)); }
inline float rcbrtf(float x) { return static_cast<float>(1 / __builtin_cbrt(x)); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float rhypotf(float x, float y) { return 1 / lowering::norm_of(x, y); }
inline float norm3df(float a, float b, float c) { return lowering::norm_of(a, b, c); }
inline float norm4df(float a, float b, float c, float d) { return lowering::norm_of(a, b, c, d); }
inline float rnorm3df(float a, float b, float c) { return 1 / norm3df(a, b, c); }
inline float rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
template <typename T>
float normf(int count, T* values) {
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    if (__builtin_isinf(values[i])) return __builtin_inff();
    sum += static_cast<double>(values[i]) * values[i];
  }
  return static_cast<float>(__builtin_sqrt(sum));
}
template <typename T>
float rnormf(int count, T* values) {
  return 1 / normf(count, values);
}
inline bool isfinite(float x) { return __builtin_isfinite(x); }
inline bool isinf(float x) { return __builtin_isinf(x); }
inline bool isnan(float x) { return x != x; }
inline int signbit(float x) { return __builtin_signbit(x) != 0; }

template <typename T>
int __popc(T x) {
  return __builtin_popcountll(static_cast<std::make_unsigned_t<T>>(x));
}
template <typename T>
int __clz(T x) {
  return x == 0 ? 8 * sizeof(T) : __builtin_clzll(static_cast<std::make_unsigned_t<T>>(x)) - 8 * (8 - sizeof(T));
}
template <typename T>
int __ffs(T x) {
  return __builtin_ffsll(x);
}
template <typename T>
T __brev(T x) {
  std::make_unsigned_t<T> reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned int __byte_perm(unsigned int x, unsigned int y, unsigned int selector) {
  unsigned int result = 0;
  for (int i = 0; i < 4; ++i) result |= ((uint64_t{y} << 32 | x) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
inline unsigned int __sad(int x, int y, unsigned int z) { return z + (x > y ? 0U + x - y : 0U + y - x); }
inline unsigned int __usad(unsigned int x, unsigned int y, unsigned int z) { return z + (x > y ? x - y : y - x); }
inline int __hadd(int x, int y) { return static_cast<int>((int64_t{x} + y) >> 1); }
inline int __rhadd(int x, int y) { return static_cast<int>((int64_t{x} + y + 1) >> 1); }
inline unsigned int __uhadd(unsigned int x, unsigned int y) { return (uint64_t{x} + y) >> 1; }
inline unsigned int __urhadd(unsigned int x, unsigned int y) { return (uint64_t{x} + y + 1) >> 1; }
inline unsigned int __umul24(unsigned int x, unsigned int y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) {
  const auto low_bits = [](unsigned int bits) { return int64_t{static_cast<int>(bits << 8) >> 8}; };
  return static_cast<int>(low_bits(x) * low_bits(y));
}
inline long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
inline unsigned long long __mul_i32toi64(unsigned int x, unsigned int y) { return uint64_t{x} * y; }
inline int __mulhi(int x, int y) { return static_cast<int>(int64_t{x} * y >> 32); }
inline unsigned int __umulhi(unsigned int x, unsigned int y) { return uint64_t{x} * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return static_cast<long long>(__int128_t{x} * y >> 64); }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t{x} * y >> 64; }

#define ASCSIM_EXTREMES(prefix, T)                         \
  inline T prefix##max(T x, T y) { return x > y ? x : y; } \
  inline T prefix##min(T x, T y) { return x < y ? x : y; }
ASCSIM_EXTREMES(u, unsigned int)
ASCSIM_EXTREMES(ll, long long)
ASCSIM_EXTREMES(ull, unsigned long long)
#undef ASCSIM_EXTREMES

}  // namespace ascsim::intrinsics
