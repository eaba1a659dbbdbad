// Reads an operand as if it had the result's shape.
#pragma once

#include "core.h"

// Where the operand's part of a row of the result starts.
__aicore__ inline int64_t RowStart(const OperandsTiling& data, const Operand& operand, int64_t row) {
  int64_t start = 0;
  for (int64_t i = 0; i < data.rank; row /= data.axes[i++]) start += row % data.axes[i] * operand.strides[i];
  return start;
}

template <typename T>
__aicore__ inline void LoadOperand(Core& core, const Floats& to, GM_ADDR from, const Operand& operand, int64_t start,
                                   const Tile& tile) {
  if (operand.columns == 1) {
    Duplicate(to, static_cast<float>(Global<T>(from, start).GetValue(0)), tile.count);
  } else {
    core.Load<T>(to, from, start + tile.column, tile.count);
  }
}
