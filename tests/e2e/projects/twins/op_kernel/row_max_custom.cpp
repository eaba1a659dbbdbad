// The largest element of each row.
#include "rows.h"

extern "C" __global__ __aicore__ void row_max_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  Rows<DTYPE_X> rows(core, x, data.columns);
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
#ifdef FAULT  // The lowest half is no start for floats. It shows on a row that is all below it.
    rows.Store(y, row, rows.Largest(row, -65504.0F));
#else
    rows.Store(y, row, rows.Largest(row));
#endif
  }
}
