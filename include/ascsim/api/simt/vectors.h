// Short vectors (guide/编程指南/语言扩展层/SIMT-BuiltIn关键字.md). One of three elements has the room of four.
#pragma once

#include "ascsim/api/language/small_types.h"

#define ASCSIM_SHORT_VECTORS(name, T)                                   \
  struct alignas(2 * sizeof(T)) name##2 {                               \
    T x, y;                                                             \
  };                                                                    \
  struct alignas(4 * sizeof(T)) name##3 {                               \
    T x, y, z;                                                          \
  };                                                                    \
  struct alignas(4 * sizeof(T)) name##4 {                               \
    T x, y, z, w;                                                       \
  };                                                                    \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCSIM_SHORT_VECTORS(char, signed char)
ASCSIM_SHORT_VECTORS(uchar, unsigned char)
ASCSIM_SHORT_VECTORS(short, short)
ASCSIM_SHORT_VECTORS(ushort, unsigned short)
ASCSIM_SHORT_VECTORS(int, int)
ASCSIM_SHORT_VECTORS(uint, unsigned int)
ASCSIM_SHORT_VECTORS(long, long)
ASCSIM_SHORT_VECTORS(ulong, unsigned long)
ASCSIM_SHORT_VECTORS(longlong, long long)
ASCSIM_SHORT_VECTORS(ulonglong, unsigned long long)
ASCSIM_SHORT_VECTORS(float, float)
#undef ASCSIM_SHORT_VECTORS

namespace ascsim {

// Two of a narrow float.
template <typename T>
struct alignas(2 * sizeof(T)) Pair {
  T x, y;

#define ASCSIM_PAIR_OPERATOR(op)                                                                               \
  friend Pair operator op(Pair a, Pair b) { return {static_cast<T>(a.x op b.x), static_cast<T>(a.y op b.y)}; } \
  friend Pair& operator op##=(Pair& a, Pair b) { return a = a op b; }
  ASCSIM_PAIR_OPERATOR(+)
  ASCSIM_PAIR_OPERATOR(-)
  ASCSIM_PAIR_OPERATOR(*)
  ASCSIM_PAIR_OPERATOR(/)
#undef ASCSIM_PAIR_OPERATOR
  friend Pair operator-(Pair a) { return {-a.x, -a.y}; }
  friend Pair& operator++(Pair& a) { return a += Pair{1, 1}; }
  friend Pair& operator--(Pair& a) { return a -= Pair{1, 1}; }
  friend Pair operator++(Pair& a, int) {
    const Pair before = a;
    return ++a, before;
  }
  friend Pair operator--(Pair& a, int) {
    const Pair before = a;
    return --a, before;
  }
};

}  // namespace ascsim

using half2 = ascsim::Pair<half>;
using bfloat16x2_t = ascsim::Pair<bfloat16_t>;
using hifloat8x2_t = ascsim::Pair<hifloat8_t>;
using float8_e4m3x2_t = ascsim::Pair<fp8_e4m3fn_t>;
using float8_e5m2x2_t = ascsim::Pair<fp8_e5m2_t>;

constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
