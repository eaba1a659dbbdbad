// Reductions, in float, of rows of any length.
#pragma once

#include "core.h"

constexpr float kInfinity = __builtin_huge_valf();

template <typename T>
class Rows {
 public:
  __aicore__ inline Rows(Core& core, GM_ADDR x, int64_t columns)
      : core_(core), x_(x), columns_(columns), values_(core.Buffer()), result_(core.Buffer()), work_(core.Buffer()) {}

  // The next call reuses the buffer.
  __aicore__ inline const Floats& Load(const Tile& tile) {
    core_.Load<T>(values_, x_, tile.offset, tile.count);
    return values_;
  }

  __aicore__ inline float Sum(const Floats& values, int32_t count) {
    ReduceSum(result_, values, work_, count);
    return result_.GetValue(0);
  }

  __aicore__ inline float Sum(int64_t row) {
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, columns_)) sum += Sum(Load(tile), tile.count);
    return sum;
  }

  __aicore__ inline float SumOfSquares(int64_t row, float centre = 0) {
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, columns_)) {
      Adds(values_, Load(tile), -centre, tile.count);
      Mul(values_, values_, values_, tile.count);
      sum += Sum(values_, tile.count);
    }
    return sum;
  }

  // A NaN wins.
  __aicore__ inline float Largest(int64_t row, float largest = -kInfinity) {
    for (const Tile tile : TilesOfRow(row, columns_)) {
      ReduceMax(result_, Load(tile), work_, tile.count);
      const float value = result_.GetValue(0);
      if (value > largest || value != value) largest = value;
    }
    return largest;
  }

  __aicore__ inline void Store(GM_ADDR y, int64_t row, float value) {
    Duplicate(result_, value, 1);
    core_.Store<T>(y, row, result_, 1);
  }

 private:
  Core& core_;
  GM_ADDR x_;
  int64_t columns_;
  Floats values_, result_, work_;
};
