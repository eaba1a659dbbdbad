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

#if !ASCSIM_PORTABLE_TARGET
// 16 x 16 elements of 16 bits, as squares of 8 x 8 that each stay within 128 bits, where shuffles are quickest.
template <typename Tag>
HWY_INLINE void transpose_shorts(Tag tag, const uint16_t* HWY_RESTRICT src, uint16_t* HWY_RESTRICT dst) {
  constexpr size_t kLanes = hn::MaxLanes(Tag());
  ASCSIM_UNROLL
  for (size_t square = 0; square < 32 / kLanes; ++square) {
    const size_t column = square % 2 * 8, row = square / 2 * 8;
    hn::Vec<Tag> now[8], next[8];
    ASCSIM_UNROLL
    for (size_t i = 0; i < 8; ++i) {
      const uint16_t* const from = src + (row + i) * 16 + column;
      if constexpr (kLanes == 8) {
        now[i] = hn::LoadU(tag, from);
      } else {
        now[i] = hn::Combine(tag, hn::LoadU(hn::Half<Tag>(), from + 8 * 16), hn::LoadU(hn::Half<Tag>(), from));
      }
    }
    ASCSIM_UNROLL
    for (size_t round = 0; round < 3; ++round) {
      ASCSIM_UNROLL
      for (size_t i = 0; i < 4; ++i) {
        next[2 * i] = hn::InterleaveLower(tag, now[i], now[i + 4]);
        next[2 * i + 1] = hn::InterleaveUpper(tag, now[i], now[i + 4]);
      }
      ASCSIM_UNROLL
      for (size_t i = 0; i < 8; ++i) now[i] = next[i];
    }
    ASCSIM_UNROLL
    for (size_t i = 0; i < 8; ++i) hn::StoreU(now[i], tag, dst + (column + i) * 16 + row);
  }
}
#endif

// Both matrices are dense and row-major, and their sides are powers of two.
template <typename T, size_t kRows, size_t kColumns>
HWY_INLINE void transpose(const void* HWY_RESTRICT src, void* HWY_RESTRICT dst) {
#if ASCSIM_PORTABLE_TARGET
  for (size_t i = 0; i < kRows * kColumns; ++i) {
    std::memcpy(static_cast<T*>(dst) + i % kColumns * kRows + i / kColumns, static_cast<const T*>(src) + i, sizeof(T));
  }
#else
  if constexpr (sizeof(T) == 2 && kRows == 16 && kColumns == 16)
    return transpose_shorts(hn::CappedTag<T, 16>(), static_cast<const T*>(src), static_cast<T*>(dst));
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
