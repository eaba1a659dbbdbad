// Floating-point arithmetic and comparison. Special values follow api/附录/Memory矢量计算接口边界值汇总.md.
#include "numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/map_float.cpp"
#include <hwy/foreach_target.h>

#include "numeric/exp_log-inl.h"
#include "numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

using isa::DType;
using isa::MapOp;

Floats rectified(Floats x) { return hn::IfThenZeroElse(x <= floats(0), x); }

Floats add(const Arguments& in) { return in.a + in.b; }
Floats sub(const Arguments& in) { return in.a - in.b; }
Floats mul(const Arguments& in) { return in.a * in.b; }
Floats div(const Arguments& in) { return in.a / in.b; }
Floats max(const Arguments& in) { return maximum(in.a, in.b); }
Floats min(const Arguments& in) { return minimum(in.a, in.b); }
Floats abs(const Arguments& in) { return hn::Abs(in.a); }
Floats neg(const Arguments& in) { return hn::Neg(in.a); }
Floats relu(const Arguments& in) { return rectified(in.a); }
Floats leaky_relu(const Arguments& in) { return hn::IfThenElse(sign_is_set(in.a), in.a * in.b, in.a); }
Floats add_relu(const Arguments& in) { return rectified(in.a + in.b); }
Floats sub_relu(const Arguments& in) { return rectified(in.a - in.b); }
Floats abs_sub(const Arguments& in) { return hn::Abs(in.a - in.b); }
Floats exp(const Arguments& in) { return exponential(in.a); }
Floats exp_sub(const Arguments& in) { return exponential(in.a - in.b); }
Floats ln(const Arguments& in) { return logarithm(in.a); }
Floats reciprocal(const Arguments& in) { return floats(1) / in.a; }
Floats sqrt(const Arguments& in) { return hn::Sqrt(in.a); }
Floats rsqrt(const Arguments& in) { return floats(1) / hn::Sqrt(in.a); }

template <typename T>
Floats mul_add_dst(const Arguments& in) {
  return rounded_to<T>(in.a * in.b) + in.d;
}
template <typename T>
Floats dst_mul_add(const Arguments& in) {
  return rounded_to<T>(in.a * in.d) + in.b;
}
template <typename T>
Floats dst_mul_add_relu(const Arguments& in) {
  return rectified(dst_mul_add<T>(in));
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
  routines.at(MapOp::div, type) = map_floats<T, T, 2, div>;
  routines.at(MapOp::max, type) = map_floats<T, T, 2, max>;
  routines.at(MapOp::min, type) = map_floats<T, T, 2, min>;
  routines.at(MapOp::abs, type) = map_floats<T, T, 1, abs>;
  routines.at(MapOp::relu, type) = map_floats<T, T, 1, relu>;
  routines.at(MapOp::leaky_relu, type) = map_floats<T, T, 2, leaky_relu>;
  routines.at(MapOp::mul_add_dst, type) = map_floats<T, T, 3, mul_add_dst<T>>;
  routines.at(MapOp::dst_mul_add, type) = map_floats<T, T, 3, dst_mul_add<T>>;
  routines.at(MapOp::dst_mul_add_relu, type) = map_floats<T, T, 3, dst_mul_add_relu<T>>;
  routines.at(MapOp::exp, type) = map_floats<T, T, 1, exp>;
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
  routines.at(MapOp::ln, DType::f32) = map_floats<float, float, 1, ln>;
  routines.at(MapOp::reciprocal, DType::f32) = map_floats<float, float, 1, reciprocal>;
  routines.at(MapOp::sqrt, DType::f32) = map_floats<float, float, 1, sqrt>;
  routines.at(MapOp::rsqrt, DType::f32) = map_floats<float, float, 1, rsqrt>;
}

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(list_floats);
void list_float_routines(MapRoutines& routines) { HWY_DYNAMIC_DISPATCH(list_floats)(routines); }

}  // namespace ascsim::numeric
#endif
