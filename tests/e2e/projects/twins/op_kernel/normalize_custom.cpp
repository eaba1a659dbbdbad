// x / max(norm(x), eps), along the last axis.
#include "rows.h"

extern "C" __global__ __aicore__ void normalize_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, x, data.columns);
  const Floats values = core.Buffer();
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    float norm = sqrt(rows.SumOfSquares(row));
#ifndef FAULT  // Without eps, a row of zeros gives NaN.
    if (norm < data.attribute) norm = data.attribute;
#endif
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      Duplicate(values, norm, tile.count);
      Div(values, rows.Load(tile), values, tile.count);
      core.Store<float>(y, tile.offset, values, tile.count);
    }
  }
}
