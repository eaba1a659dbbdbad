// What happens to fractals on their way into the cube and out of it. Strides are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim::numeric {

// Transposes the smallest square of whole fractals: one for 16-bit elements, two side by side for 32-bit ones,
// and two or four below one another for 8-bit and 4-bit ones. The strides lead from fractal to fractal.
void transpose_square(uint32_t bits, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride);

// Copies `blocks` 32-byte blocks from each of `rows` dense rows.
void scatter_blocks(uint8_t* dst, size_t dst_row_stride, size_t dst_block_stride, const uint8_t* src,
                    size_t src_row_stride, size_t rows, size_t blocks);

// For 16 columns. An 8-bit result is the rounded product, held to 9 bits, plus `offset`, held to 256 values.
struct ColumnScales {
  float scale[16];
  int32_t offset[16], lowest[16];
};

// ReLU, then the scale, then rounding to nearest even.
struct Narrowing {
  enum class Result : uint8_t { same, f16, bf16, b8 };
  Result result;
  bool from_integers;
  bool relu;
  bool saturate;               // Infinity becomes the largest number, and NaN zero.
  const ColumnScales* scales;  // May be null, unless the result has 8 bits.
};

// Converts rows of 16 floats or 32-bit integers.
void narrow_strip(const Narrowing& how, uint8_t* dst, size_t dst_stride, const uint8_t* src, size_t src_stride,
                  size_t rows);

}  // namespace ascsim::numeric
