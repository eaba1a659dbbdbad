// The matrix product on fractals (16 rows of 32 bytes, each row running along K).
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim::numeric {

enum class Factor : uint8_t { f16, bf16, f32, s8, u8, s4 };

// Floating-point products are summed in groups of this many: each group from zero, in order of k, with fused
// multiply-adds. Its sum is then added to the result.
inline constexpr uint32_t kSumGroup = 64;

// Strides are in bytes. The result has strips of 16 columns of float or int32_t, with rows of 64 bytes.
struct FractalProduct {
  Factor a_format, b_format;
  const uint8_t *a, *b;
  uint8_t* result;
  uint32_t rows;  // 1, or a multiple of 16.
  uint32_t strips, depth;
  size_t a_m_stride, a_k_stride, b_k_stride, strip_stride;
  const uint8_t* start;       // Null for zeros, `result` to accumulate, or else one row for all rows.
  uint32_t dropped_bits = 0;  // Rounds this many bits off each float first.
  bool ties_away = false;
};

void multiply(const FractalProduct& product);

}  // namespace ascsim::numeric
