#include "sim/isa/cube_walk.h"
#include "sim/isa/visit.h"

namespace ascsim::isa {
namespace {

// 矩阵计算的搬入/总体说明.md
uint32_t alignment_of(const Address& address) {
  constexpr uint32_t kBySpace[kSpaces] = {1,  kBlockBytes, kBlockBytes, kFractalBytes, kFractalBytes, 64,
                                          64, 128,         1,           kBlockBytes,   kBlockBytes};
  return kBySpace[static_cast<int>(address.space)];
}

// Loops may come in any order and run backwards. Taking the shortest stride first lets them coalesce.
void add(Footprint& out, const char* operand, const Address& base, Use use, uint64_t bytes,
         std::initializer_list<std::pair<uint64_t, uint64_t>> counts_and_strides, uint64_t start = 0,
         bool interlocked = false) {
  Pattern::Loop loops[3];
  uint32_t depth = 0;
  for (auto [count, stride] : counts_and_strides) {
    if (count == 0) return;
    if (static_cast<int64_t>(stride) < 0) {
      start += (count - 1) * stride;
      stride = -stride;
    }
    uint32_t i = depth++;
    for (; i > 0 && loops[i - 1].stride > stride; --i) loops[i] = loops[i - 1];
    loops[i] = {count, stride};
  }
  Pattern pattern(bytes);
  for (uint32_t i = 0; i < depth; ++i) pattern.repeat(loops[i].count, loops[i].stride);
  // The documents name only MTE2 and MTE3 as pipes whose writes may pass each other.
  const bool by_mte1 =
      use == Use::write && (base.space == Space::l0a || base.space == Space::l0b || base.space == Space::bias);
  out.add(operand, base, use, alignment_of(base), pattern, start).interlocked = interlocked || by_mte1;
}

Use store_use(AtomicOp atomic) { return atomic == AtomicOp::none ? Use::write : Use::atomic; }

}  // namespace

void footprint_of(const Fill& fill, const CoreState& /*core*/, Footprint& out) {
  add(out, "dst", fill.dst, Use::write, fill.bytes, {{fill.repeats, fill.stride}});
}

void footprint_of(const NdToNz& copy, const CoreState& /*core*/, Footprint& out) {
  const uint64_t size = copy.column_major_bytes;
  add(out, "src", copy.src, Use::read, size != 0 ? copy.rows * size : copy.row_bytes,
      {{size != 0 ? copy.row_bytes / size : copy.rows, copy.src_stride}, {copy.matrices, copy.src_matrix_stride}});
  add(out, "dst", copy.dst, Use::write, copy.block_bytes,
      {{copy.rows, copy.dst_row_stride},
       {divide_up(copy.row_bytes, copy.block_bytes), copy.dst_block_stride},
       {copy.matrices, copy.dst_matrix_stride}});
}

void footprint_of(const NzToNd& copy, const CoreState& /*core*/, Footprint& out) {
  add(out, "src", copy.src, Use::read, uint64_t{copy.rows} * copy.block_bytes,
      {{divide_up(copy.row_bytes, copy.block_bytes), copy.src_block_stride}, {copy.matrices, copy.src_matrix_stride}});
  add(out, "dst", copy.dst, store_use(copy.atomic), copy.row_bytes,
      {{copy.rows, copy.dst_row_stride}, {copy.matrices, copy.dst_matrix_stride}});
}

void footprint_of(const Load2D& load, const CoreState& /*core*/, Footprint& out) {
  const Load2D::Loop &inner = load.inner, &outer = load.outer;
  add(out, "src", load.src, Use::read, kFractalBytes,
      {{load.square_fractals(), load.src_square_stride},
       {inner.count, inner.src_stride},
       {outer.count, outer.src_stride}},
      load.src_start);
  add(out, "dst", load.dst, Use::write, kFractalBytes,
      {{load.square_fractals(), load.dst_square_stride},
       {inner.count, inner.dst_stride},
       {outer.count, outer.dst_stride}});
  if (load.index_dst != nullptr) {
    add(out, "idx", load.index, Use::read, load.fractals() * kFractalBytes / 4, {}, load.src_start / 4);
  }
}

void footprint_of(const Load3D& load, const CoreState& /*core*/, Footprint& out) {
  const Unfolding matrix(load);
  matrix.for_each_source_range([&](uint64_t start, uint64_t bytes, uint64_t count, uint64_t stride) {
    const uint64_t offset = load.src.offset(), end = offset + start + (count - 1) * stride + bytes;
    if (load.boundary == 0 || count == 0 || end <= load.boundary) {
      return add(out, "src", load.src, Use::read, bytes, {{count, stride}}, start);
    }
    const Address whole_l1 = {load.src.ptr - offset, kUnknownRoom, kNoBuffer, Space::l1, load.src.position};
    if (offset + start < load.boundary)
      add(out, "src", whole_l1, Use::read, load.boundary - offset - start, {}, offset + start);
    add(out, "src", whole_l1, Use::read, std::min<uint64_t>(end - load.boundary, load.boundary), {});
  });
  add(out, "dst", load.dst, Use::write, kFractalBytes,
      {{matrix.dst_rows(), load.dst_row_stride}, {matrix.dst_columns(), load.dst_column_stride}});
}

void footprint_of(const LoadBias& load, const CoreState& /*core*/, Footprint& out) {
  const uint64_t elements = load.elements;
  add(out, "src", load.src, Use::read, elements * bits_of(load.source_type) / 8, {{load.bursts, load.src_stride}});
  add(out, "dst", load.dst, Use::write, elements * bits_of(load.type) / 8, {{load.bursts, load.dst_stride}}, 0,
      load.dst.space == Space::fixbuf);
}

void footprint_of(const Mmad& mmad, const CoreState& /*core*/, Footprint& out) {
  if (mmad.m == 0 || mmad.n == 0 || mmad.k == 0) return;
  const bool vector = mmad.order == Mmad::Order::vector;
  add(out, "fm", mmad.a, Use::read, vector ? kBlockBytes : kFractalBytes,
      {{mmad.k_fractals(), mmad.a_k_stride()}, {mmad.m_fractals(), mmad.a_m_stride()}});
  add(out, "filter", mmad.b, Use::read, divide_up(mmad.b_rows(), row_elements(mmad.b_type)) * mmad.b_k_stride(), {});
  if (mmad.is_scaled()) {
    add(out, "fm's scales", mmad.a_scales, Use::read, mmad.m_fractals() * mmad.scale_blocks() * kBlockBytes, {});
    add(out, "filter's scales", mmad.b_scales, Use::read, mmad.n_fractals() * mmad.scale_blocks() * kBlockBytes, {});
  }
  if (mmad.start == Mmad::Start::bias) add(out, "bias", mmad.bias, Use::read, mmad.n * bits_of(mmad.type) / 8, {});
  // Mmad计算/Mmad.md: from ten fractals on, the cube orders its own sums.
  const bool interlocked = mmad.unit_flag != 0 || mmad.m_fractals() * mmad.n_fractals() >= 10;
  Pattern result(vector ? mmad.dst_row_bytes() : mmad.dst_strip_stride());
  result.repeat(mmad.n_fractals(), mmad.dst_strip_stride());
  const uint32_t alignment = kFractalRows * mmad.dst_row_bytes();
  if (mmad.start == Mmad::Start::accumulate)
    out.add("dst", mmad.dst, Use::read, alignment, result).interlocked = interlocked;
  out.add("dst", mmad.dst, Use::write, alignment, result).interlocked = interlocked;
}

void footprint_of(const Fixpipe& fixpipe, const CoreState& /*core*/, Footprint& out) {
  const uint64_t rows = fixpipe.rows, columns = stored_columns(fixpipe), size = bits_of(fixpipe.type) / 8;
  const uint64_t strips = divide_up(columns, kStripColumns);
  if (rows == 0 || columns == 0) return;
  add(out, "src", fixpipe.src, Use::read, kStripColumns * bits_of(fixpipe.source_type) / 8,
      {{rows, fixpipe.src_row_stride()},
       {strips, fixpipe.src_strip_stride},
       {fixpipe.matrices, fixpipe.src_matrix_stride}},
      0, fixpipe.unit_flag != 0);
  if (fixpipe.quantise == Fixpipe::Quantise::by_column) {
    // The pipe finishes a copy of the words before it starts the next instruction.
    add(out, "quantisation tensor", fixpipe.words, Use::read, fixpipe.columns * sizeof(uint64_t), {}, 0,
        fixpipe.words.space == Space::fixbuf);
  }
  if (fixpipe.addend_sign != 0) {
    add(out, "eleWiseData", fixpipe.addend, Use::read, rows * kBlockBytes, {{strips, fixpipe.addend_strip_stride}});
  }
  const auto store = [&](uint64_t bytes, uint64_t count, uint64_t start) {
    add(out, "dst", fixpipe.dst, store_use(fixpipe.atomic), bytes,
        {{count, fixpipe.dst_stride}, {fixpipe.matrices, fixpipe.dst_matrix_stride}}, start);
  };
  if (fixpipe.layout == Fixpipe::Layout::row_major) return store(columns * size, rows, 0);
  if (fixpipe.layout == Fixpipe::Layout::column_major) return store(rows * size, columns, 0);
  const uint64_t width = fixpipe.dst_strip_columns();
  store(rows * width * size, columns / width, 0);
  store(rows * (columns % width) * size, 1, columns / width * fixpipe.dst_stride);
}

}  // namespace ascsim::isa
