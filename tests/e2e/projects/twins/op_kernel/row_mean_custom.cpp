// The mean of each row of halves.
#include "rows.h"

extern "C" __global__ __aicore__ void row_mean_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<half> rows(core, x, data.columns);
  const LocalTensor<half> values = core.Buffer<half>(), partial = core.Buffer<half>(), work = core.Buffer<half>();
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
#ifdef FAULT  // A tile is summed in half, which overflows on 4096 columns of 20.
    float sum = 0;
    for (const Tile tile : TilesOfRow(row, data.columns)) {
      core.Load<half>(values, x, tile.offset, tile.count);
      ReduceSum(partial, values, work, tile.count);
      sum += static_cast<float>(partial.GetValue(0));
    }
#else
    const float sum = rows.Sum(row);
#endif
    rows.Store(y, row, sum / static_cast<float>(data.columns));
  }
}
