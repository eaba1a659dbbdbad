// The casts that pass through float without loss (基础API/数据结构/precision_conversion.md).
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_cast.cpp"
#include <hwy/foreach_target.h>

#include "ascsim/isa/dtype_of.h"
#include "sim/numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

using isa::Rounding;

Floats to_whole(Floats x, Rounding rounding) {
  switch (rounding) {
    case Rounding::down:
      return round_down(x);
    case Rounding::up:
      return round_up(x);
    case Rounding::toward_zero:
      return round_toward_zero(x);
    case Rounding::nearest_away:
      // With exactly 0.5 the sum itself would round up for the float just below 0.5.
      return round_toward_zero(x + hn::CopySign(floats(0.49999997F), x));
    case Rounding::odd:
      return hn::IfThenElse(round_down(x) == x, x, round_down(round_down(x) * floats(0.5F)) * floats(2) + floats(1));
    default:
      return round_even(x);
  }
}

Floats unchanged(const LaneInputs& in) { return in.a; }
Floats whole(const LaneInputs& in) { return to_whole(in.a, in.rounding); }
// From float to float the chip turns -0 into +0.
Floats whole_float(const LaneInputs& in) { return to_whole(in.a + floats(0), in.rounding); }

// Rounds to a multiple of T's spacing at that magnitude, which the store then keeps exactly.
template <typename T>
Floats representable(const LaneInputs& in) {
  constexpr bool kHalf = std::is_same_v<T, ::half>;
  constexpr float kLargest = kHalf ? 65504.0F : 0x1.fep127F;
  const Floats binade =
      hn::Clamp(hn::And(in.a, floats(kInfinity)), floats(kHalf ? 0x1p-14F : 0x1p-126F), floats(0x1p127F));
  const Floats spacing = binade * floats(kHalf ? 0x1p-10F : 0x1p-7F);
  Floats y = to_whole(in.a / spacing, in.rounding) * spacing;
  // A finite value overflows only in a direction that the mode rounds in.
  const bool inward = in.rounding == Rounding::toward_zero || in.rounding == Rounding::odd;
  if (inward || in.rounding == Rounding::down) y = at_most(y, kLargest);
  if (inward || in.rounding == Rounding::up) y = at_least(y, -kLargest);
  return hn::IfThenElse(hn::IsInf(in.a), in.a, y);
}

// `a` holds the bits of an int32_t.
Floats rounded_int32(const LaneInputs& in) {
  const Ints x = as_ints(in.a);
  const Floats high = hn::ConvertTo(FloatTag(), hn::And(x, ints(~0xff)));
  const Floats low = hn::ConvertTo(FloatTag(), hn::And(x, ints(0xff)));
  const Floats nearest = high + low, error = high - nearest + low, zero = floats(0);
  const FloatMask fell_short = error * nearest > zero, overshot = error * nearest < zero;
  // The float on the other side of x.
  const Floats other =
      hn::IfThenElse(fell_short, as_floats(as_ints(nearest) + ints(1)), as_floats(as_ints(nearest) - ints(1)));
  switch (in.rounding) {
    case Rounding::down:
      return hn::IfThenElse(error < zero, other, nearest);
    case Rounding::up:
      return hn::IfThenElse(error > zero, other, nearest);
    case Rounding::toward_zero:
      return hn::IfThenElse(overshot, other, nearest);
    default:
      return hn::IfThenElse(hn::And(fell_short, error + error == other - nearest), other, nearest);
  }
}

bool to_nearest_even(const MapCall& call) { return call.rounding <= Rounding::nearest_even; }

template <typename To, typename From>
void cast(const MapCall& call) {
  if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    map_floats<To, From, 1, whole>(call);
  } else if constexpr (std::is_same_v<To, From>) {
    map_floats<To, From, 1, whole_float>(call);
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, int32_t>) {
    if (to_nearest_even(call)) return map_floats<To, From, 1, unchanged>(call);
    if (call.rounding == Rounding::odd) return cast_exactly(call);
    map_floats<float, float, 1, rounded_int32>(call);
  } else if constexpr (std::is_integral_v<To> || sizeof(To) > sizeof(From)) {
    map_floats<To, From, 1, unchanged>(call);
  } else {
    if (to_nearest_even(call)) return map_floats<To, From, 1, unchanged>(call);
    map_floats<To, From, 1, representable<To>>(call);
  }
}

// Calls visit(part, done, buffer) for pieces of a call. The buffer has 4 bytes for each of the part's lanes.
template <typename Visit>
void in_pieces(const MapCall& call, Visit&& visit) {
  constexpr uint64_t kPiece = 256;
  alignas(64) uint8_t buffer[4 * kPiece];
  for (uint64_t done = 0; done < call.count; done += kPiece) {
    MapCall part = call;
    part.count = HWY_MIN(kPiece, call.count - done);
    visit(part, done, buffer);
  }
}

void float_to_int64(const MapCall& call) {
  in_pieces(call, [&](MapCall& part, uint64_t done, uint8_t* buffer) HWY_ATTR {
    part.a += 4 * done;
    part.dst = buffer;
    cast<float, float>(part);
    for (uint64_t i = 0; i < part.count; ++i) {
      float x;
      std::memcpy(&x, buffer + 4 * i, 4);
      const int64_t result = __builtin_fabsf(x) < 0x1p63F ? static_cast<int64_t>(x)
                             : x > 0                      ? INT64_MAX
                             : x < 0                      ? INT64_MIN
                                                          : 0;
      std::memcpy(call.dst + 8 * (done + i), &result, 8);
    }
  });
}

void int64_to_float(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    int64_t x;
    std::memcpy(&x, call.a + 8 * i, 8);
    const auto result = static_cast<float>(x);
    if (!to_nearest_even(call) && __builtin_fabsf(result) >= 0x1p24F) {
      MapCall rest = call;
      rest.a += 8 * i;
      rest.dst += 4 * i;
      rest.count -= i;
      return cast_exactly(rest);
    }
    std::memcpy(call.dst + 4 * i, &result, 4);
  }
}

void half_to_int4(const MapCall& call) {
  if (call.count % 2 != 0) return cast_exactly(call);
  in_pieces(call, [&](MapCall& part, uint64_t done, uint8_t* buffer) HWY_ATTR {
    part.a += 2 * done;
    part.dst = buffer;
    cast<int8_t, ::half>(part);
    const auto nibble = [&](uint64_t i) { return HWY_MIN(HWY_MAX(static_cast<int8_t>(buffer[i]), -8), 7) & 15; };
    uint8_t* const dst = call.dst + done / 2;
    for (uint64_t i = 0, count = part.count; i < count; i += 2) dst[i / 2] = nibble(i) | nibble(i + 1) << 4;
  });
}

void int4_to_half(const MapCall& call) {
  in_pieces(call, [&](MapCall& part, uint64_t done, uint8_t* buffer) HWY_ATTR {
    const uint8_t* const src = call.a + done / 2;
    for (uint64_t i = 0, count = part.count; i < count; i += 2) {
      const uint8_t pair = src[i / 2];
      buffer[i] = static_cast<int8_t>(pair << 4) >> 4;
      buffer[i + 1] = static_cast<int8_t>(pair) >> 4;
    }
    part.a = buffer;
    part.dst += 2 * done;
    cast<::half, int8_t>(part);
  });
}

template <typename A, typename... Others>
void list_both_ways(MapRoutines& routines) {
  ((routines.cast(isa::dtype_of<A>(), isa::dtype_of<Others>()) = cast<A, Others>), ...);
  ((routines.cast(isa::dtype_of<Others>(), isa::dtype_of<A>()) = cast<Others, A>), ...);
}

void list_casts(MapRoutines& routines) {
  list_both_ways<float, float, ::half, ::bfloat16_t, int16_t, int32_t>(routines);
  list_both_ways<::half, ::half, int8_t, uint8_t, int16_t>(routines);
  routines.cast(isa::DType::s32, isa::DType::f16) = cast<int32_t, ::half>;
  routines.cast(isa::DType::s32, isa::DType::bf16) = cast<int32_t, ::bfloat16_t>;
  routines.cast(isa::DType::s16, isa::DType::s32) = cast<int16_t, int32_t>;
  routines.cast(isa::DType::s64, isa::DType::f32) = float_to_int64;
  routines.cast(isa::DType::f32, isa::DType::s64) = int64_to_float;
  routines.cast(isa::DType::s4, isa::DType::f16) = half_to_int4;
  routines.cast(isa::DType::f16, isa::DType::s4) = int4_to_half;
}

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ASCSIM_EXPORT_ROUTINES(list_cast_routines, list_casts)
#endif
