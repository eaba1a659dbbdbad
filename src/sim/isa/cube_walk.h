// The walks over the cube's moves that execution, footprints and flows share.
#pragma once

#include <algorithm>
#include <utility>

#include "ascsim/isa/cube.h"

namespace ascsim::isa {

// Calls visit(dst, src) for every fractal, or for every square of a transposing load.
template <typename Visit>
void for_each_square(const Load2D& load, Visit&& visit) {
  for (int64_t j = 0; j < load.outer.count; ++j) {
    uint8_t* const dst = load.dst.ptr + j * load.outer.dst_stride;
    const uint8_t* const src = load.src.ptr + load.src_start + j * load.outer.src_stride;
    for (int64_t i = 0; i < load.inner.count; ++i)
      visit(dst + i * load.inner.dst_stride, src + i * load.inner.src_stride);
  }
}

// The fractals of the smallest square: how many lie below one another, and how many side by side.
struct SquareShape {
  uint32_t down, across;

  explicit SquareShape(uint32_t bits) : down(bits < 16 ? 16 / bits : 1), across(bits == 32 ? 2 : 1) {}
  uint32_t fractals() const { return down * across; }
};

// The unfolded matrix of a Load3D. Its columns are counted in blocks of 32 bytes, from the window's first.
class Unfolding {
 public:
  explicit Unfolding(const Load3D& load)
      : load_(load),
        bits_(bits_of(load.type)),
        per_block_(row_elements(load.type)),
        taps_(load.height.filter * load.width.filter),
        across_(load.width.positions()),
        pixels_(uint64_t{load.height.size} * load.width.size),
        full_planes_(load.channels / per_block_) {
    // The last channels are packed tightly if they fill a half, a quarter or an eighth of a block.
    const uint32_t rest = load.channels % per_block_ * bits_ / 8;
    if (rest == 4 || rest == 8 || rest == 16) {
      tail_bytes_ = rest;
    } else {
      full_planes_ += load.channels % per_block_ != 0;
    }
    const uint64_t positions = uint64_t{across_} * load.height.positions();
    rows_ =
        static_cast<uint32_t>(std::min<uint64_t>(load.rows, positions - std::min<uint64_t>(positions, load.first_row)));
  }

  uint32_t blocks() const { return static_cast<uint32_t>(divide_up(load_.columns, per_block_)); }
  // The size of what is stored, in fractals.
  uint32_t dst_rows() const { return divide_up(load_.transposed ? load_.columns : load_.rows, kFractalRows); }
  uint32_t dst_columns() const { return divide_up(load_.transposed ? load_.rows : load_.columns, per_block_); }

  // What is moved at once: one fractal, or the fractals of a square if the load transposes.
  struct Square {
    uint32_t fractals;
    uint32_t first_row[4], block[4];
    uint8_t* dst[4];  // Null outside the window.
  };
  template <typename Visit>
  void for_each_square(Visit&& visit) const {
    const SquareShape shape(load_.transposed ? bits_ : 16);
    const uint32_t rows = dst_rows(), columns = dst_columns();
    Square square = {.fractals = shape.fractals(), .first_row = {}, .block = {}, .dst = {}};
    for (uint32_t x = 0; x * shape.across < columns; ++x) {
      for (uint32_t y = 0; y * shape.down < rows; ++y) {
        for (uint32_t i = 0; i < square.fractals; ++i) {
          const uint32_t down = i & (shape.down - 1), across = i & (shape.across - 1);
          square.first_row[i] = ((load_.transposed ? x : y) * shape.down + down) * kFractalRows;
          square.block[i] = (load_.transposed ? y : x) * shape.across + across;
          const uint64_t row = y * shape.down + down, column = x * shape.across + across;
          square.dst[i] = row < rows && column < columns
                              ? load_.dst.ptr + row * load_.dst_row_stride + column * load_.dst_column_stride
                              : nullptr;
        }
        visit(square);
      }
    }
  }

  // Calls visit(offset, src, bytes) for the parts of a fractal that come from the image. The rest is padding.
  template <typename Visit>
  void for_each_piece(uint32_t first_row, uint32_t block, Visit&& visit) const {
    if (first_row >= rows_ || block >= blocks()) return;
    const uint32_t rows = std::min(kFractalRows, rows_ - first_row), column = load_.first_column / per_block_ + block;
    const uint32_t position = load_.first_row + first_row, plane = std::min(column / taps_, full_planes_);
    const uint32_t bytes = plane < full_planes_ ? kBlockBytes : tail_bytes_;
    if (bytes == 0) return;
    const uint64_t plane_start = plane * pixels_ * kBlockBytes;
    if (is_matrix() && bytes == kBlockBytes && load_.boundary == 0) {
      return visit(0U, load_.src.ptr + plane_start + uint64_t{position} * kBlockBytes, rows * kBlockBytes);
    }
    const Load3D::Axis &height = load_.height, &width = load_.width;
    uint32_t tap = (column - plane * taps_) * (kBlockBytes / bytes);
    for (uint32_t byte = 0; byte < kBlockBytes && tap < taps_; byte += bytes, ++tap) {
      const uint32_t top = tap / width.filter * height.dilation - height.pad_before;
      const uint32_t left = tap % width.filter * width.dilation - width.pad_before;
      for (uint32_t row = 0, down = position / across_, along = position % across_; row < rows; ++row) {
        // A coordinate in the leading padding wraps to a huge one.
        const uint32_t y = top + down * height.stride, x = left + along * width.stride;
        if (y < height.size && x < width.size) {
          visit(row * kBlockBytes + byte, source(plane_start + (uint64_t{y} * width.size + x) * bytes), bytes);
        }
        if (++along == across_) along = 0, ++down;
      }
    }
  }

  // Calls visit(start, bytes, count, stride) for runs, counted from `src`, that hold all that is read. Under a filter
  // they are whole lines of the image.
  template <typename Visit>
  void for_each_source_range(Visit&& visit) const {
    if (rows_ == 0 || blocks() == 0) return;
    uint64_t first = load_.first_row, end = first + rows_;
    if (!is_matrix()) {
      const Load3D::Axis& height = load_.height;
      const auto line = [&](uint64_t padded) {
        return std::min<uint64_t>(padded - std::min<uint64_t>(padded, height.pad_before), height.size) *
               load_.width.size;
      };
      end = line((end - 1) / across_ * height.stride + height.dilation * (height.filter - 1) + 1);
      first = line(first / across_ * height.stride);
    }
    const uint32_t column = load_.first_column / per_block_, last_plane = (column + blocks() - 1) / taps_;
    const uint64_t plane = std::min(column / taps_, full_planes_), plane_bytes = pixels_ * kBlockBytes;
    visit(plane * plane_bytes + first * kBlockBytes, (end - first) * kBlockBytes,
          std::min(last_plane + 1, full_planes_) - plane, plane_bytes);
    if (last_plane >= full_planes_) {
      visit(full_planes_ * plane_bytes + first * tail_bytes_, (end - first) * tail_bytes_, uint64_t{1}, uint64_t{0});
    }
  }

 private:
  static bool is_plain(const Load3D::Axis& axis) {
    return axis.filter == 1 && axis.pad_before + axis.pad_after == 0 && (axis.stride == 1 || axis.size == 1);
  }
  // Unfolding changes nothing: the image is an NZ matrix.
  bool is_matrix() const { return is_plain(load_.height) && is_plain(load_.width); }

  const uint8_t* source(uint64_t offset) const {
    if (load_.boundary == 0) return load_.src.ptr + offset;
    return load_.src.ptr - load_.src.offset() + (load_.src.offset() + offset) % load_.boundary;
  }

  const Load3D& load_;
  uint32_t bits_, per_block_, taps_, across_;
  uint64_t pixels_;
  uint32_t full_planes_, tail_bytes_ = 0;
  uint32_t rows_;  // Of the window that lie inside the matrix.
};

// The columns that a Fixpipe stores: a layout in strips takes whole ones.
inline uint32_t stored_columns(const Fixpipe& fixpipe) {
  using Layout = Fixpipe::Layout;
  const uint32_t unit = fixpipe.layout == Layout::nz ? kStripColumns : fixpipe.layout == Layout::nz_split ? 8 : 1;
  return static_cast<uint32_t>(round_up(fixpipe.columns, unit));
}

// Where one element of a Fixpipe lands, and how far it is from there to the next row and column.
struct Placement {
  uint64_t offset, row_stride, column_stride;
};
inline Placement place(const Fixpipe& fixpipe, uint64_t matrix, uint64_t row, uint64_t column) {
  const uint64_t size = bits_of(fixpipe.type) / 8, start = matrix * fixpipe.dst_matrix_stride;
  const uint64_t stride = fixpipe.dst_stride;
  if (fixpipe.layout == Fixpipe::Layout::row_major) return {start + row * stride + column * size, stride, size};
  if (fixpipe.layout == Fixpipe::Layout::column_major) return {start + column * stride + row * size, size, stride};
  // An odd last strip of 8-bit results is not merged with a neighbour (矩阵搬出关键特性说明/Int8-Channel-Merge.md).
  const uint64_t full = fixpipe.dst_strip_columns(), strip = column / full;
  const uint64_t row_bytes = std::min(full, stored_columns(fixpipe) - strip * full) * size;
  return {start + strip * stride + row * row_bytes + column % full * size, row_bytes, size};
}

inline const uint8_t* source_of(const Fixpipe& fixpipe, uint64_t matrix, uint64_t row, uint64_t column) {
  return fixpipe.src.ptr + matrix * fixpipe.src_matrix_stride + column / kStripColumns * fixpipe.src_strip_stride +
         row * fixpipe.src_row_stride() + column % kStripColumns * bits_of(fixpipe.source_type) / 8;
}

inline bool uses_unit_flag(const Record& record) {
  return (record.kind == Kind::mmad && static_cast<const Mmad&>(record).unit_flag != 0) ||
         (record.kind == Kind::fixpipe && static_cast<const Fixpipe&>(record).unit_flag != 0);
}

// The offsets in L0C between which a Mmad or a Fixpipe works.
inline std::pair<uint64_t, uint64_t> result_span(const Record& record) {
  if (record.kind == Kind::mmad) {
    const auto& mmad = static_cast<const Mmad&>(record);
    return {mmad.dst.offset(), mmad.dst.offset() + uint64_t{mmad.n_fractals()} * mmad.dst_strip_stride()};
  }
  const auto& fixpipe = static_cast<const Fixpipe&>(record);
  const uint64_t begin = fixpipe.src.offset();
  if (fixpipe.matrices == 0 || fixpipe.rows == 0 || fixpipe.columns == 0) return {begin, begin};
  return {begin, begin + (source_of(fixpipe, fixpipe.matrices - 1, fixpipe.rows - 1, fixpipe.columns - 1) + 1 -
                          fixpipe.src.ptr)};
}

}  // namespace ascsim::isa
