// (x - mean) / sqrt(variance + epsilon) * gamma + beta, along the last axis.
#include "rows.h"

extern "C" __global__ __aicore__ void layer_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                                        GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, x, data.columns);
  const Floats values = core.Buffer(), weights = core.Buffer();
  const float count = static_cast<float>(data.columns);
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const float mean = rows.Sum(row) / count;
#ifdef FAULT  // The two terms cancel if the mean is large beside the spread: x from 99 to 101.
    const float variance = rows.SumOfSquares(row) / count - mean * mean;
#else
    const float variance = rows.SumOfSquares(row, mean) / count;
#endif
    const float scale = 1 / sqrt(variance + data.attribute);
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      Adds(values, rows.Load(tile), -mean, tile.count);
      Muls(values, values, scale, tile.count);
      core.Load<float>(weights, gamma, tile.column, tile.count);
      Mul(values, values, weights, tile.count);
      core.Load<float>(weights, beta, tile.column, tile.count);
      Add(values, values, weights, tile.count);
      core.Store<float>(y, tile.offset, values, tile.count);
    }
  }
}
