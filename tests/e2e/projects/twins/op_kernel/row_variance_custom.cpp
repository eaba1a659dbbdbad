// The variance of each row. The attribute is the divisor, and the mistake is in the host's TileVariance.
#include "rows.h"

extern "C" __global__ __aicore__ void row_variance_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<float> rows(core, x, data.columns);
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const float mean = rows.Sum(row) / static_cast<float>(data.columns);
    rows.Store(y, row, rows.SumOfSquares(row, mean) / data.attribute);
  }
}
