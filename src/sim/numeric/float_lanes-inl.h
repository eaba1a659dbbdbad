// Vectors of float, and their conversions from and to the narrower types, with the same bits on every target.
// Highway's own conversions to bfloat16, and its portable half, rounding and MulAdd, do not give that.
#if defined(ASCSIM_NUMERIC_FLOAT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERIC_FLOAT_LANES_INL_H
#undef ASCSIM_NUMERIC_FLOAT_LANES_INL_H
#else
#define ASCSIM_NUMERIC_FLOAT_LANES_INL_H
#endif

#include "sim/numeric/targets.h"

#include <hwy/highway.h>

#include <cstring>
#include <limits>

#include "ascsim/base/float16.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using FloatMask = hn::Mask<FloatTag>;
inline constexpr size_t kFloatLanes = hn::MaxLanes(FloatTag());
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats floats(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Ints ints(int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Floats as_floats(Ints bits) { return hn::BitCast(FloatTag(), bits); }
HWY_INLINE Ints as_ints(Floats value) { return hn::BitCast(IntTag(), value); }
HWY_INLINE FloatMask sign_is_set(Floats x) { return hn::RebindMask(FloatTag(), as_ints(x) < ints(0)); }

// The one NaN that computations give. CPUs differ in which operand's NaN they pass on.
HWY_INLINE Floats nans() { return as_floats(ints(0x7fffffff)); }
HWY_INLINE Floats canonical(Floats x) { return hn::IfThenElse(x == x, x, nans()); }

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Floats fused(Floats a, Floats b, Floats c) { return floats(__builtin_fmaf(a.raw, b.raw, c.raw)); }
HWY_INLINE Floats round_even(Floats x) { return floats(__builtin_rintf(x.raw)); }
HWY_INLINE Floats round_down(Floats x) { return floats(__builtin_floorf(x.raw)); }
HWY_INLINE Floats round_up(Floats x) { return floats(__builtin_ceilf(x.raw)); }
HWY_INLINE Floats round_toward_zero(Floats x) { return floats(__builtin_truncf(x.raw)); }
#else
// a * b + c, rounded once.
HWY_INLINE Floats fused(Floats a, Floats b, Floats c) { return hn::MulAdd(a, b, c); }
HWY_INLINE Floats round_even(Floats x) { return hn::Round(x); }
HWY_INLINE Floats round_down(Floats x) { return hn::Floor(x); }
HWY_INLINE Floats round_up(Floats x) { return hn::Ceil(x); }
HWY_INLINE Floats round_toward_zero(Floats x) { return hn::Trunc(x); }
#endif

// Both keep a NaN in `x`.
HWY_INLINE Floats at_most(Floats x, float limit) { return hn::IfThenElse(x > floats(limit), floats(limit), x); }
HWY_INLINE Floats at_least(Floats x, float limit) { return hn::IfThenElse(x < floats(limit), floats(limit), x); }

// NaN if either is, and -0 is less than +0.
HWY_INLINE Floats maximum(Floats a, Floats b) {
  return hn::IfThenElse(hn::And(a == a, b == b), hn::And(hn::Max(a, b), hn::Max(b, a)), nans());
}
HWY_INLINE Floats minimum(Floats a, Floats b) {
  return hn::IfThenElse(hn::And(a == a, b == b), hn::Or(hn::Min(a, b), hn::Min(b, a)), nans());
}

// A whole vector, or its first `count` lanes; the others are zero, and their memory is not touched.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_lanes(Tag tag, const uint8_t* from, size_t count) {
  using Lane = hn::TFromD<Tag>;
  const auto* lanes = reinterpret_cast<const Lane*>(from);
  if (__builtin_constant_p(count) && count == hn::MaxLanes(Tag())) return hn::LoadU(tag, lanes);
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, lanes);
#else
  Lane buffer[hn::MaxLanes(Tag())] = {};
  std::memcpy(buffer, from, count * sizeof(Lane));
  return hn::LoadU(tag, buffer);
#endif
}

template <typename Tag>
HWY_INLINE void store_lanes(hn::Vec<Tag> value, Tag tag, uint8_t* to, size_t count) {
  using Lane = hn::TFromD<Tag>;
  auto* lanes = reinterpret_cast<Lane*>(to);
  if (__builtin_constant_p(count) && count == hn::MaxLanes(Tag())) return hn::StoreU(value, tag, lanes);
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(value, hn::FirstN(tag, count), tag, lanes);
#else
  Lane buffer[hn::MaxLanes(Tag())];
  hn::StoreU(value, tag, buffer);
  std::memcpy(to, buffer, count * sizeof(Lane));
#endif
}

using Bits16Tag = hn::Rebind<uint16_t, FloatTag>;
using Bits16 = hn::Vec<Bits16Tag>;

// T is half or bfloat16_t.
template <typename T>
HWY_INLINE Floats widen(Bits16 bits) {
  if constexpr (std::is_same_v<T, ::bfloat16_t>) {
    return as_floats(hn::ShiftLeft<16>(hn::PromoteTo(IntTag(), bits)));
  } else {
#if HWY_TARGET == HWY_SCALAR
    return floats(Binary16::widen(bits.raw));
#else
    return hn::PromoteTo(FloatTag(), hn::BitCast(hn::Rebind<hwy::float16_t, FloatTag>(), bits));
#endif
  }
}

// To nearest, ties to even. Overflow gives infinity, and every NaN gives 0x7fff.
template <typename T>
HWY_INLINE Bits16 narrow(Floats x) {
  if constexpr (std::is_same_v<T, ::bfloat16_t>) {
    const Ints bits = as_ints(x), rounded = bits + ints(0x7fff) + hn::And(hn::ShiftRight<16>(bits), ints(1));
    const Ints high = hn::ShiftRight<16>(as_ints(hn::IfThenElse(x == x, as_floats(rounded), nans())));
    return hn::BitCast(Bits16Tag(), hn::DemoteTo(hn::Rebind<int16_t, FloatTag>(), high));
  } else {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(Bits16Tag(), Binary16::narrow(canonical(x).raw));
#else
    return hn::BitCast(Bits16Tag(), hn::DemoteTo(hn::Rebind<hwy::float16_t, FloatTag>(), canonical(x)));
#endif
  }
}

// The nearest value of the floating-point type T.
template <typename T>
HWY_INLINE Floats rounded_to(Floats x) {
  if constexpr (std::is_same_v<T, float>) {
    return x;
  } else {
    return widen<T>(narrow<T>(x));
  }
}

// A value of T, float or half, that is subnormal becomes a zero of its sign.
template <typename T>
HWY_INLINE Floats flushed(Floats x) {
  const float least_normal = std::is_same_v<T, ::half> ? 0x1p-14F : 0x1p-126F;
  return hn::IfThenElse(hn::Abs(x) < floats(least_normal), hn::And(x, floats(-0.0F)), x);
}

// Elements of T: float, half, bfloat16_t, or an integer of at most 16 bits, or int32_t, which may round.
template <typename T>
HWY_INLINE Floats load_floats(const uint8_t* from, size_t count = kFloatLanes) {
  if constexpr (std::is_same_v<T, float>) {
    return load_lanes(FloatTag(), from, count);
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return hn::ConvertTo(FloatTag(), load_lanes(IntTag(), from, count));
  } else if constexpr (std::is_integral_v<T>) {
    return hn::ConvertTo(FloatTag(), hn::PromoteTo(IntTag(), load_lanes(hn::Rebind<T, FloatTag>(), from, count)));
  } else {
    return widen<T>(load_lanes(Bits16Tag(), from, count));
  }
}

// An integer type drops the fraction, saturates, and takes 0 for NaN.
template <typename T>
HWY_INLINE void store_floats(Floats x, uint8_t* to, size_t count = kFloatLanes) {
  if constexpr (std::is_same_v<T, float>) {
    store_lanes(canonical(x), FloatTag(), to, count);
  } else if constexpr (std::is_same_v<T, int32_t>) {
    store_lanes(hn::ConvertTo(IntTag(), hn::IfThenElseZero(x == x, x)), IntTag(), to, count);
  } else if constexpr (std::is_integral_v<T>) {
    const Floats low = floats(std::numeric_limits<T>::min()), high = floats(std::numeric_limits<T>::max());
    const Ints whole = hn::ConvertTo(IntTag(), hn::Clamp(hn::IfThenElseZero(x == x, x), low, high));
    store_lanes(hn::DemoteTo(hn::Rebind<T, FloatTag>(), whole), hn::Rebind<T, FloatTag>(), to, count);
  } else {
    store_lanes(narrow<T>(x), Bits16Tag(), to, count);
  }
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
