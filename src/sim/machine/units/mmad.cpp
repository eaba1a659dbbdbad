#include <array>
#include <vector>

#include "ascsim/base/float16.h"
#include "ascsim/isa/cube.h"
#include "base/per_thread.h"
#include "sim/machine/issue.h"
#include "sim/numeric/cube/multiply.h"
#include "sim/numeric/cube/rearrange.h"
#include "sim/numeric/cube/small_floats.h"

namespace ascsim::isa {
namespace {

using numeric::Factor;
using numeric::FractalProduct;

constexpr uint32_t kSumRowBytes = kStripColumns * sizeof(float);

Factor factor_of(DType type) {
  switch (type) {
    case DType::f16:
      return Factor::f16;
    case DType::bf16:
      return Factor::bf16;
    case DType::s8:
      return Factor::s8;
    case DType::u8:
      return Factor::u8;
    case DType::s4:
      return Factor::s4;
    default:
      return Factor::f32;
  }
}

// Puts the zeros back. Of each four rows B keeps two: the first is one of rows 0 to 2, the second one of rows 1 to 3.
std::vector<uint8_t> expand_sparse(const Mmad& mmad) {
  std::vector<uint8_t> dense(round_up(mmad.k_fractals(), 2) * mmad.b_k_stride());
  for (uint32_t row = 0; row < mmad.b_rows(); ++row) {
    for (uint32_t column = 0; column < mmad.n_fractals() * kStripColumns; ++column) {
      const auto at = [&](uint32_t k) {
        return k / kBlockBytes * mmad.b_k_stride() + column * kBlockBytes + k % kBlockBytes;
      };
      const uint32_t index = mmad.sparse_index[at(row) / 4] >> (row % 4 * 2) & 3;
      dense[at(row / 2 * 4 + std::min(index + row % 2, 3U))] += mmad.b.ptr[at(row)];
    }
  }
  return dense;
}

void narrow_result(const Mmad& mmad, const FractalProduct& product, numeric::Narrowing::Result result) {
  for (uint64_t strip = 0; strip < product.strips; ++strip) {
    numeric::narrow_strip({result, false, false, mmad.saturate, nullptr},
                          mmad.dst.ptr + strip * mmad.dst_strip_stride(), mmad.dst_row_bytes(),
                          product.result + strip * product.strip_stride, kSumRowBytes, product.rows);
  }
}

// The first two generations can keep their sums as halves. Here they are rounded once for each instruction.
void multiply_into_halves(const Mmad& mmad, FractalProduct product) {
  product.strip_stride *= 2;
  std::vector<float> sums(product.strips * product.strip_stride / sizeof(float));
  for (size_t i = 0; mmad.start == Mmad::Start::accumulate && i < sums.size(); ++i) {
    sums[i] = reinterpret_cast<const half*>(mmad.dst.ptr)[i];
  }
  product.start = product.result = reinterpret_cast<uint8_t*>(sums.data());
  numeric::multiply(product);
  narrow_result(mmad, product, numeric::Narrowing::Result::f16);
}

// One operand of small floats, as fractals of bfloat16_t in the same order. Every such number is one, and so is its
// product with a scale. `lines` counts its fractals across k.
const uint8_t* widen(const Mmad& mmad, bool is_a, size_t line_stride, size_t k_stride, uint32_t lines, uint32_t rows) {
  static const PerThread<std::array<std::vector<uint8_t>, 2>> spare;
  const DType type = is_a ? mmad.source_type : mmad.b_type;
  const uint8_t* const scales = (is_a ? mmad.a_scales : mmad.b_scales).ptr;
  const uint32_t per_row = row_elements(type);
  std::vector<uint8_t>& wide = spare.get()[is_a];
  wide.resize(size_t{mmad.k_fractals()} * lines * kFractalBytes * per_row / kFractalRows);
  for (uint32_t step = 0; step < mmad.k_fractals(); ++step) {
    for (uint32_t line = 0; line < lines; ++line) {
      const uint8_t* const fractal = (is_a ? mmad.a : mmad.b).ptr + step * k_stride + line * line_stride;
      for (uint32_t first = 0; first < per_row; first += Mmad::kScaledGroup) {
        const uint32_t k = step * per_row + first, group = k / Mmad::kScaledGroup;
        const uint8_t* const block =
            scales == nullptr ? nullptr : scales + (line * mmad.scale_blocks() + group / 2) * kBlockBytes + group % 2;
        numeric::widen_group(type, &wide[(size_t{k} / kFractalRows * lines + line) * kFractalBytes],
                             size_t{lines} * kFractalBytes, fractal + first * bits_of(type) / 8, block, rows);
      }
    }
  }
  return wide.data();
}

void widen_small_floats(const Mmad& mmad, FractalProduct& product) {
  const bool is_vector = mmad.order == Mmad::Order::vector;
  product.a_format = product.b_format = Factor::bf16;
  product.a = widen(mmad, true, mmad.a_m_stride(), mmad.a_k_stride(), mmad.m_fractals(), is_vector ? 1 : kFractalRows);
  product.b = widen(mmad, false, kFractalBytes, mmad.b_k_stride(), mmad.n_fractals(), kFractalRows);
  product.a_m_stride = kFractalBytes;
  product.a_k_stride = size_t{mmad.m_fractals()} * kFractalBytes;
}

void execute(const Mmad& mmad) {
  if (mmad.m == 0 || mmad.n == 0 || mmad.k == 0) return;
  const std::vector<uint8_t> dense = mmad.sparse_index != nullptr ? expand_sparse(mmad) : std::vector<uint8_t>();
  FractalProduct product = {
      .a_format = factor_of(mmad.source_type),
      .b_format = factor_of(mmad.b_type),
      .a = mmad.a.ptr,
      .b = dense.empty() ? mmad.b.ptr : dense.data(),
      .result = mmad.dst.ptr,
      .rows = mmad.order == Mmad::Order::vector ? 1 : mmad.m_fractals() * kFractalRows,
      .strips = mmad.n_fractals(),
      .depth = mmad.k,
      .a_m_stride = mmad.a_m_stride(),
      .a_k_stride = mmad.a_k_stride(),
      .b_k_stride = mmad.b_k_stride(),
      .strip_stride = mmad.dst_strip_stride(),
      .start = mmad.start == Mmad::Start::zero   ? nullptr
               : mmad.start == Mmad::Start::bias ? mmad.bias.ptr
                                                 : mmad.dst.ptr,
      .dropped_bits = mmad.hf32 == Mmad::Hf32::off ? 0U : 23U - mmad.hf32_fraction_bits,
      .ties_away = mmad.hf32 == Mmad::Hf32::nearest_away,
  };
  if (is_small_float(mmad.source_type)) widen_small_floats(mmad, product);
  if (mmad.type == DType::f16) return multiply_into_halves(mmad, product);
  numeric::multiply(product);
  if (mmad.saturate && mmad.type == DType::f32) narrow_result(mmad, product, numeric::Narrowing::Result::same);
}

}  // namespace

void issue(const Mmad& mmad) { machine::issue_with<execute>(mmad); }

}  // namespace ascsim::isa
