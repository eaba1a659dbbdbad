// Transposes a small matrix in registers.
#if defined(ASCSIM_NUMERIC_CUBE_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERIC_CUBE_TRANSPOSE_INL_H
#undef ASCSIM_NUMERIC_CUBE_TRANSPOSE_INL_H
#else
#define ASCSIM_NUMERIC_CUBE_TRANSPOSE_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Both matrices are dense and row-major, and their sides are powers of two.
template <typename T, size_t kRows, size_t kColumns>
HWY_INLINE void transpose(const void* HWY_RESTRICT src, void* HWY_RESTRICT dst) {
#if ASCSIM_PORTABLE_TARGET
  for (size_t i = 0; i < kRows * kColumns; ++i) {
    std::memcpy(static_cast<T*>(dst) + i % kColumns * kRows + i / kColumns, static_cast<const T*>(src) + i, sizeof(T));
  }
#else
  constexpr hn::ScalableTag<T> kTag;
  constexpr size_t kLanes = hn::MaxLanes(kTag), kVectors = kRows * kColumns / kLanes;
  hn::Vec<decltype(kTag)> now[kVectors], next[kVectors];
  ASCSIM_UNROLL
  for (size_t i = 0; i < kVectors; ++i) now[i] = hn::LoadU(kTag, static_cast<const T*>(src) + i * kLanes);
  // Putting the even elements before the odd ones rotates every index right by one bit.
  ASCSIM_UNROLL
  for (size_t rotated = 1; rotated < kColumns; rotated *= 2) {
    ASCSIM_UNROLL
    for (size_t i = 0; i < kVectors / 2; ++i) {
      next[i] = hn::ConcatEven(kTag, now[2 * i + 1], now[2 * i]);
      next[kVectors / 2 + i] = hn::ConcatOdd(kTag, now[2 * i + 1], now[2 * i]);
    }
    ASCSIM_UNROLL
    for (size_t i = 0; i < kVectors; ++i) now[i] = next[i];
  }
  ASCSIM_UNROLL
  for (size_t i = 0; i < kVectors; ++i) hn::StoreU(now[i], kTag, static_cast<T*>(dst) + i * kLanes);
#endif
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
