// Floating-point arithmetic and comparison. Special values follow api/附录/Memory矢量计算接口边界值汇总.md.
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_float.cpp"
#include <hwy/foreach_target.h>

#include "sim/numeric/estimates-inl.h"
#include "sim/numeric/exp_log-inl.h"
#include "sim/numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

using isa::Algorithm;
using isa::DType;
using isa::MapOp;

Floats rectified(Floats x) { return hn::IfThenZeroElse(x <= floats(0), x); }

Floats add(const LaneInputs& in) { return in.a + in.b; }
Floats sub(const LaneInputs& in) { return in.a - in.b; }
Floats mul(const LaneInputs& in) { return in.a * in.b; }
Floats div(const LaneInputs& in) { return in.a / in.b; }
Floats max(const LaneInputs& in) { return maximum(in.a, in.b); }
Floats min(const LaneInputs& in) { return minimum(in.a, in.b); }
Floats abs(const LaneInputs& in) { return hn::Abs(in.a); }
Floats neg(const LaneInputs& in) { return hn::Neg(in.a); }
Floats relu(const LaneInputs& in) { return rectified(in.a); }
Floats leaky_relu(const LaneInputs& in) { return hn::IfThenElse(sign_is_set(in.a), in.a * in.b, in.a); }
Floats add_relu(const LaneInputs& in) { return rectified(in.a + in.b); }
Floats sub_relu(const LaneInputs& in) { return rectified(in.a - in.b); }
Floats abs_sub(const LaneInputs& in) { return hn::Abs(in.a - in.b); }
Floats fused_add_dst(const LaneInputs& in) { return fused(in.a, in.b, in.d); }
Floats fused_dst_add(const LaneInputs& in) { return fused(in.a, in.d, in.b); }
Floats exp(const LaneInputs& in) { return exponential(in.a); }
Floats exp_sub(const LaneInputs& in) { return exponential(in.a - in.b); }
Floats ln(const LaneInputs& in) { return logarithm(in.a); }
Floats reciprocal(const LaneInputs& in) { return floats(1) / in.a; }
Floats sqrt(const LaneInputs& in) { return hn::Sqrt(in.a); }
Floats rsqrt(const LaneInputs& in) { return floats(1) / hn::Sqrt(in.a); }
Floats rough_reciprocal(const LaneInputs& in) { return reciprocal_estimate(in.a); }
Floats rough_rsqrt(const LaneInputs& in) { return rsqrt_estimate(in.a); }

// Algorithm::fast_inverse (基础算术/Sqrt.md and Rsqrt.md).
FloatMask is_too_large(Floats x) { return x > floats(0x1p126F); }
Floats fast_sqrt(const LaneInputs& in) { return hn::IfThenZeroElse(is_too_large(in.a), sqrt(in)); }
Floats fast_rsqrt(const LaneInputs& in) { return hn::IfThenElse(is_too_large(in.a), floats(kInfinity), rsqrt(in)); }

using Lane = Floats (*)(const LaneInputs&);

template <typename T, Lane lane>
Floats without_subnormals(const LaneInputs& in) {
  LaneInputs normal = in;
  normal.a = flushed<T>(in.a);
  normal.b = flushed<T>(in.b);
  return flushed<T>(rounded_to<T>(lane(normal)));
}

template <typename T, int kSources, Lane precise, Lane estimated = precise, Lane fast = precise>
void by_algorithm(const MapCall& call) {
  switch (call.overflow.algorithm) {
    case Algorithm::estimates:
      return map_floats<T, T, kSources, estimated>(call);
    case Algorithm::flushing:
      return map_floats<T, T, kSources, without_subnormals<T, precise>>(call);
    case Algorithm::fast_inverse:
      return map_floats<T, T, kSources, fast>(call);
    default:
      return map_floats<T, T, kSources, precise>(call);
  }
}

// The product of a multiply-add is a value of T, so in half it saturates before the sum does.
template <typename T, MapOp kOp, bool kSaturates>
Floats multiply_add(const LaneInputs& in) {
  constexpr bool kOntoDst = kOp == MapOp::mul_add_dst;
  Floats product = in.a * (kOntoDst ? in.b : in.d);
  if (kSaturates) product = hn::IfThenElseZero(product == product, at_least(at_most(product, 65504), -65504));
  const Floats sum = rounded_to<T>(product) + (kOntoDst ? in.d : in.b);
  return kOp == MapOp::dst_mul_add_relu ? rectified(sum) : sum;
}

template <typename T, MapOp kOp>
void multiply_adds(const MapCall& call) {
  if (call.overflow.floats_saturate) return map_floats<T, T, 3, multiply_add<T, kOp, sizeof(T) == 2>>(call);
  map_floats<T, T, 3, multiply_add<T, kOp, false>>(call);
}

void saturate_lanes(uint8_t* elements, uint64_t count, DType type) {
  const hn::ScalableTag<int16_t> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  const auto infinity = hn::Set(tag, static_cast<int16_t>(type == DType::f16 ? 0x7c00 : 0x7f80));
  const auto step = [&](size_t lanes) HWY_ATTR {
    const auto bits = load_lanes(tag, elements, lanes), magnitude = hn::And(bits, hn::Set(tag, INT16_MAX));
    // A true mask is -1, and the largest number lies just below infinity.
    const auto finite = bits + hn::VecFromMask(tag, magnitude == infinity);
    store_lanes(hn::IfThenZeroElse(magnitude > infinity, finite), tag, elements, lanes);
    elements += 2 * kLanes;
  };
  for (; count >= kLanes; count -= kLanes) step(kLanes);
  if (count != 0) step(count);
}

template <typename T>
void index(const MapCall& call) {
  const Floats first =
      hn::Set(FloatTag(), hn::GetLane(load_floats<T>(reinterpret_cast<const uint8_t*>(&call.scalar), 1)));
  for (uint64_t i = 0; i < call.count; i += kFloatLanes) {
    const Floats position = hn::ConvertTo(FloatTag(), hn::Iota(IntTag(), static_cast<int32_t>(call.position + i)));
    store_floats<T>(first + position, call.dst + i * sizeof(T), HWY_MIN(kFloatLanes, call.count - i));
  }
}

template <typename T>
HWY_INLINE auto load_comparable(const uint8_t* from, size_t count) {
  if constexpr (std::is_same_v<T, int32_t>) {
    return load_lanes(IntTag(), from, count);
  } else {
    return load_floats<T>(from, count);
  }
}

template <typename Mask>
uint64_t bits_of(Mask mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(FloatTag(), hn::RebindMask(FloatTag(), mask), reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

template <typename T>
HWY_FLATTEN void compare(const MapCall& call) {
  alignas(64) uint8_t spare[kFloatLanes * sizeof(T)];
  Cursor<T> a(call.a, call.scalar, spare), b(call.b, call.scalar, spare);
  const auto wanted = [&](uint8_t outcome) { return (call.variant & outcome) != 0 ? ~uint64_t{0} : 0; };
  for (uint64_t done = 0; done < call.count; done += 64) {
    const uint64_t count = HWY_MIN(64, call.count - done);
    uint64_t less = 0, equal = 0, greater = 0;
    const auto step = [&](size_t lane, size_t lanes) HWY_ATTR {
      const auto x = load_comparable<T>(a.next(), lanes), y = load_comparable<T>(b.next(), lanes);
      less |= bits_of(x < y) << lane;
      equal |= bits_of(x == y) << lane;
      greater |= bits_of(x > y) << lane;
    };
    size_t lane = 0;
    for (; lane + kFloatLanes <= count; lane += kFloatLanes) step(lane, kFloatLanes);
    if (lane < count) step(lane, count - lane);
    const uint64_t word = ((less & wanted(isa::kLess)) | (equal & wanted(isa::kEqual)) |
                           (greater & wanted(isa::kGreater)) | (~(less | equal | greater) & wanted(isa::kUnordered))) &
                          ~uint64_t{0} >> (64 - count);
    if (count == 64) {
      std::memcpy(call.dst + done / 8, &word, sizeof(word));
    } else {
      std::memcpy(call.dst + done / 8, &word, isa::divide_up(count, 8));
    }
  }
}

template <typename T>
void list_type(MapRoutines& routines, DType type) {
  routines.at(MapOp::add, type) = map_floats<T, T, 2, add>;
  routines.at(MapOp::sub, type) = map_floats<T, T, 2, sub>;
  routines.at(MapOp::mul, type) = map_floats<T, T, 2, mul>;
  routines.at(MapOp::div, type) = by_algorithm<T, 2, div>;
  routines.at(MapOp::max, type) = map_floats<T, T, 2, max>;
  routines.at(MapOp::min, type) = map_floats<T, T, 2, min>;
  routines.at(MapOp::abs, type) = map_floats<T, T, 1, abs>;
  routines.at(MapOp::relu, type) = map_floats<T, T, 1, relu>;
  routines.at(MapOp::leaky_relu, type) = map_floats<T, T, 2, leaky_relu>;
  routines.at(MapOp::mul_add_dst, type) = multiply_adds<T, MapOp::mul_add_dst>;
  routines.at(MapOp::dst_mul_add, type) = multiply_adds<T, MapOp::dst_mul_add>;
  routines.at(MapOp::dst_mul_add_relu, type) = multiply_adds<T, MapOp::dst_mul_add_relu>;
  routines.at(MapOp::exp, type) = by_algorithm<T, 1, exp>;
  routines.at(MapOp::ln, type) = by_algorithm<T, 1, ln>;
  routines.at(MapOp::reciprocal, type) = by_algorithm<T, 1, reciprocal, rough_reciprocal>;
  routines.at(MapOp::sqrt, type) = by_algorithm<T, 1, sqrt, sqrt, fast_sqrt>;
  routines.at(MapOp::rsqrt, type) = by_algorithm<T, 1, rsqrt, rough_rsqrt, fast_rsqrt>;
  routines.at(MapOp::index, type) = index<T>;
  routines.at(MapOp::compare, type) = compare<T>;
}

// Where half has no routine of its own, and for bfloat16_t, the chain goes through float.
void list_floats(MapRoutines& routines) {
  list_type<float>(routines, DType::f32);
  list_type<::half>(routines, DType::f16);
  routines.at(MapOp::compare, DType::bf16) = compare<::bfloat16_t>;
  routines.at(MapOp::compare, DType::s32) = compare<int32_t>;
  routines.at(MapOp::neg, DType::f32) = map_floats<float, float, 1, neg>;
  routines.at(MapOp::add_relu, DType::f32) = map_floats<float, float, 2, add_relu>;
  routines.at(MapOp::sub_relu, DType::f32) = map_floats<float, float, 2, sub_relu>;
  routines.at(MapOp::abs_sub, DType::f32) = map_floats<float, float, 2, abs_sub>;
  routines.at(MapOp::exp_sub, DType::f32) = map_floats<float, float, 2, exp_sub>;
  routines.at(MapOp::fused_add_dst, DType::f32) = map_floats<float, float, 3, fused_add_dst>;
  routines.at(MapOp::fused_dst_add, DType::f32) = map_floats<float, float, 3, fused_dst_add>;
  routines.saturate = saturate_lanes;
}

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ASCSIM_EXPORT_ROUTINES(list_float_routines, list_floats)
#endif
