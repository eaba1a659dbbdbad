// What the cube's tests share: a seeded source of numbers, every CPU target in turn, and a matrix product.
#pragma once

#include <hwy/targets.h>

#include <random>

#include "support/kernel_test.h"

namespace ascsim::testing {

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  // Both ends included.
  uint16_t size(int low, int high) { return static_cast<uint16_t>(number(low, high)); }
  int number(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool flip() { return number(0, 1) != 0; }

  // Floats lie in [-4, 4]; integers take any value.
  template <typename T>
  std::vector<T> values(size_t count) {
    std::vector<T> result(count);
    for (T& value : result) value = std::is_integral_v<T> ? T(engine_()) : T(number(-400000, 400000) / 100000.0F);
    return result;
  }

 private:
  std::mt19937 engine_;
};

template <typename Body>
void for_each_target(Body body) {
  const int64_t supported = hwy::SupportedTargets();
  for (const int64_t target : {HWY_AVX3_DL, HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_STATIC_TARGET}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(supported);
}

template <typename T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

constexpr uint16_t pieces(uint32_t value, uint32_t unit) { return static_cast<uint16_t>((value + unit - 1) / unit); }
constexpr uint16_t padded(uint32_t value, uint32_t unit) { return static_cast<uint16_t>(pieces(value, unit) * unit); }

inline void finish_all() { isa::barrier(isa::Pipe::all, isa::Site::here()); }

// The whole of a memory, or of one half of L1.
template <typename T>
AscendC::LocalTensor<T> memory(AscendC::TPosition position) {
  using AscendC::TPosition;
  const uint32_t capacity = isa::core().capacity[static_cast<int>(lowering::space_of(position))];
  const bool half_of_l1 = position == TPosition::A1 || position == TPosition::B1;
  return {position, position == TPosition::B1 ? capacity / 2 : 0,
          static_cast<uint32_t>(uint64_t{capacity} * 8 / (half_of_l1 ? 2 : 1) / lowering::kBits<T>)};
}

// A row-major matrix into L1, with its rows padded to `room`.
template <typename T>
void load_nz(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src, uint16_t rows, uint16_t columns,
             uint16_t room) {
  AscendC::DataCopy(dst, src, AscendC::Nd2NzParams(1, rows, columns, 0, columns, room, 1, 0));
}

// Leaves a[m, k] * b[k, n] in L0C, for any k and n, given `b` as n rows of k. Every pipe has finished after it.
template <typename Sum, typename T>
void multiply(const AscendC::GlobalTensor<T>& a, const AscendC::GlobalTensor<T>& b, AscendC::MmadParams shape) {
  using namespace AscendC;
  const uint16_t k = lowering::kBits<T> == 4 ? shape.k / 2 : shape.k, per_block = 32 / sizeof(T);
  const uint16_t m1 = pieces(shape.m, 16), n1 = pieces(shape.n, 16), k1 = pieces(k, per_block);
  const auto a1 = memory<T>(TPosition::A1), b1 = memory<T>(TPosition::B1);
  const auto a2 = memory<T>(TPosition::A2), b2 = memory<T>(TPosition::B2);
  load_nz(a1, a, shape.m, k, shape.m == 1 ? 1 : m1 * 16);
  load_nz(b1, b, shape.n, k, n1 * 16);
  finish_all();
  constexpr uint32_t kFractal = 4096 / lowering::kBits<T>;
  for (uint16_t i = 0; i < m1; ++i) {
    const auto count = static_cast<uint8_t>(shape.m == 1 ? pieces(k1, 16) : k1);
    LoadData(a2[i * k1 * kFractal], a1, LoadData2DParams(i, count, m1, 0, 0, false, 0));
  }
  LoadData(b2, b1, LoadData2DParams(0, static_cast<uint8_t>(k1 * n1), 1, 0, 0, false, 0));
  finish_all();
  Mmad(memory<Sum>(TPosition::CO1), a2, b2, shape);
  finish_all();
}

inline AscendC::MmadParams shape_of(uint16_t m, uint16_t n, uint16_t k) { return {m, n, k, 0, false, true}; }

template <typename T>
void store_rows(const AscendC::GlobalTensor<T>& dst, uint16_t m, uint16_t n) {
  AscendC::Fixpipe(dst, memory<T>(AscendC::TPosition::CO1), AscendC::FixpipeParamsV220(n, m, padded(m, 16), n, false));
  finish_all();
}

// The documented order: groups of 64 products, each summed from zero with fused multiply-adds.
template <typename Sum, typename T>
std::vector<Sum> triple_loop(const std::vector<T>& a, const std::vector<T>& b_transposed, size_t m, size_t n,
                             size_t k) {
  std::vector<Sum> c(m * n);
  for (size_t i = 0; i < m * n; ++i) {
    for (size_t first = 0; first < k; first += 64) {
      Sum group = 0;
      for (size_t j = first; j < std::min(k, first + 64); ++j) {
        const Sum x = a[i / n * k + j], y = b_transposed[i % n * k + j];
        if constexpr (std::is_integral_v<Sum>) {
          group += x * y;
        } else {
          group = __builtin_fmaf(x, y, group);
        }
      }
      c[i] += group;
    }
  }
  return c;
}

template <typename T>
std::vector<T> transposed(const std::vector<T>& matrix, size_t rows, size_t columns) {
  std::vector<T> result(matrix.size());
  for (size_t i = 0; i < matrix.size(); ++i) result[i % columns * rows + i / columns] = matrix[i];
  return result;
}

}  // namespace ascsim::testing
