// x / sqrt(mean(x * x) + epsilon) * gamma, along the last axis.
#include "rows.h"

extern "C" __global__ __aicore__ void rms_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR workspace,
                                                      GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<DTYPE_X> rows(core, x, data.columns);
  const Floats values = core.Buffer(), weights = core.Buffer();
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const float mean_square = rows.SumOfSquares(row) / static_cast<float>(data.columns);
#ifdef FAULT  // Epsilon is outside the root. It shows where x is about 1e-3.
    const float scale = 1 / (sqrt(mean_square) + data.attribute);
#else
    const float scale = 1 / sqrt(mean_square + data.attribute);
#endif
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      Muls(values, rows.Load(tile), scale, tile.count);
      core.Load<DTYPE_X>(weights, gamma, tile.column, tile.count);
      Mul(values, values, weights, tile.count);
      core.Store<DTYPE_X>(y, tile.offset, values, tile.count);
    }
  }
}
