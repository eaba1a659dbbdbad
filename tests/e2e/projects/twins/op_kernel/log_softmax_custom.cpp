// The logarithm of softmax along the last axis. A long row waits in global memory between the passes.
#include "rows.h"

extern "C" __global__ __aicore__ void log_softmax_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, x, data.columns);
  const Floats shifted = core.Buffer(), powers = core.Buffer();
  const bool is_long = data.columns > kTile;
#ifdef FAULT  // The input serves as scratch. The result is right, and x changes from 4097 columns up.
  GM_ADDR scratch = x;
#else
  GM_ADDR scratch = y;
#endif
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const float largest = rows.Largest(row);
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      Adds(shifted, rows.Load(tile), -largest, tile.count);
      if (is_long) core.Store<float>(scratch, tile.offset, shifted, tile.count);
      Exp(powers, shifted, tile.count);
      sum += rows.Sum(powers, tile.count);
    }
    Duplicate(powers, sum, 1);
    Ln(powers, powers, 1);
    const float logarithm = powers.GetValue(0);
    if (is_long) PipeBarrier<PIPE_ALL>();
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      if (is_long) core.Load<float>(shifted, scratch, tile.offset, tile.count);
      Adds(shifted, shifted, -logarithm, tile.count);
      core.Store<float>(y, tile.offset, shifted, tile.count);
    }
  }
}
