// x / y, broadcast.
#include "broadcast.h"

extern "C" __global__ __aicore__ void div_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(OperandsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats left = core.Buffer(), right = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    LoadOperand<float>(core, left, x, data.x, RowStart(data, data.x, tile.row), tile);
#ifdef FAULT  // A column of divisors takes the short cut that is meant for a scalar: 4 x 8 and 4 x 1.
    const bool is_scalar = data.y.columns == 1;
#else
    const bool is_scalar = data.y.columns == 1 && data.y.rows == 1;
#endif
    LoadOperand<float>(core, right, y, data.y, is_scalar ? 0 : RowStart(data, data.y, tile.row), tile);
    Div(left, left, right, tile.count);
    core.Store<float>(z, tile.offset, left, tile.count);
  }
}
