// Operands are widened to 32-bit words: one float, two 16-bit integers or four bytes. One step of the inner loop
// multiplies a word of A, broadcast, by a word from each column of B.
#include "sim/numeric/cube/multiply.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ascsim/base/float16.h"
#include "base/per_thread.h"
#include "sim/numeric/cube/targets.h"
#include "sim/numeric/lookahead.h"

#define HWY_WANT_AVX3_DL  // For VNNI.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/cube/multiply.cpp"
#include <hwy/foreach_target.h>
// Highway comes after foreach_target.h.
#include "sim/numeric/cube/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

constexpr size_t kSide = 16, kRowBytes = 32, kFractalBytes = kSide * kRowBytes, kResultRowBytes = 64;
constexpr size_t kSteps = kSumGroup;  // Words of one row that are packed at a time.
constexpr size_t kBlockRows = 256;

constexpr hn::CappedTag<int32_t, kSide> kWords;
constexpr hn::CappedTag<float, kSide> kFloats;
using Words = hn::Vec<decltype(kWords)>;
using Floats = hn::Vec<decltype(kFloats)>;
constexpr size_t kLanes = hn::MaxLanes(kWords), kStripVectors = kSide / kLanes;

// The register tile: 24 sums with AVX-512 and NEON, 12 with AVX2.
constexpr size_t kTileStrips = kLanes == 16 ? 3 : 1;
constexpr size_t kTileRows = ASCSIM_PORTABLE_TARGET ? 1 : kLanes == 16 ? 8 : 6;
// Fetched before each tile. More at once would fill the processor's queue of misses, and stall it.
constexpr uint32_t kAheadBytes = 256 * kTileStrips;

struct alignas(64) Packed {
  int32_t a[kBlockRows][kSteps];
  int32_t b[kTileStrips][kSteps][kSide];
  int32_t initial[kTileStrips][kSide];  // Of each column's sum.
};

template <typename Sums>
HWY_INLINE auto load(const void* from) {
  return hn::LoadU(Sums::kTag, static_cast<const hn::TFromD<decltype(Sums::kTag)>*>(from));
}

// Converts one row of a fractal, element by element.
template <typename From, typename To, typename Convert>
HWY_INLINE void convert_row(const uint8_t* src, int32_t* dst, Convert convert) {
  From in[kRowBytes / sizeof(From)];
  To out[std::size(in)];
  std::memcpy(in, src, sizeof(in));
  for (size_t i = 0; i < std::size(in); ++i) out[i] = static_cast<To>(convert(in[i]));
  std::memcpy(dst, out, sizeof(out));
}

struct FloatSums {
  static constexpr size_t kPerWord = 1;
  static constexpr auto kTag = kFloats;

  static HWY_INLINE Floats step(Floats sum, Floats a, Floats b) {
#if ASCSIM_PORTABLE_TARGET
    float x[kLanes], y[kLanes], z[kLanes];
    hn::StoreU(a, kFloats, x);
    hn::StoreU(b, kFloats, y);
    hn::StoreU(sum, kFloats, z);
    for (size_t i = 0; i < kLanes; ++i) z[i] = std::fma(x[i], y[i], z[i]);
    return hn::LoadU(kFloats, z);
#else
    return hn::MulAdd(a, b, sum);
#endif
  }

  static HWY_INLINE void widen(const FractalProduct& product, Factor format, bool /*left*/, const uint8_t* src,
                               int32_t* dst) {
    if (format == Factor::f16) {
#if ASCSIM_PORTABLE_TARGET
      convert_row<uint16_t, float>(src, dst, Binary16::widen);
#else
      constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
      for (size_t i = 0; i < kSide; i += kLanes) {
        const auto halves = hn::LoadU(kHalves, reinterpret_cast<const hwy::float16_t*>(src) + i);
        hn::StoreU(hn::BitCast(kWords, hn::PromoteTo(kFloats, halves)), kWords, dst + i);
      }
#endif
    } else if (format == Factor::bf16) {
      constexpr hn::Rebind<uint16_t, decltype(kWords)> kShorts;
      for (size_t i = 0; i < kSide; i += kLanes) {
        const auto shorts = hn::LoadU(kShorts, reinterpret_cast<const uint16_t*>(src) + i);
        hn::StoreU(hn::ShiftLeft<16>(hn::PromoteTo(kWords, shorts)), kWords, dst + i);
      }
    } else if (product.dropped_bits == 0) {
      std::memcpy(dst, src, kRowBytes);
    } else {
      const uint32_t drop = product.dropped_bits, mask = (1U << drop) - 1, away = product.ties_away;
      convert_row<uint32_t, uint32_t>(src, dst, [=](uint32_t bits) {
        return (bits & 0x7fffffffU) > 0x7f800000U ? bits : (bits + mask / 2 + ((bits >> drop | away) & 1U)) & ~mask;
      });
    }
  }
};

// VNNI multiplies unsigned bytes by signed ones. A signed A is therefore shifted up by 128, and each sum starts
// from -128 times its column of B.
template <typename Narrow>
struct IntegerSums {
  static constexpr size_t kPerWord = 4 / sizeof(Narrow);
  static constexpr auto kTag = kWords;

  static HWY_INLINE Words step(Words sum, Words a, Words b) {
#if HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0.3 requires AVX-512 VNNI for this target, but does not enable its intrinsics.
    if constexpr (kPerWord == 4) asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    if constexpr (kPerWord == 2) asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#elif HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    // With intrinsics, g++ keeps two copies of each sum, and so half of them on the stack.
    Words pairs;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum.raw), "=&v"(pairs.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    const Words low = hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(a)), hn::ShiftRight<16>(hn::ShiftLeft<16>(b)));
    return hn::Add(hn::Add(sum, low), hn::Mul(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b)));
#endif
  }

  template <typename Byte>
  static HWY_INLINE void widen_bytes(const uint8_t* src, int32_t* dst, int shift) {
#if ASCSIM_PORTABLE_TARGET
    convert_row<Byte, Narrow>(src, dst, [=](Byte value) { return value ^ shift; });
#else
    constexpr hn::CappedTag<Narrow, kRowBytes> kNarrow;
    constexpr hn::Rebind<Byte, decltype(kNarrow)> kBytes;
    for (size_t i = 0; i < kRowBytes; i += hn::MaxLanes(kNarrow)) {
      const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const Byte*>(src) + i);
      Narrow* const to = reinterpret_cast<Narrow*>(dst) + i;
      if constexpr (kPerWord == 2) {
        hn::StoreU(hn::PromoteTo(kNarrow, bytes), kNarrow, to);
      } else {
        hn::StoreU(hn::Xor(hn::BitCast(kNarrow, bytes), hn::Set(kNarrow, static_cast<Narrow>(shift))), kNarrow, to);
      }
    }
#endif
  }

  static HWY_INLINE void widen(const FractalProduct& /*product*/, Factor format, bool left, const uint8_t* src,
                               int32_t* dst) {
    const int shift = kPerWord == 4 && left ? 128 : 0;
    if (format == Factor::s8) {
      widen_bytes<int8_t>(src, dst, shift);
    } else if (format == Factor::u8) {
      widen_bytes<uint8_t>(src, dst, 0);
    } else {
      Narrow out[2 * kRowBytes];
      for (size_t i = 0; i < kRowBytes; ++i) {
        out[2 * i] = static_cast<Narrow>(((src[i] & 15) ^ 8) - 8 + shift);
        out[2 * i + 1] = static_cast<Narrow>((src[i] >> 4 ^ 8) - 8 + shift);
      }
      std::memcpy(dst, out, sizeof(out));
    }
  }
};

// Integers always saturate (Mmad.md). This mends a total that wrapped when `sum` was added to it.
HWY_INLINE void saturate(int32_t* totals, Words sum) {
  const Words total = hn::LoadU(kWords, totals), start = hn::Sub(total, sum);
  const Words turned = hn::And(hn::Xor(start, total), hn::Xor(sum, total));
  const Words limit = hn::Xor(hn::BroadcastSignBit(start), hn::Set(kWords, INT32_MAX));
  hn::StoreU(hn::IfThenElse(hn::Lt(turned, hn::Zero(kWords)), limit, total), kWords, totals);
}

// Where a tile's sums go, and what is added to them.
struct Target {
  uint8_t* result;
  const uint8_t* start;
  size_t strip_stride, start_row_stride, start_strip_stride;
};

template <typename Sums, size_t kRows, size_t kStrips>
HWY_NOINLINE void multiply_tile(const Packed& packed, size_t row, size_t steps, const Target& target) {
  constexpr size_t kVectors = kStrips * kStripVectors;
  using Lane = hn::TFromD<decltype(Sums::kTag)>;
  using Vector = hn::Vec<decltype(Sums::kTag)>;
  Vector sums[kRows][kVectors];
  ASCSIM_UNROLL
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    sums[i / kVectors][i % kVectors] = load<Sums>(&packed.initial[0][0] + i % kVectors * kLanes);
  }
  ASCSIM_UNROLL
  for (size_t i = 0; i < kRows * kStrips; ++i) {
    __builtin_prefetch(target.result + i / kRows * target.strip_stride + (row + i % kRows) * kResultRowBytes);
  }
  const int32_t *a = packed.a[row], *b = packed.b[0][0];
  const int32_t* const end = a + steps;
  do {
    Vector columns[kVectors];
    ASCSIM_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      columns[v] = load<Sums>(b + v / kStripVectors * kSteps * kSide + v % kStripVectors * kLanes);
    }
    ASCSIM_UNROLL
    for (size_t r = 0; r < kRows; ++r) {
      const Vector factor = hn::Set(Sums::kTag, std::bit_cast<Lane>(a[r * kSteps]));
      ASCSIM_UNROLL
      for (size_t v = 0; v < kVectors; ++v) sums[r][v] = Sums::step(sums[r][v], factor, columns[v]);
    }
    b += kSide;
  } while (++a != end);
  const Target to = target;
  const auto result = [&](size_t r, size_t v) {
    return reinterpret_cast<Lane*>(to.result + v / kStripVectors * to.strip_stride + (row + r) * kResultRowBytes) +
           v % kStripVectors * kLanes;
  };
  constexpr bool kIntegers = std::is_integral_v<Lane>;
  // The sum of a group is small, so a total that wrapped lies beyond 2^30 either way, and sets a sign bit here.
  Words large = hn::Zero(kWords);
  ASCSIM_UNROLL
  for (size_t v = 0; v < kVectors; ++v) {
    const size_t strip = v / kStripVectors, byte = v % kStripVectors * kLanes * 4;
    const uint8_t* const start = to.start + strip * to.start_strip_stride + row * to.start_row_stride + byte;
    ASCSIM_UNROLL
    for (size_t r = 0; r < kRows; ++r) {
      const Vector total = hn::Add(load<Sums>(start + r * to.start_row_stride), sums[r][v]);
      hn::StoreU(total, Sums::kTag, result(r, v));
      if constexpr (kIntegers) large = hn::Or(large, hn::Add(total, hn::Set(kWords, 1 << 30)));
    }
  }
  if constexpr (kIntegers) {
    if (HWY_LIKELY(hn::AllFalse(kWords, hn::Lt(large, hn::Zero(kWords))))) return;
    ASCSIM_UNROLL
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      saturate(result(i / kVectors, i % kVectors), sums[i / kVectors][i % kVectors]);
    }
  }
}

template <typename Sums, size_t kStrips>
void multiply_panel(const Packed& packed, size_t rows, size_t strips, size_t steps, const Target& target) {
  if constexpr (kStrips > 1) {
    if (strips < kStrips) return multiply_panel<Sums, kStrips - 1>(packed, rows, strips, steps, target);
  }
  if (rows == 1) return multiply_tile<Sums, 1, kStrips>(packed, 0, steps, target);
  // Rows come in sixteens, so at most two shorter tiles make up the rest.
  constexpr size_t kRest = kSide % kTileRows;
  size_t row = 0;
  for (; row + kTileRows <= rows && rows - row != 2 * kRest; row += kTileRows) {
    lookahead.advance(kAheadBytes);
    multiply_tile<Sums, kTileRows, kStrips>(packed, row, steps, target);
  }
  if constexpr (kRest != 0) {
    for (; row < rows; row += kRest) multiply_tile<Sums, kRest, kStrips>(packed, row, steps, target);
  }
}

// A stretch of K that is packed at once.
struct Slice {
  size_t first_fractal, fractals, elements, steps;
  size_t row_words;  // Of one fractal.
};

template <typename Sums>
void pack_a(const FractalProduct& shared, const Slice& slice, size_t first_row, size_t rows, Packed& packed) {
  const FractalProduct product = shared;  // A copy, which the stores cannot alias.
  const size_t fractal_rows = std::min(rows, kSide), row_words = slice.row_words;
  for (size_t row = 0; row < rows; row += kSide) {
    for (size_t k = 0; k < slice.fractals; ++k) {
      const uint8_t* const src =
          product.a + (first_row + row) / kSide * product.a_m_stride + (slice.first_fractal + k) * product.a_k_stride;
      for (size_t i = 0; i < fractal_rows; ++i) {
        Sums::widen(product, product.a_format, true, src + i * kRowBytes, packed.a[row + i] + k * row_words);
      }
    }
  }
}

template <typename Sums>
void pack_b(const FractalProduct& shared, const Slice& slice, size_t strip, size_t slot, Packed& packed) {
  const FractalProduct product = shared;
  const size_t row_words = slice.row_words;
  alignas(64) int32_t wide[kSide * 32];
  for (size_t k = 0; k < slice.fractals; ++k) {
    const uint8_t* const src = product.b + (slice.first_fractal + k) * product.b_k_stride + strip * kFractalBytes;
    int32_t* const dst = packed.b[slot][k * row_words];
    // Narrow elements take half the shuffles, so 16-bit floats are turned before they are widened.
    const bool turns_first = product.b_format <= Factor::bf16;
    if (turns_first) transpose<uint16_t, kSide, kSide>(src, wide);
    for (size_t i = 0; i < kSide; ++i) {
      Sums::widen(product, product.b_format, false,
                  (turns_first ? reinterpret_cast<uint8_t*>(wide) : src) + i * kRowBytes,
                  (turns_first ? dst : wide) + i * row_words);
    }
    if (turns_first) continue;
    if (row_words == 8) {
      transpose<int32_t, kSide, 8>(wide, dst);
    } else if (row_words == 16) {
      transpose<int32_t, kSide, 16>(wide, dst);
    } else {
      for (size_t i = 0; i < kSide * 32; ++i) dst[i % 32 * kSide + i / 32] = wide[i];
    }
  }
  if (const size_t kept = slice.elements % Sums::kPerWord) {
    for (int32_t& word : packed.b[slot][slice.steps - 1]) word &= (1 << (kept * 32 / Sums::kPerWord)) - 1;
  }
  for (size_t lane = 0; lane < kSide; lane += kLanes) {
    Words shifted = hn::Zero(kWords);
    if constexpr (Sums::kPerWord == 4) {
      const Words shift = hn::Set(kWords, product.a_format == Factor::u8 ? 0 : static_cast<int32_t>(0x80808080U));
      for (size_t step = 0; step < slice.steps; ++step) {
        shifted = Sums::step(shifted, shift, load<Sums>(packed.b[slot][step] + lane));
      }
    }
    hn::StoreU(hn::Neg(shifted), kWords, packed.initial[slot] + lane);
  }
}

Target target_of(const FractalProduct& product, bool first_slice, size_t row, size_t strip) {
  static constexpr uint8_t kZeros[kResultRowBytes] = {};
  uint8_t* const result = product.result + strip * product.strip_stride + row * kResultRowBytes;
  if (!first_slice || product.start == product.result) {
    return {result, result, product.strip_stride, kResultRowBytes, product.strip_stride};
  }
  if (product.start == nullptr) return {result, kZeros, product.strip_stride, 0, 0};
  return {result, product.start + strip * kResultRowBytes, product.strip_stride, 0, kResultRowBytes};
}

template <typename Sums>
void multiply_with(const FractalProduct& product, size_t row_elements, Packed& packed) {
  constexpr size_t kSliceElements = kSteps * Sums::kPerWord;
  for (size_t row = 0; row < product.rows; row += kBlockRows) {
    const size_t rows = std::min(kBlockRows, product.rows - row);
    for (size_t k = 0; k < product.depth; k += kSliceElements) {
      const size_t elements = std::min(kSliceElements, product.depth - k);
      const Slice slice = {k / row_elements, hwy::DivCeil(elements, row_elements), elements,
                           hwy::DivCeil(elements, Sums::kPerWord), row_elements / Sums::kPerWord};
      pack_a<Sums>(product, slice, row, rows, packed);
      for (size_t strip = 0; strip < product.strips;) {
        // Four strips are better cut into two and two than into three and one.
        const size_t left = product.strips - strip, strips = std::min(kTileStrips, left == 4 ? 2 : left);
        for (size_t slot = 0; slot < strips; ++slot) pack_b<Sums>(product, slice, strip + slot, slot, packed);
        multiply_panel<Sums, kTileStrips>(packed, rows, strips, slice.steps, target_of(product, k == 0, row, strip));
        strip += strips;
      }
    }
  }
}

}  // namespace

void multiply_fractals(const FractalProduct& product) {
  static const PerThread<Packed> scratch;
  Packed& packed = scratch.get();
  const Factor format = product.a_format;
  if (format <= Factor::f32) return multiply_with<FloatSums>(product, format == Factor::f32 ? 8 : 16, packed);
  const size_t row_elements = format == Factor::s4 ? 64 : 32;
#if HWY_TARGET == HWY_AVX3_DL
  if (product.b_format != Factor::u8) return multiply_with<IntegerSums<int8_t>>(product, row_elements, packed);
#endif
  multiply_with<IntegerSums<int16_t>>(product, row_elements, packed);
}

}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numeric {

HWY_EXPORT(multiply_fractals);

void multiply(const FractalProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_fractals)(product); }

}  // namespace ascsim::numeric
#endif
