// The moves that drain the cube.
#include <bit>
#include <cstring>
#include <vector>

#include "ascsim/base/float16.h"
#include "ascsim/isa/map.h"
#include "sim/isa/cube_walk.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/numeric/cube/rearrange.h"

namespace ascsim::isa {
namespace {

using numeric::Narrowing;

constexpr uint32_t kStageBytes = 16384;

template <typename Store>
void store_run(const Store& store, uint64_t offset, const uint8_t* src, uint64_t bytes) {
  uint8_t* const dst = store.dst.ptr + offset;
  if (store.dst.space != Space::gm) {
    std::memcpy(dst, src, bytes);
  } else if (store.atomic == AtomicOp::none) {
    machine::store_global(dst, src, bytes);
  } else {
    machine::combine_global(dst, src, bytes, store.atomic, store.atomic_type);
  }
}

void execute_nz_to_nd(const NzToNd& copy) {
  alignas(64) uint8_t stage[kStageBytes];
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t row = 0; row < copy.rows; ++row) {
      const uint8_t* src = copy.src.ptr + matrix * copy.src_matrix_stride + row * copy.block_bytes;
      for (uint32_t first = 0; first < copy.row_bytes; first += kStageBytes) {
        const uint32_t bytes = std::min(kStageBytes, copy.row_bytes - first);
        for (uint32_t done = 0; done < bytes; done += copy.block_bytes, src += copy.src_block_stride) {
          std::memcpy(stage + done, src, std::min(copy.block_bytes, bytes - done));
        }
        store_run(copy, matrix * copy.dst_matrix_stride + row * copy.dst_row_stride + first, stage, bytes);
      }
    }
  }
}

template <typename T>
T read(const uint8_t* from, uint64_t index) {
  T value;
  std::memcpy(static_cast<void*>(&value), from + index * sizeof(T), sizeof(T));
  return value;
}

// The quantisation words of 16 columns, taken apart (矩阵搬出关键特性说明/随路量化.md).
struct StripWords {
  numeric::ColumnScales scales;
  uint8_t shift[kStripColumns];  // To the right, into 16 bits, before the scale; 0 for none.
  bool shifts = false;

  void decode(const Fixpipe& fixpipe, uint32_t first_column) {
    const bool may_shift = !is_float(fixpipe.source_type) && features().fixpipe_shifts;
    const uint32_t kept = fixpipe.pipe == Pipe::fix ? 0xffffe000U : ~0U;  // Ten bits of fraction.
    shifts = false;
    for (uint32_t i = 0; i < kStripColumns; ++i) {
      uint64_t word = fixpipe.word;
      if (fixpipe.quantise == Fixpipe::Quantise::by_column) {
        word = first_column + i < fixpipe.columns ? read<uint64_t>(fixpipe.words.ptr, first_column + i) : 0;
      }
      scales.scale[i] = std::bit_cast<float>(static_cast<uint32_t>(word) & kept);
      scales.offset[i] = static_cast<int32_t>((word >> 37 & 511) ^ 256) - 256;
      scales.lowest[i] = (word >> 46 & 1) != 0 ? -128 : 0;
      shift[i] = may_shift && (word >> 36 & 1) != 0 ? (word >> 32 & 15) + 1 : 0;
      shifts |= shift[i] != 0;
    }
  }
};

// Converts tiles of L0C into a row-major stage, and stores each in as few runs as the layout allows.
class Drain {
 public:
  explicit Drain(const Fixpipe& fixpipe)
      : fixpipe_(fixpipe), size_(bits_of(fixpipe.type) / 8), columns_(stored_columns(fixpipe)) {
    const DType type = fixpipe.type;
    how_ = {size_ == 1            ? Narrowing::Result::b8
            : type == DType::f16  ? Narrowing::Result::f16
            : type == DType::bf16 ? Narrowing::Result::bf16
                                  : Narrowing::Result::same,
            !is_float(fixpipe.source_type), fixpipe.relu, fixpipe.saturate, nullptr};
  }

  void run() {
    const bool by_rows = fixpipe_.layout == Fixpipe::Layout::row_major;
    const uint32_t width =
        by_rows ? kTileStrips * kStripColumns : std::max(kStripColumns, fixpipe_.dst_strip_columns());
    for (uint32_t column = 0; column < columns_; column += width) {
      Tile tile = {.column = column, .columns = std::min(width, columns_ - column)};
      tile.pitch = static_cast<uint32_t>(round_up(tile.columns, kStripColumns)) * size_;
      for (uint32_t i = 0; scaled() && i < tile.columns; i += kStripColumns) {
        words_[i / kStripColumns].decode(fixpipe_, column + i);
      }
      const uint32_t height = std::min(kTileRows, kStageBytes / tile.pitch);
      for (tile.matrix = 0; tile.matrix < fixpipe_.matrices; ++tile.matrix) {
        for (tile.row = 0; tile.row < fixpipe_.rows; tile.row += height) {
          tile.rows = std::min(height, fixpipe_.rows - tile.row);
          for (uint32_t i = 0; i < tile.columns; i += kStripColumns) convert_strip(tile, i);
          if (fixpipe_.clip || fixpipe_.addend_sign != 0) clip_and_add(tile);
          store(tile);
        }
      }
    }
  }

 private:
  static constexpr uint32_t kTileStrips = 16, kTileRows = 64;

  struct Tile {
    uint32_t matrix = 0, row = 0, rows = 0, column, columns, pitch = 0;
  };

  bool scaled() const { return fixpipe_.quantise != Fixpipe::Quantise::no || size_ == 1; }

  void convert_strip(const Tile& tile, uint32_t column) {
    const StripWords& words = words_[column / kStripColumns];
    const uint8_t* src = source_of(fixpipe_, tile.matrix, tile.row, tile.column + column);
    uint64_t src_stride = fixpipe_.src_row_stride();
    int32_t prepared[kTileRows][kStripColumns];
    if (words.shifts || fixpipe_.source_type == DType::f16) {
      for (uint32_t row = 0; row < tile.rows; ++row, src += src_stride) {
        for (uint32_t i = 0; i < kStripColumns; ++i) {
          prepared[row][i] = !words.shifts         ? std::bit_cast<int32_t>(static_cast<float>(read<half>(src, i)))
                             : words.shift[i] == 0 ? read<int32_t>(src, i)
                                                   : std::clamp(read<int32_t>(src, i) >> words.shift[i], -32768, 32767);
        }
      }
      src = reinterpret_cast<const uint8_t*>(prepared);
      src_stride = sizeof(prepared[0]);
    }
    if (is_small_float(fixpipe_.type)) return narrow_to_small_floats(tile, column, src, src_stride);
    how_.scales = scaled() ? &words.scales : nullptr;
    numeric::narrow_strip(how_, stage_ + column * size_, tile.pitch, src, src_stride, tile.rows);
  }

  void narrow_to_small_floats(const Tile& tile, uint32_t column, const uint8_t* src, uint64_t src_stride) {
    const float* const scales = words_[column / kStripColumns].scales.scale;
    const Rounding rounding = fixpipe_.type == DType::hif8 ? Rounding::nearest_away : Rounding::nearest_even;
    for (uint32_t row = 0; row < tile.rows; ++row, src += src_stride) {
      for (uint32_t i = 0; i < kStripColumns; ++i) {
        const float sum = read<float>(src, i), value = (fixpipe_.relu && sum < 0 ? 0 : sum) * scales[i];
        stage_[row * tile.pitch + column + i] = static_cast<uint8_t>(
            convert(std::bit_cast<uint32_t>(value), fixpipe_.type, DType::f32, rounding, fixpipe_.saturate));
      }
    }
  }

  void clip_and_add(const Tile& tile) {
    const Fixpipe& fixpipe = fixpipe_;
    for (uint32_t row = 0; row < tile.rows; ++row) {
      for (uint32_t i = 0; i < tile.columns; ++i) {
        uint8_t* const at = stage_ + row * tile.pitch + i * size_;
        if (size_ == 1) {
          const int value = fixpipe.type == DType::s8 ? static_cast<int8_t>(*at) : *at;
          if (fixpipe.clip) *at = static_cast<uint8_t>(std::min<int>(value, fixpipe.clip_bits));
          continue;
        }
        half value = read<half>(at, 0);
        if (fixpipe.clip && value > half::from_bits(fixpipe.clip_bits)) value.bits = fixpipe.clip_bits;
        if (fixpipe.addend_sign != 0) {
          const uint32_t column = tile.column + i;
          const uint8_t* const strip = fixpipe.addend.ptr + column / kStripColumns * fixpipe.addend_strip_stride;
          value += static_cast<float>(fixpipe.addend_sign) *
                   read<half>(strip, (tile.row + row) * kStripColumns + column % kStripColumns);
        }
        std::memcpy(at, &value.bits, sizeof(value));
      }
    }
  }

  void store(const Tile& tile) {
    const bool by_columns = fixpipe_.layout == Fixpipe::Layout::column_major;
    const uint32_t run = by_columns ? 1 : fixpipe_.layout == Fixpipe::Layout::nz_split ? 8 : tile.columns;
    for (uint32_t column = 0; column < tile.columns; column += run) {
      const Placement to = place(fixpipe_, tile.matrix, tile.row, tile.column + column);
      const uint8_t* const from = stage_ + column * size_;
      const uint32_t bytes = run * size_;
      if (to.row_stride != bytes) {
        for (uint32_t row = 0; row < tile.rows; ++row) {
          store_run(fixpipe_, to.offset + row * to.row_stride, from + row * tile.pitch, bytes);
        }
      } else if (tile.pitch == bytes) {
        store_run(fixpipe_, to.offset, from, tile.rows * bytes);
      } else {
        for (uint32_t row = 0; row < tile.rows; ++row)
          std::memmove(joined_ + row * bytes, from + row * tile.pitch, bytes);
        store_run(fixpipe_, to.offset, joined_, tile.rows * bytes);
      }
    }
  }

  alignas(64) uint8_t stage_[kStageBytes], joined_[kStageBytes];
  const Fixpipe& fixpipe_;
  const uint32_t size_, columns_;
  Narrowing how_;
  StripWords words_[kTileStrips];
};

void execute_fixpipe(const Fixpipe& fixpipe) {
  if (fixpipe.quantise != Fixpipe::Quantise::by_column || fixpipe.words.space != fixpipe.dst.space) {
    return Drain(fixpipe).run();
  }
  // The chip first copies the words to the fixpipe buffer, so the result may overwrite them.
  std::vector<uint8_t> words(fixpipe.words.ptr, fixpipe.words.ptr + fixpipe.columns * sizeof(uint64_t));
  Fixpipe buffered = fixpipe;
  buffered.words.ptr = words.data();
  Drain(buffered).run();
}

}  // namespace

void issue(const NzToNd& copy) { machine::issue_with<execute_nz_to_nd>(copy); }
void issue(const Fixpipe& fixpipe) { machine::issue_with<execute_fixpipe>(fixpipe); }

}  // namespace ascsim::isa
