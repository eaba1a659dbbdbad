// 1 / sqrt(x).
#include "core.h"

extern "C" __global__ __aicore__ void rsqrt_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats values = core.Buffer(), ones = core.Buffer();
  Duplicate(ones, 1.0F, kTile);
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(values, x, tile.offset, tile.count);
#ifdef FAULT  // The instruction is an estimate of 8 bits: x = 1 gives 0.998.
    Rsqrt(values, values, tile.count);
#else
    Sqrt(values, values, tile.count);
    Div(values, ones, values, tile.count);
#endif
    core.Store<float>(y, tile.offset, values, tile.count);
  }
}
