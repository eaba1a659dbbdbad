// x + bias, along the last axis.
#include "core.h"

extern "C" __global__ __aicore__ void bias_add_custom(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
                                                      GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats values = core.Buffer(), biases = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(values, x, tile.offset, tile.count);
#ifdef FAULT  // Every piece of a long row gets the start of the bias. It shows at 4097 columns.
    core.Load<float>(biases, bias, 0, tile.count);
#else
    core.Load<float>(biases, bias, tile.column, tile.count);
#endif
    Add(values, values, biases, tile.count);
    core.Store<float>(y, tile.offset, values, tile.count);
  }
}
