// x * sigmoid(beta * x).
#include "core.h"

extern "C" __global__ __aicore__ void swish_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats values = core.Buffer(), bottom = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<half>(values, x, tile.offset, tile.count);
#ifdef FAULT  // The attribute is ignored. It shows with beta = 2.
    Muls(bottom, values, -1.0F, tile.count);
#else
    Muls(bottom, values, -data.attribute, tile.count);
#endif
    Exp(bottom, bottom, tile.count);
    Adds(bottom, bottom, 1.0F, tile.count);
    Div(values, values, bottom, tile.count);
    core.Store<half>(y, tile.offset, values, tile.count);
  }
}
