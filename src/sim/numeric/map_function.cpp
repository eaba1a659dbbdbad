// The elementary functions and activations of the high-level APIs, in float. The coefficients are minimax fits.
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_function.cpp"
#include <hwy/foreach_target.h>

#include <cmath>
#include <numbers>

#include "sim/numeric/exp_log-inl.h"
#include "sim/numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

// pi/2 is the sum of these.
constexpr float kHalfPi = 1.57079637F, kHalfPiLow = -4.37113883e-8F, kHalfPiLowest = -1.71512451e-15F;

Floats one() { return floats(1); }

// e^x - 1, for an x that does not overflow.
Floats exp_minus_one(Floats x) {
  const auto [n, excess] = exp_parts(x);
  const Floats scale = times_power_of_two(one(), n);
  return fused(scale, excess, scale - one());
}

// e^x / 2, which is finite for longer than e^x.
Floats half_exp(Floats x) {
  const auto [n, excess] = exp_parts(x);
  return times_power_of_two(excess + one(), n - one());
}

Floats log_one_plus(Floats x) {
  const Floats sum = one() + x;
  return logarithm(sum) + hn::IfThenZeroElse(hn::IsInf(sum), (x - (sum - one())) / sum);
}

Floats sinh(Floats x) {
  const Floats size = hn::Abs(x), e = exp_minus_one(size);
  return hn::CopySign(hn::IfThenElse(size > floats(20), half_exp(size), floats(0.5F) * (e + e / (e + one()))), x);
}

Floats cosh(Floats x) {
  const Floats half = half_exp(hn::Abs(x));
  return half + floats(0.25F) / half;
}

// Near 0 the difference cancels. Beyond 10 the result is 1 in float.
Floats tanh_by_exp(Floats x) {
  const Floats e = exponential(at_most(x + x, 20));
  return (e - one()) / (e + one());
}

Floats tanh(Floats x) {
  const Floats e = exp_minus_one(at_most(hn::Abs(x + x), 20));
  return hn::CopySign(e / (e + floats(2)), x);
}

// ln(x + sqrt(x^2 +- 1)), given how far that sum is above 1 for an x whose square does not hide the 1.
Floats area(Floats x, Floats excess) {
  const FloatMask large = x > floats(4096);
  return log_one_plus(hn::IfThenElse(large, x - one(), excess)) + hn::IfThenElseZero(large, floats(0.693147181F));
}

Floats asinh(Floats x) {
  const Floats size = hn::Abs(x), square = x * x;
  return hn::CopySign(area(size, size + square / (one() + hn::Sqrt(one() + square))), x);
}

Floats acosh(Floats x) {
  const Floats excess = x - one();
  return hn::IfThenElse(x < one(), nans(), area(x, excess + hn::Sqrt(excess * (x + one()))));
}

// Atanh.md promises nothing below 0.001. There 1 + x loses the low bits of x, as it does in the usual formula.
Floats atanh(Floats x) {
  const Floats size = hn::IfThenElse(hn::Abs(x) > floats(0.001F), hn::Abs(x), one() + hn::Abs(x) - one());
  return hn::CopySign(floats(0.5F) * log_one_plus((size + size) / (one() - size)), x);
}

Floats log2(Floats x) {
  const auto [n, f] = log_parts(x);
  return with_log_limits(x, fused(f + log_remainder(f), floats(1.44269504F), n));
}

Floats log10(Floats x) {
  const auto [n, f] = log_parts(x);
  const Floats small = fused(n, floats(-1.43209888e-8F), (f + log_remainder(f)) * floats(0.434294482F));
  return with_log_limits(x, fused(n, floats(0.30103001F), small));
}

struct SineAndCosine {
  Floats sine, cosine;
};

// For |x| up to 10^5.
SineAndCosine sine_and_cosine(Floats x) {
  const Floats shifter = floats(0x1.8p23F), shifted = fused(x, floats(0.636619772F), shifter), n = shifter - shifted;
  const Floats r = fused(n, floats(kHalfPiLowest), fused(n, floats(kHalfPiLow), fused(n, floats(kHalfPi), x))),
               z = r * r;
  const Floats sine = fused(r * z, polynomial(z, -0.16666654F, 0.008332105F, -0.00019507612F), r);
  const Floats cosine = polynomial(z, 1.0F, -0.5F, 0.041666646F, -0.0013887301F, 2.4430665e-05F);
  // The low bits of `shifted` count quarter turns.
  const Ints quarter = as_ints(shifted);
  const FloatMask swapped = sign_is_set(as_floats(hn::ShiftLeft<31>(quarter)));
  const auto sign_of = [](Ints turns) HWY_ATTR { return as_floats(hn::ShiftLeft<31>(hn::ShiftRight<1>(turns))); };
  const Floats odd = hn::Xor(hn::IfThenElse(swapped, cosine, sine), sign_of(quarter));
  return {hn::IfThenElse(x == floats(0), x, odd),
          hn::Xor(hn::IfThenElse(swapped, sine, cosine), sign_of(quarter + ints(1)))};
}

// Takes the C library's value in the rare lanes of `where`.
template <typename Exact>
Floats patched(Floats result, FloatMask where, Floats x, Floats y, Exact exact) {
  if (HWY_LIKELY(hn::AllFalse(FloatTag(), where))) return result;
  float lanes[4][kFloatLanes];
  hn::StoreU(result, FloatTag(), lanes[0]);
  hn::StoreU(hn::IfThenElseZero(where, one()), FloatTag(), lanes[1]);
  hn::StoreU(x, FloatTag(), lanes[2]);
  hn::StoreU(y, FloatTag(), lanes[3]);
  for (size_t i = 0; i < kFloatLanes; ++i) {
    if (lanes[1][i] != 0) lanes[0][i] = static_cast<float>(exact(lanes[2][i], lanes[3][i]));
  }
  return hn::LoadU(FloatTag(), lanes[0]);
}

// Only dav-3510's RADIAN_REDUCTION reaches that far.
Floats with_large_angles(Floats x, Floats result, double (*exact)(double)) {
  return patched(result, hn::Abs(x) > floats(1e5F), x, x, [=](double angle, double) { return exact(angle); });
}

Floats sin(Floats x) { return with_large_angles(x, sine_and_cosine(x).sine, std::sin); }
Floats cos(Floats x) { return with_large_angles(x, sine_and_cosine(x).cosine, std::cos); }
Floats tan(Floats x) {
  const auto [sine, cosine] = sine_and_cosine(x);
  return with_large_angles(x, sine / cosine, std::tan);
}

Floats complement(Floats angle) { return floats(kHalfPi) - (angle - floats(kHalfPiLow)); }

// asin(size) up to 1/2, and above that acos(size).
Floats smaller_arc(Floats size) {
  const FloatMask large = size > floats(0.5F);
  const Floats z = hn::IfThenElse(large, floats(0.5F) * (one() - size), size * size);
  const Floats root = hn::IfThenElse(large, hn::Sqrt(z), size);
  const Floats arc =
      fused(root * z, polynomial(z, 0.16666754F, 0.07495253F, 0.04547591F, 0.024152815F, 0.042210512F), root);
  return hn::IfThenElse(large, arc + arc, arc);
}

Floats asin(Floats x) {
  const Floats arc = smaller_arc(hn::Abs(x));
  return hn::CopySign(hn::IfThenElse(hn::Abs(x) > floats(0.5F), complement(arc), arc), x);
}

Floats acos(Floats x) {
  const Floats arc = smaller_arc(hn::Abs(x));
  const Floats outer = hn::IfThenElse(x > floats(0), arc, floats(2) * complement(floats(0.5F) * arc));
  return hn::IfThenElse(hn::Abs(x) > floats(0.5F), outer, complement(hn::CopySign(arc, x)));
}

Floats atan(Floats x) {
  const FloatMask large = hn::Abs(x) > one();
  const Floats t = hn::IfThenElse(large, one() / hn::Abs(x), hn::Abs(x)), z = t * t;
  const Floats arc = fused(t * z,
                           polynomial(z, -0.33333302F, 0.19998631F, -0.14265175F, 0.1095725F, -0.084185906F,
                                      0.05822075F, -0.031442773F, 0.011057849F, -0.001825803F),
                           t);
  return hn::CopySign(hn::IfThenElse(large, complement(arc), arc), x);
}

// erfc(|x|) = e^(-x^2) * t * P(t - 1/2), with t = 2 / (2 + |x|).
Floats gaussian_tail(Floats x) {
  const Floats size = at_most(hn::Abs(x), 10.2F), t = floats(2) / (floats(2) + size);
  const Floats scaled =
      t * polynomial(t - floats(0.5F), 0.51079136F, 0.68716085F, 0.55894274F, 0.14574707F, -0.17201565F, -0.10301369F,
                     0.09731512F, 0.046783023F, -0.06756453F, 0.011347411F);
  const Floats square = size * size, lost = fused(hn::Neg(size), size, square);
  return exponential(hn::Neg(square)) * fused(scaled, lost, scaled);
}

Floats erfc(Floats x) {
  const Floats tail = gaussian_tail(x);
  return hn::IfThenElse(x < floats(0), floats(2) - tail, tail);
}

Floats erf(Floats x) {
  const Floats near = x * polynomial(x * x, 1.1283791F, -0.3761221F, 0.11278726F, -0.026646348F, 0.004787779F,
                                     -0.00044458386F, -4.0393275e-05F);
  // erfc(4) already vanishes beside 1, and larger arguments would only make slow subnormals.
  return hn::IfThenElse(hn::Abs(x) < one(), near, hn::CopySign(one() - gaussian_tail(at_most(hn::Abs(x), 4)), x));
}

// (2^n * (1 + f))^y in double, by the series of atanh and of exp. Plain arithmetic, which the compiler vectorises.
HWY_INLINE float raised(double n, double f, double y) {
  const double s = f / (2 + f), z = s * s;
  const double series = 1 + z * (1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9 + z * (1. / 11 + z * (1. / 13))))));
  const double t = y * (n + 2 * std::numbers::log2e * s * series);
  const double shifted = t + 0x1.8p52, r = (t - (shifted - 0x1.8p52)) * std::numbers::ln2;
  const double tail = 1. / 120 + r * (1. / 720 + r * (1. / 5040 + r * (1. / 40320 + r * (1. / 362880))));
  const double scale = __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, shifted) + 1023) << 52);
  return static_cast<float>((1 + r * (1 + r * (0.5 + r * (1. / 6 + r * (1. / 24 + r * tail))))) * scale);
}

Floats raised_in_double(Floats x, Floats y) {
  const auto [n, f] = log_parts(x);
  float lanes[4][kFloatLanes];
  hn::StoreU(n, FloatTag(), lanes[0]);
  hn::StoreU(f, FloatTag(), lanes[1]);
  hn::StoreU(y, FloatTag(), lanes[2]);
  for (size_t i = 0; i < kFloatLanes; ++i) lanes[3][i] = raised(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(FloatTag(), lanes[3]);
}

Floats raised_by_exp(Floats x, Floats y) { return exponential(y * logarithm(x)); }

// `raise` takes a positive base.
template <Floats (*raise)(Floats, Floats)>
Floats power(const LaneInputs& in) {
  const Floats x = in.a, y = in.b;
  const auto [n, f] = log_parts(hn::Abs(x));
  const Floats size = raise(hn::Abs(x), y), half_y = y * floats(0.5F);
  const Floats of_negative =
      hn::IfThenElse(round_down(y) == y, hn::IfThenElse(round_down(half_y) == half_y, size, hn::Neg(size)), nans());
  // These lanes stay well inside the range of double.
  const FloatMask ordinary = hn::And(hn::And(hn::Abs(x) > floats(0), hn::Abs(x) < floats(kInfinity)),
                                     hn::Abs(y) * (hn::Abs(n) + hn::Abs(f + f)) < floats(1000));
  return patched(hn::IfThenElse(x < floats(0), of_negative, size), hn::Not(ordinary), x, y,
                 [](double base, double exponent) { return std::pow(base, exponent); });
}

Floats exp_by_series(const LaneInputs& in) {
  const Floats whole = round_down(in.a), rest = hn::IfThenZeroElse(hn::IsInf(in.a), in.a - whole);
  Floats sum = one();
  for (auto power = static_cast<int>(hn::GetLane(in.parameter)); power > 0; --power) {
    sum = fused(sum, rest * floats(1.0F / static_cast<float>(power)), one());
  }
  return exponential(whole) * sum;
}

// Where the page calls the result invalid, NaN lets no test pass by luck.
Floats within(Floats limit, Floats x) { return hn::IfThenElse(hn::Abs(x) > limit, nans(), x); }

Floats fmod_by_division(const LaneInputs& in) {
  const Floats a = within(in.parameter, in.a), b = within(in.parameter, in.b), times = round_toward_zero(a / b);
  return hn::IfThenElse(times == floats(0), a, a - times * b);
}

Floats whole(const LaneInputs& in) {
  const Floats x = within(in.parameter, in.a) + floats(0);
  return in.rounding == isa::Rounding::down ? round_down(x)
         : in.rounding == isa::Rounding::up ? round_up(x)
                                            : round_toward_zero(x);
}

Floats frac(Floats x) { return x - round_toward_zero(x); }
Floats sign(Floats x) { return hn::IfThenElseZero(hn::Abs(x) > floats(0), hn::CopySign(one(), x)); }

// gain * sigmoid(x). Beyond 20 the sigmoid is 1 in float.
Floats gated(Floats gain, Floats x) { return gain / (one() + exponential(hn::Neg(at_most(x, 20)))); }

Floats sigmoid(Floats x) { return gated(one(), x); }
Floats gelu(Floats x) { return gated(x, x * fused(x * x, floats(0.0713548163F), floats(1.59576912F))); }

Floats gelu_by_square(Floats x) {
  const Floats gap = at_most(floats(0.7071F) * hn::Abs(x), 1.769F) - floats(1.769F), tail = floats(0.1444F) * gap * gap;
  return x * hn::IfThenElse(x < floats(0), tail, one() - tail);
}

Floats swish(const LaneInputs& in) { return gated(in.a, in.parameter * in.a); }
Floats geglu(const LaneInputs& in) { return in.a * gelu(in.b); }
Floats reglu(const LaneInputs& in) { return in.a * hn::IfThenZeroElse(in.b <= floats(0), in.b); }
Floats swiglu(const LaneInputs& in) { return in.a * gated(in.b, in.parameter * in.b); }

template <Floats (*function)(Floats)>
Floats of_first(const LaneInputs& in) {
  return function(in.a);
}
template <Floats (*function)(Floats)>
constexpr MapRoutine kUnary = map_floats<float, float, 1, of_first<function>>;

template <Floats (*function)(Floats)>
Floats of_limited(const LaneInputs& in) {
  return function(within(in.parameter, in.a));
}
template <Floats (*function)(Floats)>
constexpr MapRoutine kLimited = map_floats<float, float, 1, of_limited<function>>;

Floats square(Floats x) { return x * x; }

void any_power(const MapCall& call) {
  const bool squares = call.b == nullptr && call.scalar == __builtin_bit_cast(uint32_t, 2.0F);
  (squares ? kUnary<square> : map_floats<float, float, 2, power<raised_in_double>>)(call);
}

void list_functions(MapRoutines& routines) {
  using isa::Function;
  routines.function(Function::acos) = kUnary<acos>;
  routines.function(Function::acosh) = kLimited<acosh>;
  routines.function(Function::asin) = kUnary<asin>;
  routines.function(Function::asinh) = kLimited<asinh>;
  routines.function(Function::atan) = kUnary<atan>;
  routines.function(Function::atanh) = kUnary<atanh>;
  routines.function(Function::cos) = kLimited<cos>;
  routines.function(Function::cosh) = kUnary<cosh>;
  routines.function(Function::erf) = kUnary<erf>;
  routines.function(Function::erfc) = kUnary<erfc>;
  routines.function(Function::frac) = kLimited<frac>;
  routines.function(Function::log2) = kUnary<log2>;
  routines.function(Function::log10) = kUnary<log10>;
  routines.function(Function::sign) = kUnary<sign>;
  routines.function(Function::sin) = kLimited<sin>;
  routines.function(Function::sinh) = kUnary<sinh>;
  routines.function(Function::tan) = kLimited<tan>;
  routines.function(Function::tanh) = kUnary<tanh>;
  routines.function(Function::sigmoid) = kUnary<sigmoid>;
  routines.function(Function::gelu) = kUnary<gelu>;
  routines.function(Function::gelu_by_square) = kUnary<gelu_by_square>;
  routines.function(Function::tanh_by_exp) = kUnary<tanh_by_exp>;
  routines.function(Function::exp_by_series) = map_floats<float, float, 1, exp_by_series>;
  routines.function(Function::fmod_by_division) = map_floats<float, float, 2, fmod_by_division>;
  routines.function(Function::whole) = map_floats<float, float, 1, whole>;
  routines.function(Function::power) = any_power;
  routines.function(Function::power_by_exp) = map_floats<float, float, 2, power<raised_by_exp>>;
  routines.function(Function::swish) = map_floats<float, float, 1, swish>;
  routines.function(Function::geglu) = map_floats<float, float, 2, geglu>;
  routines.function(Function::reglu) = map_floats<float, float, 2, reglu>;
  routines.function(Function::swiglu) = map_floats<float, float, 2, swiglu>;
}

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ASCSIM_EXPORT_ROUTINES(list_function_routines, list_functions)
#endif
