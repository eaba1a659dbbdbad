// tanh(x), as (exp(2x) - 1) / (exp(2x) + 1).
#include "expm1.h"

extern "C" __global__ __aicore__ void tanh_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats top = core.Buffer(), bottom = core.Buffer();
  const ExpMinusOne exp_minus_one(core);
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<DTYPE_X>(top, x, tile.offset, tile.count);
#ifndef FAULT  // Without the clamp, x = 50 gives infinity over infinity.
    Mins(top, top, 20.0F, tile.count);
#endif
    Muls(top, top, 2.0F, tile.count);
    exp_minus_one(top, tile.count);
    Adds(bottom, top, 2.0F, tile.count);
    Div(top, top, bottom, tile.count);
    core.Store<DTYPE_X>(y, tile.offset, top, tile.count);
  }
}
