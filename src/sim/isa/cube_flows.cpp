// Ragged tiles leave garbage in the padding of fractals all the time, so these flows are exact to the element, and
// skip whatever is wholly defined.
#include <bit>
#include <cstring>
#include <vector>

#include "sim/isa/cube_walk.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

using Defined = FlowSink::Defined;

// Makes all of `dst` undefined, given bytes that are not all defined.
void spoil(FlowSink& out, const uint8_t* dst, uint64_t dst_bytes, const uint8_t* src, uint64_t src_bytes,
           bool computed) {
  out.add({dst, src, 1, static_cast<uint32_t>(8 * dst_bytes), static_cast<uint32_t>(8 * src_bytes), computed});
}

// Collects the undefined elements of a square. `dst` holds the transposed square's fractals, null where one is dropped.
class SquareFlows {
 public:
  SquareFlows(FlowSink& out, uint32_t bits) : out_(out), bits_(bits), shape_(bits), side_(shape_.down * kFractalRows) {
    if (out.follows_values() && bits >= 8) sources_.resize(size_t{side_} * side_);
  }

  // `bytes` of the source fractal `fractal`, from `offset` on.
  void add(uint32_t fractal, uint32_t offset, const uint8_t* src, uint32_t bytes) {
    const Defined state = out_.defined(src, bytes);
    if (state == Defined::all) return;
    const uint32_t size = std::max(1U, bits_ / 8);
    if (state == Defined::some && bytes > size) {
      const uint32_t step = bytes > kBlockBytes ? kBlockBytes : size;
      for (uint32_t i = 0; i < bytes; i += step) add(fractal, offset + i, src + i, step);
      return;
    }
    witness_ = src;
    const uint32_t first = (fractal % shape_.across * kBlockBytes + offset % kBlockBytes) * 8 / bits_;
    const uint32_t row = fractal % shape_.down * kFractalRows + offset / kBlockBytes;
    const uint64_t rows = ((uint64_t{1} << divide_up(bytes, kBlockBytes)) - 1) << row;
    for (uint32_t i = 0; i < std::min(bytes, kBlockBytes) * 8 / bits_; ++i) undefined_[first + i] |= rows;
    if (!sources_.empty()) sources_[first * side_ + row] = src;
  }

  void flush(const uint8_t* const* dst) {
    if (witness_ == nullptr) return;
    const uint32_t per_row = 8 * kBlockBytes / bits_;
    for (uint32_t fractal = 0; fractal < shape_.fractals(); ++fractal) {
      if (dst[fractal] == nullptr) continue;
      uint32_t begin = 0, end = 0;  // Bytes of the fractal: a run that may still grow.
      for (uint32_t row = 0; row < kFractalRows; ++row) {
        uint64_t mask = undefined_[fractal % shape_.down * kFractalRows + row] >> (fractal % shape_.across * per_row);
        if (per_row < 64) mask &= (uint64_t{1} << per_row) - 1;
        for (; mask != 0 && !sources_.empty(); mask &= mask - 1) {
          const uint32_t element = std::countr_zero(mask);
          const uint32_t place =
              (fractal % shape_.down * kFractalRows + row) * side_ + fractal % shape_.across * per_row;
          out_.move(dst[fractal] + row * kBlockBytes + element * bits_ / 8, sources_[place + element], bits_ / 8);
        }
        while (mask != 0) {
          const uint32_t first = std::countr_zero(mask), last = first + std::countr_one(mask >> first);
          mask = last == 64 ? 0 : mask >> last << last;
          const uint32_t from = row * kBlockBytes + first * bits_ / 8;
          if (from > end) {
            emit(dst[fractal], begin, end);
            begin = from;
          }
          end = row * kBlockBytes + static_cast<uint32_t>(divide_up(last * bits_, 8));
        }
      }
      emit(dst[fractal], begin, end);
    }
    std::memset(undefined_, 0, side_ * sizeof(undefined_[0]));
    witness_ = nullptr;
  }

 private:
  void emit(const uint8_t* fractal, uint32_t begin, uint32_t end) {
    if (end > begin) spoil(out_, fractal + begin, end - begin, witness_, std::max(1U, bits_ / 8), false);
  }

  FlowSink& out_;
  uint32_t bits_;
  SquareShape shape_;
  uint32_t side_;
  uint64_t undefined_[64] = {};  // For each row of the result, a bit for each element.
  const uint8_t* witness_ = nullptr;
  std::vector<const uint8_t*> sources_;  // Of each element of the result, for a sink that follows values.
};

struct Witness {
  const uint8_t* src = nullptr;
  uint32_t bytes = 0;
};

// For each of the `rows` rows of an operand of Mmad, some undefined bytes among its first `depth_bytes`, if any.
std::vector<Witness> undefined_rows(FlowSink& out, const uint8_t* base, uint32_t rows, uint32_t depth_bytes,
                                    uint64_t row_stride, uint64_t depth_stride) {
  std::vector<Witness> found(rows);
  for (uint32_t byte = 0; byte < depth_bytes; byte += kBlockBytes) {
    const uint32_t bytes = std::min(kBlockBytes, depth_bytes - byte);
    for (uint32_t first = 0; first < rows; first += kFractalRows) {
      const uint8_t* const fractal = base + byte / kBlockBytes * depth_stride + first / kFractalRows * row_stride;
      const uint32_t count = std::min(kFractalRows, rows - first);
      const Defined state = out.defined(fractal, count * kBlockBytes);
      for (uint32_t i = 0; state != Defined::all && i < count; ++i) {
        const uint8_t* const row = fractal + i * kBlockBytes;
        if (found[first + i].src == nullptr && (state == Defined::none || out.defined(row, bytes) != Defined::all)) {
          found[first + i] = {row, bytes};
        }
      }
    }
  }
  return found;
}

// Calls visit(first, count, witness) for every run of rows with a witness, cut at multiples of `piece`.
template <typename Visit>
void for_each_undefined_run(const std::vector<Witness>& rows, size_t piece, Visit&& visit) {
  for (size_t first = 0, end = 0; first < rows.size(); first = std::max(end, first + 1)) {
    const size_t limit = std::min(rows.size(), (first / piece + 1) * piece);
    for (end = first; end < limit && rows[end].src != nullptr;) ++end;
    if (end > first) visit(first, end - first, rows[first]);
  }
}

}  // namespace

void flows_of(const Fill& /*fill*/, const CoreState& /*core*/, FlowSink& /*out*/) {}

void flows_of(const NdToNz& copy, const CoreState& /*core*/, FlowSink& out) {
  const uint64_t size = copy.column_major_bytes, piece = size != 0 ? size : copy.block_bytes;
  const uint64_t lines = size != 0 ? copy.row_bytes / size : copy.rows;
  const uint64_t line_bytes = size != 0 ? copy.rows * size : copy.row_bytes;
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t line = 0; line < lines; ++line) {
      const uint8_t* const src = copy.src.ptr + matrix * copy.src_matrix_stride + line * copy.src_stride;
      if (out.defined(src, line_bytes) == Defined::all) continue;
      for (uint64_t done = 0; done < line_bytes; done += piece) {
        const uint64_t row = size != 0 ? done / size : line, byte = size != 0 ? line * size : done;
        out.move(copy.dst.ptr + matrix * copy.dst_matrix_stride + row * copy.dst_row_stride +
                     byte / copy.block_bytes * copy.dst_block_stride + byte % copy.block_bytes,
                 src + done, std::min(piece, line_bytes - done));
      }
    }
  }
}

void flows_of(const NzToNd& copy, const CoreState& /*core*/, FlowSink& out) {
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t byte = 0; byte < copy.row_bytes; byte += copy.block_bytes) {
      const uint8_t* const src =
          copy.src.ptr + matrix * copy.src_matrix_stride + byte / copy.block_bytes * copy.src_block_stride;
      if (out.defined(src, uint64_t{copy.rows} * copy.block_bytes) == Defined::all) continue;
      for (uint64_t row = 0; row < copy.rows; ++row) {
        out.move(copy.dst.ptr + matrix * copy.dst_matrix_stride + row * copy.dst_row_stride + byte,
                 src + row * copy.block_bytes, std::min<uint64_t>(copy.block_bytes, copy.row_bytes - byte));
      }
    }
  }
}

void flows_of(const Load2D& load, const CoreState& /*core*/, FlowSink& out) {
  if (!load.transposed) {
    return for_each_square(load, [&](const uint8_t* dst, const uint8_t* src) { out.move(dst, src, kFractalBytes); });
  }
  SquareFlows square(out, bits_of(load.type));
  for_each_square(load, [&](const uint8_t* dst, const uint8_t* src) {
    const uint8_t* fractals[4] = {};
    for (uint32_t i = 0; i < load.square_fractals(); ++i) {
      square.add(i, 0, src + i * load.src_square_stride, kFractalBytes);
      fractals[i] = dst + i * load.dst_square_stride;
    }
    square.flush(fractals);
  });
}

void flows_of(const Load3D& load, const CoreState& /*core*/, FlowSink& out) {
  const Unfolding matrix(load);
  SquareFlows square(out, bits_of(load.type));
  matrix.for_each_square([&](const Unfolding::Square& at) {
    for (uint32_t i = 0; i < at.fractals; ++i) {
      matrix.for_each_piece(at.first_row[i], at.block[i], [&](uint32_t offset, const uint8_t* src, uint32_t bytes) {
        load.transposed ? square.add(i, offset, src, bytes) : out.move(at.dst[i] + offset, src, bytes);
      });
    }
    square.flush(at.dst);
  });
}

void flows_of(const LoadBias& load, const CoreState& /*core*/, FlowSink& out) {
  for (uint64_t burst = 0; burst < load.bursts; ++burst) {
    out.add({load.dst.ptr + burst * load.dst_stride, load.src.ptr + burst * load.src_stride, load.elements,
             bits_of(load.type), bits_of(load.source_type), false});
  }
}

// Only the m rows and n columns that were asked for take part: the padding of the result counts as defined.
void flows_of(const Mmad& mmad, const CoreState& /*core*/, FlowSink& out) {
  const uint64_t row_bytes = mmad.dst_row_bytes(), size = row_bytes / kStripColumns;
  const auto strip = [&](uint64_t index) { return mmad.dst.ptr + index * mmad.dst_strip_stride(); };
  const auto depth_bytes = [&](uint64_t k) {
    return static_cast<uint32_t>(divide_up(k * bits_of(mmad.source_type), 8));
  };
  for (uint64_t i = 0; mmad.start == Mmad::Start::accumulate && i < mmad.n_fractals(); ++i) {
    out.add({strip(i), strip(i), uint64_t{mmad.m} * kStripColumns, bits_of(mmad.type), bits_of(mmad.type), true});
  }
  for_each_undefined_run(
      undefined_rows(out, mmad.a.ptr, mmad.m, depth_bytes(mmad.k), mmad.a_m_stride(), mmad.a_k_stride()), mmad.m,
      [&](uint64_t row, uint64_t rows, Witness witness) {
        for (uint64_t i = 0; i < mmad.n_fractals(); ++i) {
          spoil(out, strip(i) + row * row_bytes, rows * row_bytes, witness.src, witness.bytes, true);
        }
      });
  std::vector<Witness> columns =
      undefined_rows(out, mmad.b.ptr, mmad.n, depth_bytes(mmad.b_rows()), kFractalBytes, mmad.b_k_stride());
  if (mmad.start == Mmad::Start::bias && out.defined(mmad.bias.ptr, mmad.n * size) != Defined::all) {
    for (uint32_t i = 0; i < mmad.n; ++i) {
      const Witness element = {mmad.bias.ptr + i * size, static_cast<uint32_t>(size)};
      if (out.defined(element.src, element.bytes) != Defined::all) columns[i] = element;
    }
  }
  for_each_undefined_run(columns, kStripColumns, [&](uint64_t column, uint64_t count, Witness witness) {
    const uint8_t* const top = strip(column / kStripColumns) + column % kStripColumns * size;
    if (count == kStripColumns) return spoil(out, top, mmad.m * row_bytes, witness.src, witness.bytes, true);
    for (uint64_t row = 0; row < mmad.m; ++row)
      spoil(out, top + row * row_bytes, count * size, witness.src, witness.bytes, true);
  });
}

void flows_of(const Fixpipe& fixpipe, const CoreState& /*core*/, FlowSink& out) {
  const uint32_t columns = stored_columns(fixpipe), bits = bits_of(fixpipe.type),
                 src_bits = bits_of(fixpipe.source_type);
  const uint32_t piece =
      fixpipe.layout == Fixpipe::Layout::column_major ? 1 : std::min(kStripColumns, fixpipe.dst_strip_columns());
  for (uint64_t matrix = 0; matrix < fixpipe.matrices; ++matrix) {
    for (uint32_t column = 0; column < columns; column += piece) {
      const uint32_t count = std::min(piece, columns - column);
      const auto follow = [&](const uint8_t* src, uint64_t src_stride, uint32_t lanes, uint32_t lane_bits) {
        if (out.defined(src, (fixpipe.rows - 1) * src_stride + lanes * lane_bits / 8) == Defined::all) return;
        const Placement to = place(fixpipe, matrix, 0, column);
        for (uint64_t row = 0; row < fixpipe.rows; ++row) {
          out.add({fixpipe.dst.ptr + to.offset + row * to.row_stride, src + row * src_stride, lanes, bits, lane_bits,
                   false});
        }
      };
      follow(source_of(fixpipe, matrix, 0, column), fixpipe.src_row_stride(), count, src_bits);
      if (fixpipe.quantise == Fixpipe::Quantise::by_column && column < fixpipe.columns) {
        follow(fixpipe.words.ptr + column * sizeof(uint64_t), 0, std::min(count, fixpipe.columns - column), 64);
      }
      if (fixpipe.addend_sign != 0) {
        follow(fixpipe.addend.ptr + column / kStripColumns * fixpipe.addend_strip_stride, kBlockBytes, count, 16);
      }
    }
  }
}

}  // namespace ascsim::isa
