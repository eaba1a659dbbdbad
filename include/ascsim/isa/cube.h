// The cube unit and the moves that feed and drain it. All strides are in bytes, from start to start.
//
// A fractal is 16 rows of 32 bytes. In L0A a row runs along K and belongs to one m; in L0B it runs along K and belongs
// to one n. L0C holds strips: each is 16 columns wide, and has all of its rows one after another.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

inline constexpr uint32_t kFractalRows = 16;
inline constexpr uint32_t kFractalBytes = kFractalRows * kBlockBytes;
inline constexpr uint32_t kStripColumns = 16;

// C0: the elements in one row of a fractal.
constexpr uint32_t row_elements(DType type) { return 8 * kBlockBytes / bits_of(type); }

// Writes `repeats` runs of L1, L0A or L0B.
struct Fill : Record {
  Address dst;
  uint64_t bytes, repeats, stride;
  uint32_t pattern;  // Four bytes.
};
void issue(const Fill& fill);

// Cuts each row of a matrix into blocks, and fills the last block of a row with zeros.
struct NdToNz : Record {
  Address dst, src;
  uint32_t rows, row_bytes;
  uint64_t src_stride;        // Between rows; between columns if the source is column-major.
  uint64_t dst_block_stride;  // Between the blocks of one row.
  uint64_t dst_row_stride = kBlockBytes;
  uint32_t matrices = 1;
  uint64_t src_matrix_stride = 0, dst_matrix_stride = 0;
  uint32_t column_major_bytes = 0;  // The size of an element if the source is column-major (DN), and otherwise 0.
  uint32_t block_bytes = kBlockBytes;
};
void issue(const NdToNz& copy);

// Joins blocks into rows. The blocks of consecutive rows are adjacent.
struct NzToNd : Record {
  Address dst, src;
  uint32_t rows, row_bytes, block_bytes;
  uint64_t src_block_stride;  // Between the blocks of one row.
  uint64_t dst_row_stride;
  uint32_t matrices = 1;
  uint64_t src_matrix_stride = 0, dst_matrix_stride = 0;
  AtomicOp atomic = AtomicOp::none;
  DType atomic_type = DType::none;
};
void issue(const NzToNd& copy);

// Moves fractals in two nested loops. Transposed, it moves squares of square_fractals() each instead: the fractals
// of a square lie one below another for 4-bit and 8-bit elements, and side by side for 32-bit ones.
struct Load2D : Record {
  struct Loop {
    uint32_t count;
    int64_t dst_stride, src_stride;
  };

  Address dst, src;
  Loop inner, outer = {1, 0, 0};
  bool transposed = false;
  uint32_t dst_square_stride = kFractalBytes, src_square_stride = kFractalBytes;  // Between the fractals of a square.
  uint64_t src_start = 0;                                                         // Bytes past `src`.
  // LoadDataWithSparse also moves 128 bytes of indices for each fractal, to a memory that kernels cannot address.
  Address index = {};
  uint8_t* index_dst = nullptr;

  uint32_t square_fractals() const {
    const uint32_t bits = bits_of(type);
    return !transposed || bits == 16 ? 1 : bits == 4 ? 4 : 2;
  }
  uint64_t fractals() const { return uint64_t{inner.count} * outer.count * square_fractals(); }
};
void issue(const Load2D& load);

// Image to column. The source is an image in C1HWC0 order. Unfolded, it has a row for each position of the filter, and
// its columns run over (c1, filter y, filter x, c0). A window of that matrix, or the window's transpose, is stored.
struct Load3D : Record {
  struct Axis {
    uint32_t size, pad_before = 0, pad_after = 0;
    uint32_t filter = 1, stride = 1, dilation = 1;

    uint32_t positions() const {
      const uint32_t padded = size + pad_before + pad_after, reach = dilation * (filter - 1) + 1;
      return padded < reach ? 0 : stride == 0 ? 1 : (padded - reach) / stride + 1;
    }
  };

  Address dst, src;
  Axis height, width;
  uint32_t channels;
  uint32_t first_row, rows, first_column, columns;
  bool transposed;
  uint32_t dst_row_stride, dst_column_stride;  // Between fractals of what is stored: 16 rows down, 32 bytes across.
  uint32_t pad_pattern = 0;                    // Four bytes.
  uint32_t boundary = 0;                       // The offset in L1 at which reading wraps to 0; 0 for none.
};
void issue(const Load3D& load);

// L1 to the bias table, widening half and bfloat16 to float; or to the fixpipe buffer.
struct LoadBias : Record {
  Address dst, src;
  uint32_t elements;  // Of one burst.
  uint32_t bursts = 1;
  uint64_t dst_stride = 0, src_stride = 0;
};
void issue(const LoadBias& load);

// dst[m, n] = start + a[m, k] * b[k, n], on whole fractals in m and n. `source_type` is that of `a`.
// The fractals of `b` run along n and then along k; the strips of `dst` have m rows, rounded up to 16.
struct Mmad : Record {
  enum class Start : uint8_t { zero, accumulate, bias };
  // The order of the fractals of `a`.
  enum class Order : uint8_t {
    zz,     // Along k, then along m.
    zz_16,  // The same, with room for k rounded up to 16: kDirectionAlign.
    nz,     // Along m, then along k: dav-3510.
    vector  // No fractals: one row of k elements (GEMV).
  };
  enum class Hf32 : uint8_t { off, nearest_even, nearest_away };

  Address dst, a, b;
  uint32_t m, n, k;
  DType b_type;
  Order order;
  Start start = Start::zero;
  Address bias = {};  // n values of `type`.
  uint8_t unit_flag = 0;
  Hf32 hf32 = Hf32::off;
  uint8_t hf32_fraction_bits = 11;        // 10 on dav-3510.
  bool saturate = false;                  // Infinity becomes the largest number, and NaN zero.
  const uint8_t* sparse_index = nullptr;  // MmadWithSparse: `b` then has k / 2 rows.
  // MmadMx: a power of two for every kScaledGroup elements along k. A block holds two for each of 16 rows or columns,
  // and blocks run along k first.
  Address a_scales = {}, b_scales = {};
  static constexpr uint32_t kScaledGroup = 32;

  bool is_scaled() const { return a_scales.ptr != nullptr; }
  uint32_t scale_blocks() const { return static_cast<uint32_t>(divide_up(k, 2 * kScaledGroup)); }
  uint32_t m_fractals() const { return static_cast<uint32_t>(divide_up(m, kFractalRows)); }
  uint32_t n_fractals() const { return static_cast<uint32_t>(divide_up(n, kStripColumns)); }
  uint32_t k_fractals() const { return static_cast<uint32_t>(divide_up(k, row_elements(source_type))); }
  uint32_t b_rows() const { return sparse_index != nullptr ? (k + 1) / 2 : k; }
  uint32_t a_m_stride() const {
    return kFractalBytes * (order == Order::nz ? 1 : k_fractals() + (order == Order::zz_16 ? k_fractals() % 2 : 0));
  }
  uint32_t a_k_stride() const {
    return order == Order::vector ? kBlockBytes : kFractalBytes * (order == Order::nz ? m_fractals() : 1);
  }
  uint32_t b_k_stride() const { return kFractalBytes * n_fractals(); }
  uint32_t dst_row_bytes() const { return kStripColumns * bits_of(type) / 8; }
  uint32_t dst_strip_stride() const { return m_fractals() * kFractalRows * dst_row_bytes(); }
};
void issue(const Mmad& mmad);

// Drains L0C: scales, applies ReLU, converts from `source_type` to `type`, and changes the layout.
struct Fixpipe : Record {
  enum class Layout : uint8_t {
    nz,        // Strips of 16 columns, or of 32 for 8-bit results.
    nz_split,  // Strips of 8 columns.
    row_major,
    column_major
  };
  // A quantisation word holds a scale, an offset and a sign (矩阵搬出关键特性说明/随路量化.md).
  enum class Quantise : uint8_t { no, by_word, by_column };

  Address dst, src;
  uint32_t rows, columns;
  uint64_t src_strip_stride;
  Layout layout;
  uint64_t dst_stride;  // Between the strips, rows or columns of the layout.
  uint32_t matrices = 1;
  uint64_t src_matrix_stride = 0, dst_matrix_stride = 0;
  uint32_t src_row_step = 1;  // Takes every nth row.
  Quantise quantise = Quantise::no;
  uint64_t word = 0;
  Address words = {};  // One for each column, in L1 or the fixpipe buffer.
  bool relu = false;
  bool saturate = false;  // As for Mmad. Integers always saturate.
  uint8_t unit_flag = 0;
  AtomicOp atomic = AtomicOp::none;
  DType atomic_type = DType::none;
  // dav-3002 only, for half and 8-bit results: an upper limit, and a matrix of halves in strips to add or subtract.
  bool clip = false;
  uint16_t clip_bits = 0;
  int8_t addend_sign = 0;
  Address addend = {};
  uint32_t addend_strip_stride = 0;

  uint32_t src_row_stride() const { return src_row_step * kStripColumns * bits_of(source_type) / 8; }
  uint32_t dst_strip_columns() const { return layout == Layout::nz_split ? 8 : bits_of(type) == 8 ? 32 : 16; }
};
void issue(const Fixpipe& fixpipe);

// The same offset in a memory of another core of the running block. On a coupled chip that is the core itself.
Address in_cube_core(const Address& l1, Site site);
Address in_vector_core(const Address& ub, uint32_t sub_block, Site site);

// For each fractal of L0C, whether Mmad has handed it to Fixpipe (Mmad计算关键特性说明/UnitFlag.md). Only checks read
// it.
struct UnitFlags {
  static constexpr char kKey = 0;
  static constexpr uint32_t kFractals = 256, kBytes = 1024;
  bool full[kFractals];
};

}  // namespace ascsim::isa
