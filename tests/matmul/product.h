// Matrices of small whole numbers, whose products every type holds exactly, and the plain triple loop.
#pragma once

#include <random>

#include "lib/matmul_intf.h"
#include "support/kernel_test.h"

namespace ascsim::testing {

struct Matrix {
  Matrix(int in_rows, int in_columns) : rows(in_rows), columns(in_columns), values(size_t(rows) * columns) {}
  Matrix(int in_rows, int in_columns, std::mt19937& random) : Matrix(in_rows, in_columns) {
    for (int& value : values) value = static_cast<int>(random() % 7) - 3;
  }

  int& at(int row, int column) { return values[size_t(row) * columns + column]; }
  int at(int row, int column) const { return values[size_t(row) * columns + column]; }

  Matrix transposed() const {
    Matrix result(columns, rows);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) result.at(j, i) = at(i, j);
    }
    return result;
  }

  // Strips of `width` columns, one below another, each padded to a multiple of 16 rows.
  Matrix in_strips(int width) const {
    const int height = (rows + 15) / 16 * 16;
    Matrix result((columns + width - 1) / width * height, width);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) result.at(j / width * height + i, j % width) = at(i, j);
    }
    return result;
  }

  template <typename T>
  AscendC::GlobalTensor<T> on(Chip& chip) const {
    if constexpr (std::is_same_v<T, AscendC::int4b_t>) {
      std::vector<uint8_t> packed(values.size() / 2);
      for (size_t i = 0; i < values.size(); ++i) packed[i / 2] |= (values[i] & 15) << (i % 2 * 4);
      return chip.input(packed).template ReinterpretCast<T>();
    } else {
      std::vector<T> typed;
      typed.reserve(values.size());
      for (const int value : values) typed.push_back(static_cast<T>(static_cast<float>(value)));
      return chip.input(typed);
    }
  }

  int rows, columns;
  std::vector<int> values;
};

inline Matrix product(const Matrix& a, const Matrix& b, const Matrix* bias = nullptr) {
  Matrix c(a.rows, b.columns);
  const int* const right = b.values.data();
  for (int i = 0; i < a.rows; ++i) {
    int* const row = &c.at(i, 0);
    for (int k = 0; k < a.columns; ++k) {
      const int left = a.at(i, k);
      for (int j = 0; j < c.columns; ++j) row[j] += left * right[k * c.columns + j];
    }
    for (int j = 0; bias != nullptr && j < c.columns; ++j) row[j] += bias->at(0, j);
  }
  return c;
}

template <typename T>
std::vector<int> numbers(Chip& chip, const AscendC::GlobalTensor<T>& tensor) {
  std::vector<int> result;
  for (const T value : chip.read(tensor)) result.push_back(static_cast<int>(static_cast<float>(value)));
  return result;
}

template <typename T, bool transposable = false, CubeFormat format = CubeFormat::ND,
          LayoutMode layout = LayoutMode::NONE>
using InGlobal = AscendC::MatmulType<AscendC::TPosition::GM, format, T, transposable, layout>;

// A tiling for one core, with two buffers everywhere.
inline TCubeTiling plain_tiling(int m, int n, int k, int base_m, int base_n, int base_k) {
  TCubeTiling tiling;
  tiling.usedCoreNum = tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.isBias = 1;
  tiling.M = tiling.singleCoreM = m;
  tiling.N = tiling.singleCoreN = n;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = k;
  tiling.baseM = base_m;
  tiling.baseN = base_n;
  tiling.baseK = base_k;
  tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 2;
  return tiling;
}

inline uint8_t* system_workspace(Chip& chip) { return chip.output<uint8_t>(16 << 20).GetPhyAddr(); }

}  // namespace ascsim::testing
