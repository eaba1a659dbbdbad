// What Reciprocal and Rsqrt give before dav-3510: 9 significant bits, from the middle of the interval that holds the
// input. This matches every value on the two pages (基础算术/Reciprocal.md, Rsqrt.md), and their boundary values.
#if defined(ASCSIM_NUMERIC_ESTIMATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERIC_ESTIMATES_INL_H
#undef ASCSIM_NUMERIC_ESTIMATES_INL_H
#else
#define ASCSIM_NUMERIC_ESTIMATES_INL_H
#endif

#include "sim/numeric/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

// exact(x * scale), where only kBits of the argument's fraction count, and that of the result is rounded to 8.
// Both must be normal floats, but for zero, infinity and NaN.
template <int kBits, typename Exact>
HWY_INLINE Floats estimate(Floats x, Floats scale, Exact exact) {
  constexpr int32_t kInterval = 1 << (23 - kBits), kStep = 1 << (23 - 8);
  const Floats middle = as_floats(hn::Or(hn::And(as_ints(x * scale), ints(-kInterval)), ints(kInterval / 2)));
  const FloatMask ordinary = hn::And(hn::Abs(x) > floats(0), hn::Abs(x) < floats(kInfinity));
  const Floats result = exact(hn::IfThenElse(ordinary, middle, x));
  const Floats rounded = as_floats(hn::And(as_ints(result) + ints(kStep / 2), ints(-kStep)));
  return hn::IfThenElse(result == result, rounded, result);
}

// The power of two `small_factor`, or for a large x its inverse.
HWY_INLINE Floats toward_one(Floats x, float small_factor) {
  return hn::IfThenElse(hn::Abs(x) < floats(1), floats(small_factor), floats(1 / small_factor));
}

// Even a subnormal result, in float or half, has room for its 9 bits.
HWY_INLINE Floats reciprocal_estimate(Floats x) {
  const Floats scale = toward_one(x, 0x1p32F);
  return estimate<8>(x, scale, [](Floats middle) HWY_ATTR { return floats(1) / middle; }) * scale;
}

HWY_INLINE Floats rsqrt_estimate(Floats x) {
  return estimate<7>(x, toward_one(x, 0x1p32F), [](Floats middle) HWY_ATTR { return floats(1) / hn::Sqrt(middle); }) *
         toward_one(x, 0x1p16F);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
