// The exponential and the logarithm over the whole of float, subnormals included. The coefficients are minimax fits.
#if defined(ASCSIM_NUMERIC_EXP_LOG_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERIC_EXP_LOG_INL_H
#undef ASCSIM_NUMERIC_EXP_LOG_INL_H
#else
#define ASCSIM_NUMERIC_EXP_LOG_INL_H
#endif

#include "sim/numeric/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

// ln 2 in two parts. Multiples of the first by an exponent are exact.
inline constexpr float kLn2High = 0.693145751953125F, kLn2Low = 1.42860682e-6F;

// The constant term comes first.
template <typename... Higher>
HWY_INLINE Floats polynomial(Floats x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return floats(constant);
  } else {
    return fused(polynomial(x, higher...), x, floats(constant));
  }
}

// x * 2^n, rounded once, for a whole n from -252 to 254 and an x near 1.
HWY_INLINE Floats times_power_of_two(Floats x, Floats n) {
#if HWY_TARGET == HWY_AVX3
  return Floats{_mm512_maskz_scalef_ps(0xffff, x.raw, n.raw)};
#else
  const Ints whole = hn::ConvertTo(IntTag(), hn::IfThenElseZero(n == n, n)), first = hn::ShiftRight<1>(whole);
  return x * as_floats(hn::ShiftLeft<23>(first + ints(127))) * as_floats(hn::ShiftLeft<23>(whole - first + ints(127)));
#endif
}

// e^x = 2^n * (1 + excess)
struct ExpParts {
  Floats n, excess;
};

HWY_INLINE ExpParts exp_parts(Floats x) {
  x = at_most(at_least(x, -105.0F), 90.0F);
  const Floats shifter = floats(0x1.8p23F), n = fused(x, floats(1.44269504F), shifter) - shifter;
  const Floats r = fused(n, floats(-kLn2Low), fused(n, floats(-kLn2High), x));
  return {n, fused(r * r, polynomial(r, 0.49999994F, 0.16666521F, 0.041668262F, 0.00836867F, 0.0013821025F), r)};
}

// Within 1 ulp.
HWY_INLINE Floats exponential(Floats x) {
  const ExpParts parts = exp_parts(x);
  return times_power_of_two(parts.excess + floats(1), parts.n);
}

// A positive finite x = 2^n * (1 + excess), with 1 + excess between the square roots of 1/2 and 2.
HWY_INLINE ExpParts log_parts(Floats x) {
  const FloatMask subnormal = x < floats(0x1p-126F);
  const Ints bits = as_ints(hn::IfThenElse(subnormal, x * floats(0x1p23F), x));
  const Ints n = hn::ShiftRight<23>(bits - ints(0x3f3504f3));
  return {hn::ConvertTo(FloatTag(), n) - hn::IfThenElseZero(subnormal, floats(23)),
          as_floats(bits - hn::ShiftLeft<23>(n)) - floats(1)};
}

// ln(1 + f) - f, for the excess of log_parts.
HWY_INLINE Floats log_remainder(Floats f) {
  return f * f *
         polynomial(f, -0.5F, 0.3333333F, -0.25000823F, 0.20001246F, -0.1662332F, 0.14201431F, -0.13160281F,
                    0.12763403F, -0.07636081F);
}

// A logarithm's `value` where x is positive and finite, and otherwise what IEEE 754 asks for.
HWY_INLINE Floats with_log_limits(Floats x, Floats value) {
  const Floats outside = hn::IfThenElse(x == floats(0), floats(-kInfinity), nans());
  return hn::IfThenElse(x > floats(0), hn::IfThenElse(x == floats(kInfinity), x, value), outside);
}

// Within 1 ulp.
HWY_INLINE Floats logarithm(Floats x) {
  const auto [n, f] = log_parts(x);
  return with_log_limits(x, fused(n, floats(kLn2High), f + fused(n, floats(kLn2Low), log_remainder(f))));
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
