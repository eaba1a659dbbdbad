// Integer arithmetic, logic and comparison: scalar functions in fixed blocks, which each target's compiler vectorises.
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_integer.cpp"
#include <hwy/foreach_target.h>

#include "ascsim/isa/dtype_of.h"
#include "sim/numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

using isa::MapOp;

template <typename T>
using Limits = std::numeric_limits<T>;

template <typename T>
T read(const uint8_t* tensor, uint64_t index, uint64_t scalar) {
  auto value = static_cast<T>(scalar);
  if (tensor != nullptr) std::memcpy(&value, tensor + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
T rectified(T x) {
  return x > 0 ? x : 0;
}

template <typename T>
T shifted_right(T a, std::make_unsigned_t<T> by) {
  constexpr unsigned kLast = 8 * sizeof(T) - 1;
  if constexpr (std::is_signed_v<T>) return a >> (by > kLast ? kLast : by);
  return by > kLast ? 0 : a >> by;
}

// Results wrap around. So does a signed shift to the left, whatever ShiftLeft.md says of the sign bit: operators that
// run on cards sign-extend bytes by shifting left and then right.
template <MapOp kOp, typename T>
T lane(T a, T b, T d) {
  using Unsigned = std::make_unsigned_t<T>;
  using Wrapping = std::common_type_t<Unsigned, unsigned>;
  const Wrapping x = a, y = b, z = d;
  const auto by = static_cast<Unsigned>(b);
  if constexpr (kOp == MapOp::add) return x + y;
  if constexpr (kOp == MapOp::sub) return x - y;
  if constexpr (kOp == MapOp::mul) return x * y;
  if constexpr (kOp == MapOp::mul_high) return static_cast<uint64_t>(a) * static_cast<uint64_t>(b) >> 32;
  if constexpr (kOp == MapOp::div) return b == 0 ? T(-1) : std::is_signed_v<T> && b == T(-1) ? T(0 - x) : T(a / b);
  if constexpr (kOp == MapOp::max) return a > b ? a : b;
  if constexpr (kOp == MapOp::min) return a < b ? a : b;
  if constexpr (kOp == MapOp::abs_sub) return static_cast<T>(x - y) > 0 ? x - y : y - x;
  if constexpr (kOp == MapOp::abs) return a > 0 ? x : 0 - x;
  if constexpr (kOp == MapOp::neg) return 0 - x;
  if constexpr (kOp == MapOp::relu) return rectified(a);
  if constexpr (kOp == MapOp::add_relu) return rectified<T>(x + y);
  if constexpr (kOp == MapOp::sub_relu) return rectified<T>(x - y);
  if constexpr (kOp == MapOp::mul_add_dst) return x * y + z;
  if constexpr (kOp == MapOp::dst_mul_add) return x * z + y;
  if constexpr (kOp == MapOp::dst_mul_add_relu) return rectified<T>(x * z + y);
  if constexpr (kOp == MapOp::reciprocal) return lane<MapOp::div, T>(1, a, 0);
  if constexpr (kOp == MapOp::bit_and) return x & y;
  if constexpr (kOp == MapOp::bit_or) return x | y;
  if constexpr (kOp == MapOp::bit_xor) return x ^ y;
  if constexpr (kOp == MapOp::bit_not) return ~x;
  if constexpr (kOp == MapOp::shift_left) return by < 8 * sizeof(T) ? x << by : 0;
  if constexpr (kOp == MapOp::shift_right) return shifted_right(a, by);
  if constexpr (kOp == MapOp::shift_right_round) {
    return shifted_right(a, by) + (std::is_signed_v<T> && by != 0 ? shifted_right<T>(a, by - 1) & 1 : 0);
  }
}

template <MapOp kOp, typename T>
HWY_INLINE void map_singly(const MapCall& call, uint64_t first) {
  for (uint64_t i = first; i < call.count; ++i) {
    const T result = lane<kOp>(read<T>(call.a, i, call.scalar), read<T>(call.b, i, call.scalar),
                               isa::reads_destination(kOp) ? read<T>(call.dst, i, 0) : T{0});
    std::memcpy(call.dst + i * sizeof(T), &result, sizeof(T));
  }
}

template <MapOp kOp, typename T>
void map_slowly(const MapCall& call) {
  map_singly<kOp, T>(call, 0);
}

template <MapOp kOp, typename T>
void map_in_blocks(const MapCall& call) {
  constexpr size_t kLanes = isa::kBlockBytes / sizeof(T);
  alignas(64) uint8_t spare[isa::kBlockBytes];
  Cursor<T, kLanes> a(call.a, call.scalar, spare), b(call.b, call.scalar, spare);
  const uint64_t whole = call.count / kLanes * kLanes;
  uint8_t* const dst = call.dst;
  for (uint64_t done = 0; done < whole; done += kLanes) {
    const auto *x = reinterpret_cast<const T*>(a.next()), *y = reinterpret_cast<const T*>(b.next());
    T* const results = reinterpret_cast<T*>(dst) + done;
#if HWY_COMPILER_GCC_ACTUAL
#pragma GCC ivdep
#else
#pragma clang loop vectorize(assume_safety)
#endif
    for (size_t i = 0; i < kLanes; ++i) results[i] = lane<kOp, T>(x[i], y[i], 0);
  }
  map_singly<kOp, T>(call, whole);
}

template <typename T, MapOp... kOps>
void list_in_blocks(MapRoutines& routines) {
  ((routines.at(kOps, isa::dtype_of<T>()) = map_in_blocks<kOps, T>), ...);
}

template <typename To, typename From>
void cast(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    const auto result =
        static_cast<To>(HWY_MIN(HWY_MAX(int64_t{read<From>(call.a, i, 0)}, Limits<To>::min()), Limits<To>::max()));
    std::memcpy(call.dst + i * sizeof(To), &result, sizeof(To));
  }
}

// What dav-2201 has, and kernels spend their time in.
template <typename Signed>
void list_common(MapRoutines& routines) {
  using Unsigned = std::make_unsigned_t<Signed>;
  list_in_blocks<Signed, MapOp::max, MapOp::min, MapOp::shift_right>(routines);
  list_in_blocks<Unsigned, MapOp::shift_right>(routines);
  list_in_blocks<Unsigned, MapOp::add, MapOp::sub, MapOp::mul, MapOp::bit_and, MapOp::bit_or, MapOp::bit_xor,
                 MapOp::bit_not, MapOp::shift_left>(routines);
}

void list_common_integers(MapRoutines& routines) {
  list_common<int16_t>(routines);
  list_common<int32_t>(routines);
  routines.cast(isa::DType::s64, isa::DType::s32) = cast<int64_t, int32_t>;
  routines.cast(isa::DType::s32, isa::DType::s64) = cast<int32_t, int64_t>;
}

// The rest is compiled once, for the target that every CPU has.
#if HWY_TARGET == HWY_STATIC_TARGET
template <typename T>
void index(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    const auto result = static_cast<T>(call.scalar + call.position + i);
    std::memcpy(call.dst + i * sizeof(T), &result, sizeof(T));
  }
}

template <typename T>
T value_of(const uint8_t* tensor, uint64_t index, uint64_t scalar) {
  if constexpr (std::is_integral_v<T>) {
    return read<T>(tensor, index, scalar);
  } else {
    return __builtin_bit_cast(T, read<uint64_t>(tensor, index, scalar));
  }
}

template <typename T>
void compare(const MapCall& call) {
  for (uint64_t first = 0; first < call.count; first += 8) {
    uint8_t bits = 0;
    for (uint64_t i = first; i < HWY_MIN(first + 8, call.count); ++i) {
      const T a = value_of<T>(call.a, i, call.scalar), b = value_of<T>(call.b, i, call.scalar);
      const uint8_t outcome = (a < b) * isa::kLess | (a == b) * isa::kEqual | (a > b) * isa::kGreater;
      bits |= ((call.variant & (outcome != 0 ? outcome : isa::kUnordered)) != 0) << (i - first);
    }
    call.dst[first / 8] = bits;
  }
}

template <typename T, MapOp... kOps>
void list_slow(MapRoutines& routines) {
  ((routines.at(kOps, isa::dtype_of<T>()) = map_slowly<kOps, T>), ...);
}

template <typename T>
void list_by_sign(MapRoutines& routines) {
  list_slow<T, MapOp::div, MapOp::max, MapOp::min, MapOp::add_relu, MapOp::sub_relu, MapOp::shift_right,
            MapOp::shift_right_round>(routines);
  if constexpr (std::is_signed_v<T>) list_slow<T, MapOp::abs, MapOp::neg, MapOp::relu>(routines);
  if constexpr (sizeof(T) == 4) list_slow<T, MapOp::mul_high>(routines);
  if constexpr (sizeof(T) == 8) list_slow<T, MapOp::dst_mul_add_relu, MapOp::reciprocal, MapOp::abs_sub>(routines);
  routines.at(MapOp::compare, isa::dtype_of<T>()) = compare<T>;
}

template <typename Unsigned>
void list_width(MapRoutines& routines) {
  list_by_sign<Unsigned>(routines);
  list_by_sign<std::make_signed_t<Unsigned>>(routines);
  list_slow<Unsigned, MapOp::add, MapOp::sub, MapOp::mul, MapOp::mul_add_dst, MapOp::dst_mul_add, MapOp::bit_and,
            MapOp::bit_or, MapOp::bit_xor, MapOp::bit_not, MapOp::shift_left>(routines);
  routines.at(MapOp::index, isa::dtype_of<Unsigned>()) = index<Unsigned>;
}

void list_all_integers(MapRoutines& routines) {
  list_width<uint8_t>(routines);
  list_width<uint16_t>(routines);
  list_width<uint32_t>(routines);
  list_width<uint64_t>(routines);
  routines.at(MapOp::compare, isa::DType::f64) = compare<double>;
}
#endif

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(list_common_integers);

void list_integer_routines(MapRoutines& routines) {
  using isa::DType;
  using isa::MapOp;
  HWY_STATIC_DISPATCH(list_all_integers)(routines);
  HWY_DYNAMIC_DISPATCH(list_common_integers)(routines);
  // These do not depend on the sign, and the logic not even on the kind of number.
  constexpr DType kSameBits[][2] = {{DType::s8, DType::u8},   {DType::s16, DType::u16}, {DType::s32, DType::u32},
                                    {DType::s64, DType::u64}, {DType::f16, DType::u16}, {DType::f32, DType::u32}};
  for (const auto& [type, unsigned_type] : kSameBits) {
    for (const MapOp op : {MapOp::bit_and, MapOp::bit_or, MapOp::bit_xor, MapOp::bit_not}) {
      routines.at(op, type) = routines.at(op, unsigned_type);
    }
    if (isa::is_float(type)) continue;
    for (const MapOp op : {MapOp::add, MapOp::sub, MapOp::mul, MapOp::mul_add_dst, MapOp::dst_mul_add,
                           MapOp::shift_left, MapOp::index}) {
      routines.at(op, type) = routines.at(op, unsigned_type);
    }
  }
}

}  // namespace ascsim::numeric
#endif
