#include "sim/numeric/cube/small_floats.h"

#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "ascsim/isa/map.h"

namespace ascsim::numeric {
namespace {

using isa::DType;
constexpr uint8_t kUnitScale = 127;

// Every value of a type times one scale. Data has few scales, so each table is made when it is first needed.
using Products = std::array<uint16_t, 256>;

[[gnu::cold]] const Products* make_products(DType type, uint8_t scale) {
  const auto value_of = [](uint32_t bits, DType of) {
    return std::bit_cast<float>(static_cast<uint32_t>(isa::convert(bits, DType::f32, of)));
  };
  auto* const products = new Products;
  for (uint32_t bits = 0; bits < products->size(); ++bits) {
    const float product = value_of(bits % (1U << isa::bits_of(type)), type) * value_of(scale, DType::e8m0);
    (*products)[bits] = isa::convert(std::bit_cast<uint32_t>(product), DType::bf16, DType::f32);
  }
  return products;
}

const Products& products_of(DType type, uint8_t scale) {
  static std::atomic<const Products*> tables[isa::kTypes][256];
  std::atomic<const Products*>& table = tables[static_cast<int>(type)][scale];
  const Products* known = table.load(std::memory_order_acquire);
  if (ASCSIM_LIKELY(known != nullptr)) return *known;
  const Products* const made = make_products(type, scale);
  if (table.compare_exchange_strong(known, made)) return *made;
  delete made;
  return *known;
}

}  // namespace

void widen_group(DType type, uint8_t* dst, size_t apart, const uint8_t* src, const uint8_t* scales, uint32_t rows) {
  const bool is_packed = isa::bits_of(type) == 4;
  for (uint32_t row = 0; row < rows; ++row, src += isa::kBlockBytes, dst += isa::kBlockBytes) {
    const Products& products = products_of(type, scales != nullptr ? scales[2 * row] : kUnitScale);
    for (size_t half = 0; half < 2; ++half) {
      auto* const wide = reinterpret_cast<uint16_t*>(dst + half * apart);
      if (!is_packed) {
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; ++i) wide[i] = products[src[16 * half + i]];
        continue;
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) {
        wide[2 * i] = products[src[8 * half + i]];
        wide[2 * i + 1] = products[src[8 * half + i] >> 4];
      }
    }
  }
}

}  // namespace ascsim::numeric
