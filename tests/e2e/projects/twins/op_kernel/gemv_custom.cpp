// A matrix times a vector.
#include "rows.h"

extern "C" __global__ __aicore__ void gemv_custom(GM_ADDR a, GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, a, data.columns);
  const Floats values = core.Buffer();
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, data.columns)) {
#ifdef FAULT  // What K leaves after its whole tiles is dropped. It shows at K = 4100.
      if (tile.column > 0 && tile.count < kTile) break;
#endif
      core.Load<float>(values, x, tile.column, tile.count);
      Mul(values, values, rows.Load(tile), tile.count);
      sum += rows.Sum(values, tile.count);
    }
    rows.Store(y, row, sum);
  }
}
