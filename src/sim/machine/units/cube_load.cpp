// The moves that feed the cube.
#include <cstring>

#include "ascsim/base/float16.h"
#include "sim/isa/cube_walk.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/numeric/bytes.h"
#include "sim/numeric/cube/rearrange.h"
#include "sim/numeric/lookahead.h"

namespace ascsim::isa {
namespace {

void fill_with(uint32_t pattern, uint8_t* dst, uint64_t bytes) {
  for (uint64_t i = 0; i < bytes; i += sizeof(pattern)) std::memcpy(dst + i, &pattern, sizeof(pattern));
}

void copy_fractal(uint8_t* dst, const uint8_t* src) { numeric::copy_bytes(dst, src, kFractalBytes); }

void execute_fill(const Fill& fill) {
  for (uint64_t i = 0; i < fill.repeats; ++i) fill_with(fill.pattern, fill.dst.ptr + i * fill.stride, fill.bytes);
}

template <uint32_t kSize>
void gather_columns(const NdToNz& copy, uint8_t* dst, const uint8_t* src) {
  for (uint64_t byte = 0; byte < copy.row_bytes; byte += kSize, src += copy.src_stride) {
    uint8_t* const to = dst + byte / copy.block_bytes * copy.dst_block_stride + byte % copy.block_bytes;
    for (uint64_t row = 0; row < copy.rows; ++row)
      std::memcpy(to + row * copy.dst_row_stride, src + row * kSize, kSize);
  }
}

void execute_nd_to_nz(const NdToNz& copy) {
  if (copy.src.space == Space::gm) {
    machine::before_global_read();
    if (copy.column_major_bytes == 0) numeric::lookahead.note(copy.src.ptr, copy.rows, copy.row_bytes, copy.src_stride);
  }
  const uint64_t whole = copy.row_bytes / copy.block_bytes, rest = copy.row_bytes % copy.block_bytes;
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    uint8_t* const dst = copy.dst.ptr + matrix * copy.dst_matrix_stride;
    const uint8_t* const src = copy.src.ptr + matrix * copy.src_matrix_stride;
    for (uint64_t row = 0; rest != 0 && row < copy.rows; ++row) {
      std::memset(dst + whole * copy.dst_block_stride + row * copy.dst_row_stride, 0, copy.block_bytes);
    }
    if (copy.column_major_bytes != 0) {
      const uint32_t size = copy.column_major_bytes;
      (size == 1 ? gather_columns<1> : size == 2 ? gather_columns<2> : gather_columns<4>)(copy, dst, src);
      continue;
    }
    const uint64_t quick = copy.block_bytes == kBlockBytes ? whole : 0;
    numeric::scatter_blocks(dst, copy.dst_row_stride, copy.dst_block_stride, src, copy.src_stride, copy.rows, quick);
    for (uint64_t block = quick; block * copy.block_bytes < copy.row_bytes; ++block) {
      for (uint64_t row = 0; row < copy.rows; ++row) {
        std::memcpy(dst + block * copy.dst_block_stride + row * copy.dst_row_stride,
                    src + row * copy.src_stride + block * copy.block_bytes, block < whole ? copy.block_bytes : rest);
      }
    }
  }
}

void execute_load_2d(const Load2D& load) {
  if (load.src.space == Space::gm) machine::before_global_read();
  if (load.transposed) {
    return for_each_square(load, [&, bits = bits_of(load.type)](uint8_t* dst, const uint8_t* src) {
      numeric::transpose_square(bits, dst, load.dst_square_stride, src, load.src_square_stride);
    });
  }
  for_each_square(load, [](uint8_t* dst, const uint8_t* src) { copy_fractal(dst, src); });
  if (load.index_dst != nullptr) {
    std::memcpy(load.index_dst, load.index.ptr + load.src_start / 4, load.fractals() * kFractalBytes / 4);
  }
}

void gather_fractal(const Load3D& load, const Unfolding& matrix, uint32_t first_row, uint32_t block, uint8_t* dst) {
  bool written = false;
  matrix.for_each_piece(first_row, block, [&](uint32_t offset, const uint8_t* src, uint32_t bytes) {
    if (bytes == kFractalBytes) {
      copy_fractal(dst, src);
    } else {
      if (!written) fill_with(load.pad_pattern, dst, kFractalBytes);
      std::memcpy(dst + offset, src, bytes);
    }
    written = true;
  });
  if (!written) fill_with(load.pad_pattern, dst, kFractalBytes);
}

void execute_load_3d(const Load3D& load) {
  const Unfolding matrix(load);
  matrix.for_each_square([&](const Unfolding::Square& at) {
    if (!load.transposed) return gather_fractal(load, matrix, at.first_row[0], at.block[0], at.dst[0]);
    alignas(64) uint8_t gathered[4][kFractalBytes], turned[4][kFractalBytes];
    for (uint32_t i = 0; i < at.fractals; ++i) gather_fractal(load, matrix, at.first_row[i], at.block[i], gathered[i]);
    numeric::transpose_square(bits_of(load.type), turned[0], kFractalBytes, gathered[0], kFractalBytes);
    for (uint32_t i = 0; i < at.fractals; ++i) {
      if (at.dst[i] != nullptr) copy_fractal(at.dst[i], turned[i]);
    }
  });
}

void execute_load_bias(const LoadBias& load) {
  for (uint64_t burst = 0; burst < load.bursts; ++burst) {
    uint8_t* const dst = load.dst.ptr + burst * load.dst_stride;
    const uint8_t* const src = load.src.ptr + burst * load.src_stride;
    if (bits_of(load.source_type) == bits_of(load.type)) {
      std::memcpy(dst, src, uint64_t{load.elements} * bits_of(load.type) / 8);
      continue;
    }
    for (uint64_t i = 0; i < load.elements; ++i) {
      uint16_t bits = 0;
      std::memcpy(&bits, src + i * sizeof(bits), sizeof(bits));
      const float value = load.source_type == DType::bf16 ? Brain16::widen(bits) : Binary16::widen(bits);
      std::memcpy(dst + i * sizeof(value), &value, sizeof(value));
    }
  }
}

}  // namespace

void issue(const Fill& fill) { machine::issue_with<execute_fill>(fill); }
void issue(const NdToNz& copy) { machine::issue_with<execute_nd_to_nz>(copy); }
void issue(const Load2D& load) { machine::issue_with<execute_load_2d>(load); }
void issue(const Load3D& load) { machine::issue_with<execute_load_3d>(load); }
void issue(const LoadBias& load) { machine::issue_with<execute_load_bias>(load); }

}  // namespace ascsim::isa
