#include <vector>

#include "ascsim/base/float16.h"
#include "ascsim/isa/cube.h"
#include "sim/machine/issue.h"
#include "sim/numeric/cube/multiply.h"
#include "sim/numeric/cube/rearrange.h"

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

void execute(const Mmad& mmad) {
  if (mmad.m == 0 || mmad.n == 0 || mmad.k == 0) return;
  const std::vector<uint8_t> dense = mmad.sparse_index != nullptr ? expand_sparse(mmad) : std::vector<uint8_t>();
  const FractalProduct product = {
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
  if (mmad.type == DType::f16) return multiply_into_halves(mmad, product);
  numeric::multiply(product);
  if (mmad.saturate && mmad.type == DType::f32) narrow_result(mmad, product, numeric::Narrowing::Result::same);
}

}  // namespace

void issue(const Mmad& mmad) { machine::issue_with<execute>(mmad); }

}  // namespace ascsim::isa
