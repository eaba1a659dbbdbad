// The loop of every map routine that works in float.
#if defined(ASCSIM_NUMERIC_MAP_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERIC_MAP_LOOP_INL_H
#undef ASCSIM_NUMERIC_MAP_LOOP_INL_H
#else
#define ASCSIM_NUMERIC_MAP_LOOP_INL_H
#endif

#include "sim/numeric/float_lanes-inl.h"
#include "sim/numeric/map.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

// Reads a source of a call, `kLanes` elements at a time. A scalar is a tensor that does not advance.
template <typename T, size_t kLanes = kFloatLanes>
class Cursor {
 public:
  // `spare` holds kLanes elements.
  HWY_INLINE Cursor(const uint8_t* tensor, uint64_t scalar, uint8_t* spare) : at_(tensor) {
    if (tensor != nullptr) return;
    using Bits = hwy::UnsignedFromSize<sizeof(T)>;
    const hn::CappedTag<Bits, kLanes> tag;
    for (size_t i = 0; i < kLanes; i += hn::Lanes(tag)) {
      hn::StoreU(hn::Set(tag, static_cast<Bits>(scalar)), tag, reinterpret_cast<Bits*>(spare) + i);
    }
    at_ = spare;
    step_ = 0;
  }
  HWY_INLINE const uint8_t* next() {
    const uint8_t* const current = at_;
    at_ += step_;
    return current;
  }

 private:
  const uint8_t* at_;
  size_t step_ = kLanes * sizeof(T);
};

// What a lane function sees. Whatever it does not use is never loaded.
struct LaneInputs {
  Floats a, b, d;
  Floats parameter;
  isa::Rounding rounding;
};

// dst = lane(arguments), where the first `kSources` of a, b and d are set.
template <typename To, typename From, int kSources, Floats (*lane)(const LaneInputs&)>
HWY_FLATTEN void map_floats(const MapCall& call) {
  alignas(64) uint8_t spare[kFloatLanes * sizeof(From)];
  Cursor<From> a(call.a, call.scalar, spare), b(kSources > 1 ? call.b : spare, call.scalar, spare);
  LaneInputs in = {floats(0), floats(0), floats(0), floats(call.parameter), call.rounding};
  uint8_t* dst = call.dst;
  const auto step = [&](size_t count) HWY_ATTR {
    in.a = load_floats<From>(a.next(), count);
    if constexpr (kSources > 1) in.b = load_floats<From>(b.next(), count);
    if constexpr (kSources > 2) in.d = load_floats<To>(dst, count);
    store_floats<To>(lane(in), dst, count);
    dst += kFloatLanes * sizeof(To);
  };
  uint64_t left = call.count;
  for (; left >= kFloatLanes; left -= kFloatLanes) step(kFloatLanes);
  if (left != 0) step(left);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
