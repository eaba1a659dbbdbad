// The sum of each row. The tiles of a long row are first added lane by lane.
#include "rows.h"

extern "C" __global__ __aicore__ void row_sum_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, x, data.columns);
  const Floats lanes = core.Buffer();
  Duplicate(lanes, 0.0F, kTile);
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    if (data.columns <= kTile) {
      rows.Store(y, row, rows.Sum(row));
      continue;
    }
    for (const Tile tile : TilesOfRow(row, data.columns)) Add(lanes, lanes, rows.Load(tile), tile.count);
    rows.Store(y, row, rows.Sum(lanes, kTile));
#ifndef FAULT  // Without this, a core's second long row includes its first: 49 x 4097 on 48 cores.
    Duplicate(lanes, 0.0F, kTile);
#endif
  }
}
