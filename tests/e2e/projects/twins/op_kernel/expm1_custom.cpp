// exp(x) - 1.
#include "expm1.h"

extern "C" __global__ __aicore__ void expm1_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats values = core.Buffer();
  const ExpMinusOne exp_minus_one(core);
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(values, x, tile.offset, tile.count);
#ifdef FAULT  // The plain formula cancels: x = 1e-8 gives 0. The absolute error is never more than 1e-7.
    Exp(values, values, tile.count);
    Adds(values, values, -1.0F, tile.count);
#else
    exp_minus_one(values, tile.count);
#endif
    core.Store<float>(y, tile.offset, values, tile.count);
  }
}
