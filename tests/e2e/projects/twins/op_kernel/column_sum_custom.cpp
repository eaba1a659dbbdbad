// The sum of each column of a matrix. A core owns its columns, and adds each band of rows to the output.
#include "core.h"

extern "C" __global__ __aicore__ void column_sum_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  constexpr int64_t kBand = 256;
  const Floats sums = core.Buffer(), values = core.Buffer();
  for (const Tile tile : TilesOfCore(1, data.columns)) {
#ifndef FAULT  // Without this, the result includes what the output held before, at any shape.
    Duplicate(sums, 0.0F, tile.count);
    core.Store<float>(y, tile.column, sums, tile.count);
#endif
    for (int64_t first = 0; first < data.rows; first += kBand) {
      Duplicate(sums, 0.0F, tile.count);
      for (int64_t row = first; row < first + kBand && row < data.rows; ++row) {
        core.Load<float>(values, x, row * data.columns + tile.column, tile.count);
        Add(sums, sums, values, tile.count);
      }
      PipeBarrier<PIPE_MTE3>();
      SetAtomicAdd<float>();
      core.Store<float>(y, tile.column, sums, tile.count);
      SetAtomicNone();
    }
  }
}
