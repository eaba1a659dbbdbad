#include "sim/numeric/cube/rearrange.h"

#include <algorithm>
#include <cfloat>

#include "ascsim/base/float16.h"
#include "sim/numeric/cube/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/cube/rearrange.cpp"
#include <hwy/foreach_target.h>
// Highway comes after foreach_target.h.
#include "sim/numeric/cube/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

constexpr size_t kSide = 16, kRowBytes = 32, kFractalBytes = kSide * kRowBytes;

constexpr hn::CappedTag<float, kSide> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kBits;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;
using Result = Narrowing::Result;

HWY_INLINE Floats hold(Floats values, float low, float high) {
  return hn::Min(hn::Max(hn::IfThenZeroElse(hn::IsNaN(values), values), hn::Set(kFloats, low)), hn::Set(kFloats, high));
}

template <typename T>
HWY_INLINE void store_low(hn::Vec<decltype(kBits)> bits, uint8_t* dst) {
  constexpr hn::Rebind<T, decltype(kBits)> kNarrow;
  hn::StoreU(hn::TruncateTo(kNarrow, bits), kNarrow, reinterpret_cast<T*>(dst));
}

HWY_INLINE void store_halves(Floats values, uint8_t* dst) {
#if ASCSIM_PORTABLE_TARGET
  float lanes[kLanes];
  hn::StoreU(values, kFloats, lanes);
  for (size_t i = 0; i < kLanes; ++i) reinterpret_cast<uint16_t*>(dst)[i] = Binary16::narrow(lanes[i]);
#else
  constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
  hn::StoreU(hn::DemoteTo(kHalves, values), kHalves, reinterpret_cast<hwy::float16_t*>(dst));
#endif
}

// Highway's own conversion truncates.
HWY_INLINE void store_brains(Floats values, uint8_t* dst) {
  const auto bits = hn::BitCast(kBits, values), high = hn::ShiftRight<16>(bits);
  const auto rounded = hn::Add(hn::Add(bits, hn::Set(kBits, 0x7fffU)), hn::And(high, hn::Set(kBits, 1U)));
  store_low<uint16_t>(hn::IfThenElse(hn::RebindMask(kBits, hn::IsNaN(values)), hn::Or(high, hn::Set(kBits, 0x40U)),
                                     hn::ShiftRight<16>(rounded)),
                      dst);
}

template <Result kResult>
HWY_INLINE void narrow_lanes(const Narrowing& how, size_t lane, uint8_t* dst, const uint8_t* src) {
  auto integers = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(src) + lane);
  Floats values = hn::BitCast(kFloats, integers);
  if (how.from_integers) {
    if (how.relu) integers = hn::Max(integers, hn::Zero(kInts));
    if (kResult == Result::same) return hn::StoreU(integers, kInts, reinterpret_cast<int32_t*>(dst) + lane);
    values = hn::ConvertTo(kFloats, integers);
  } else if (how.relu) {
    values = hn::IfThenZeroElse(hn::Lt(values, hn::Zero(kFloats)), values);
  }
  if (how.scales != nullptr) values = hn::Mul(values, hn::LoadU(kFloats, how.scales->scale + lane));
  if constexpr (kResult == Result::b8) {
    // Adding 1.5 * 2^23 rounds to an integer, which lands in the low bits.
    const Floats magic = hn::Set(kFloats, 0x1.8p23F);
    const auto rounded =
        hn::Sub(hn::BitCast(kInts, hn::Add(hold(values, -256, 255), magic)), hn::BitCast(kInts, magic));
    const auto lowest = hn::LoadU(kInts, how.scales->lowest + lane);
    const auto moved = hn::Max(hn::Add(rounded, hn::LoadU(kInts, how.scales->offset + lane)), lowest);
    store_low<uint8_t>(hn::BitCast(kBits, hn::Min(moved, hn::Add(lowest, hn::Set(kInts, 255)))), dst + lane);
  } else {
    constexpr float kLargest = kResult == Result::f16 ? 65504.0F : kResult == Result::bf16 ? 0x1.fep127F : FLT_MAX;
    if (how.saturate) values = hold(values, -kLargest, kLargest);
    if constexpr (kResult == Result::f16) store_halves(values, dst + 2 * lane);
    if constexpr (kResult == Result::bf16) store_brains(values, dst + 2 * lane);
    if constexpr (kResult == Result::same) hn::StoreU(values, kFloats, reinterpret_cast<float*>(dst) + lane);
  }
}

template <Result kResult>
void narrow_rows(Narrowing how, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride, size_t rows) {
  for (size_t row = 0; row < rows; ++row, dst += dst_stride, src += src_stride) {
    for (size_t lane = 0; lane < kSide; lane += kLanes) narrow_lanes<kResult>(how, lane, dst, src);
  }
}

void transpose_nibbles(uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride) {
  for (size_t row = 0; row < 64; ++row) {
    const size_t shift = row % 2 * 4;
    for (size_t pair = 0; pair < kRowBytes; ++pair) {
      const uint8_t* const from = src + pair / 8 * src_stride + pair % 8 * 2 * kRowBytes + row / 2;
      dst[row / kSide * dst_stride + row % kSide * kRowBytes + pair] =
          static_cast<uint8_t>((from[0] >> shift & 15) | from[kRowBytes] >> shift << 4);
    }
  }
}

}  // namespace

void transpose_one_square(uint32_t bits, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride) {
  if (bits == 16) return transpose<uint16_t, kSide, kSide>(src, dst);
  if (bits == 4) return transpose_nibbles(dst, dst_stride, src, src_stride);
  alignas(64) uint8_t turned[2][kFractalBytes];
  if (bits == 32) {
    for (size_t i = 0; i < 2; ++i) transpose<uint32_t, kSide, 8>(src + i * src_stride, turned[i]);
    for (size_t piece = 0; piece < 2 * kSide; ++piece) {
      std::memcpy(dst + piece % 2 * dst_stride + piece / 2 * kRowBytes, &turned[0][0] + piece * kRowBytes, kRowBytes);
    }
    return;
  }
  // Two rows of bytes, interleaved, are one row of 16-bit elements; and shuffles of those are the quicker.
  for (size_t pair = 0; pair < kSide; ++pair) {
    const uint8_t* const from = src + pair / 8 * src_stride + pair % 8 * 2 * kRowBytes;
    constexpr hn::CappedTag<uint16_t, kSide> kShorts;
    constexpr hn::Rebind<uint8_t, decltype(kShorts)> kBytes;
    for (size_t i = 0; i < kRowBytes; i += hn::MaxLanes(kShorts)) {
      const auto upper = hn::PromoteTo(kShorts, hn::LoadU(kBytes, from + i));
      const auto lower = hn::PromoteTo(kShorts, hn::LoadU(kBytes, from + kRowBytes + i));
      hn::StoreU(hn::Or(upper, hn::ShiftLeft<8>(lower)), kShorts,
                 reinterpret_cast<uint16_t*>(turned[i / kSide]) + pair * kSide + i % kSide);
    }
  }
  for (size_t i = 0; i < 2; ++i) transpose<uint16_t, kSide, kSide>(turned[i], dst + i * dst_stride);
}

void scatter_all_blocks(uint8_t* dst, size_t dst_row_stride, size_t dst_block_stride, const uint8_t* src,
                        size_t src_row_stride, size_t rows, size_t blocks) {
  // A fractal at a time. The rows of a tile, like its columns of blocks, lie too far apart for the hardware to fetch
  // ahead, so each step asks for what the next rows will need.
  constexpr hn::CappedTag<uint8_t, kRowBytes> kBytes;
  for (size_t first = 0; first < rows; first += kSide) {
    const size_t count = std::min(kSide, rows - first), ahead = first + kSide < rows ? kSide : 0;
    for (size_t block = 0; block < blocks; ++block) {
      const uint8_t* from = src + first * src_row_stride + block * kRowBytes;
      uint8_t* to = dst + first * dst_row_stride + block * dst_block_stride;
      for (size_t row = 0; row < count; ++row, from += src_row_stride, to += dst_row_stride) {
        if ((row + block) % 2 == 0) {
          __builtin_prefetch(from + ahead * src_row_stride);
          __builtin_prefetch(to + ahead * dst_row_stride);
        }
        for (size_t i = 0; i < kRowBytes; i += hn::MaxLanes(kBytes)) {
          hn::StoreU(hn::LoadU(kBytes, from + i), kBytes, to + i);
        }
      }
    }
  }
}

void narrow_any_strip(const Narrowing& how, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride,
                      size_t rows) {
  constexpr decltype(&narrow_rows<Result::same>) kByResult[] = {narrow_rows<Result::same>, narrow_rows<Result::f16>,
                                                                narrow_rows<Result::bf16>, narrow_rows<Result::b8>};
  kByResult[static_cast<int>(how.result)](how, dst, dst_stride, src, src_stride, rows);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(transpose_one_square);
HWY_EXPORT(scatter_all_blocks);
HWY_EXPORT(narrow_any_strip);

void transpose_square(uint32_t bits, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_one_square)(bits, dst, dst_stride, src, src_stride);
}

void scatter_blocks(uint8_t* dst, size_t dst_row_stride, size_t dst_block_stride, const uint8_t* src,
                    size_t src_row_stride, size_t rows, size_t blocks) {
  HWY_DYNAMIC_DISPATCH(scatter_all_blocks)(dst, dst_row_stride, dst_block_stride, src, src_row_stride, rows, blocks);
}

void narrow_strip(const Narrowing& how, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride,
                  size_t rows) {
  HWY_DYNAMIC_DISPATCH(narrow_any_strip)(how, dst, dst_stride, src, src_stride, rows);
}

}  // namespace ascsim::numeric
#endif
