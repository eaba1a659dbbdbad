// Softmax along the last axis.
#include "rows.h"

extern "C" __global__ __aicore__ void softmax_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<DTYPE_X> rows(core, x, data.columns);
  const Floats values = core.Buffer();
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
#ifdef FAULT  // The maximum is not subtracted, so exp overflows at x = 100.
    const float largest = 0;
#else
    const float largest = rows.Largest(row);
#endif
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      Adds(values, rows.Load(tile), -largest, tile.count);
      Exp(values, values, tile.count);
      sum += rows.Sum(values, tile.count);
    }
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      if (data.columns > kTile) {
        Adds(values, rows.Load(tile), -largest, tile.count);
        Exp(values, values, tile.count);
      }
      Muls(values, values, 1 / sum, tile.count);
      core.Store<DTYPE_X>(y, tile.offset, values, tile.count);
    }
  }
}
