#include "ascsim/isa/cube.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/check/constraints.h"

namespace ascsim::check {
namespace {

using isa::Rule;

void expect_unit_flag(const isa::Record& record, uint8_t flag) {
  if (flag == 1 || flag > 3) {
    isa::error(Rule::parameter_range, record.site, "unitFlag of %s is %u, and must be 0, 2 or 3", record.api, flag);
  }
}

// The flags of `count` runs of `bytes`, from `offset` in L0C. Returns whether all were `expected` before.
bool pass_flags(uint64_t offset, uint64_t bytes, uint64_t count, uint64_t stride, bool expected, bool flip) {
  using isa::UnitFlags;
  bool* const full = isa::registers<UnitFlags>().full;
  bool as_expected = true;
  for (; count > 0 && bytes > 0; --count, offset += stride) {
    const uint64_t end = std::min<uint64_t>(isa::divide_up(offset + bytes, UnitFlags::kBytes), UnitFlags::kFractals);
    for (uint64_t i = offset / UnitFlags::kBytes; i < end; ++i) {
      as_expected &= full[i] == expected;
      if (flip) full[i] = !expected;
    }
  }
  return as_expected;
}

// The hardware writes the pieces of one instruction in no fixed order.
void expect_apart(const isa::Record& record, const char* pieces, uint64_t count, uint64_t bytes, uint64_t stride,
                  const char* parameter) {
  if (count < 2 || stride >= bytes) return;
  isa::error(Rule::overlap, record.site,
             "%s writes %s of %llu bytes only %llu bytes apart, so they overwrite each other\nraise %s", record.api,
             pieces, static_cast<unsigned long long>(bytes), static_cast<unsigned long long>(stride), parameter);
}

// 矩阵计算的搬出/Fixpipe（L0C到GM数据搬运）.md
void expect_normal_scale(const isa::Fixpipe& fixpipe) {
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(fixpipe.word));
  if (scale == 0 || std::isnormal(scale)) return;
  isa::error(Rule::parameter_range, fixpipe.site,
             "the scale of %s is %g, and may not be infinite, NaN or subnormal\n"
             "the low 32 bits of a quantisation word are the bits of a float, not its value",
             fixpipe.api, scale);
}

}  // namespace

void check_constraints(const isa::Fill& /*fill*/, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {}

void check_constraints(const isa::NdToNz& copy, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  expect_apart(copy, "blocks", copy.rows, copy.block_bytes, copy.dst_row_stride, "dstNzNStride to at least 1");
  const uint64_t run = uint64_t{copy.block_bytes} * (copy.dst_row_stride == copy.block_bytes ? copy.rows : 1);
  expect_apart(copy, "parts of matrices", copy.matrices, run, copy.dst_matrix_stride, "dstNzMatrixStride");
  // Rows that lie further apart than one block may interleave with the columns.
  if (copy.dst_row_stride != isa::kBlockBytes) return;
  expect_apart(copy, "columns of blocks", isa::divide_up(copy.row_bytes, copy.block_bytes),
               uint64_t{copy.rows} * isa::kBlockBytes, copy.dst_block_stride, "dstNzC0Stride to at least nValue");
}

void check_constraints(const isa::NzToNd& copy, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  expect_apart(copy, "rows", copy.rows, copy.row_bytes, copy.dst_row_stride, "dstDStride to at least dValue");
}

void check_constraints(const isa::Load2D& load, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  if (load.square_fractals() > 1 && load.inner.count > 1 && load.inner.dst_stride == load.dst_square_stride) {
    isa::error(Rule::overlap, load.site,
               "each repeat of %s writes over a fractal of the one before\n"
               "a repeat stores %u fractals of this type: raise dstGap or dstFracGap",
               load.api, load.square_fractals());
  }
}

void check_constraints(const isa::Load3D& load, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  if (load.first_column % isa::row_elements(load.type) != 0) {
    isa::error(Rule::alignment, load.site, "kStartPt of %s is %u, and must be a multiple of %u for this type", load.api,
               load.first_column, isa::row_elements(load.type));
  }
}

void check_constraints(const isa::LoadBias& /*load*/, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {}

void check_constraints(const isa::Mmad& mmad, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  expect_unit_flag(mmad, mmad.unit_flag);
  if (mmad.unit_flag == 0 || mmad.internal) return;
  if (!pass_flags(mmad.dst.offset(), uint64_t{mmad.n_fractals()} * mmad.dst_strip_stride(), 1, 0, false,
                  mmad.unit_flag == 3)) {
    isa::error(
        Rule::flag_misuse, mmad.site,
        "%s writes a part of L0C whose unit flag is still set, and the chip would wait for a Fixpipe to clear it\n"
        "only the last Mmad of a sum takes unitFlag 3, and a Fixpipe with unitFlag 3 must store all of it",
        mmad.api);
  }
}

void check_constraints(const isa::Fixpipe& fixpipe, const isa::Footprint& /*footprint*/, const soc::Soc& /*soc*/) {
  using Layout = isa::Fixpipe::Layout;
  expect_unit_flag(fixpipe, fixpipe.unit_flag);
  if (fixpipe.quantise == isa::Fixpipe::Quantise::by_word) expect_normal_scale(fixpipe);
  for (uint64_t i = 0; fixpipe.unit_flag != 0 && !fixpipe.internal && i < fixpipe.matrices; ++i) {
    if (!pass_flags(fixpipe.src.offset() + i * fixpipe.src_matrix_stride,
                    uint64_t{fixpipe.rows} * fixpipe.src_row_stride(),
                    isa::divide_up(fixpipe.columns, isa::kStripColumns), fixpipe.src_strip_stride, true,
                    fixpipe.unit_flag == 3)) {
      isa::error(Rule::flag_misuse, fixpipe.site,
                 "%s waits for the unit flag of a part of L0C, and no Mmad has set it\n"
                 "give the last Mmad of the sum unitFlag 3",
                 fixpipe.api);
    }
  }
  const uint64_t size = isa::bits_of(fixpipe.type) / 8, width = fixpipe.dst_strip_columns();
  if (fixpipe.layout == Layout::row_major) {
    expect_apart(fixpipe, "rows", fixpipe.rows, fixpipe.columns * size, fixpipe.dst_stride,
                 "dstStride to at least nSize");
    expect_apart(fixpipe, "the matrices' rows", fixpipe.matrices, fixpipe.columns * size, fixpipe.dst_matrix_stride,
                 "dstNdStride");
  } else if (fixpipe.layout == Layout::column_major) {
    expect_apart(fixpipe, "columns", fixpipe.columns, fixpipe.rows * size, fixpipe.dst_stride,
                 "dstStride to at least mSize");
  } else {
    expect_apart(fixpipe, "strips", isa::divide_up(fixpipe.columns, width), fixpipe.rows * width * size,
                 fixpipe.dst_stride, "dstStride");
  }
}

}  // namespace ascsim::check
