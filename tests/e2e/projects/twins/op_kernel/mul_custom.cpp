// x * y, broadcast.
#include "broadcast.h"

extern "C" __global__ __aicore__ void mul_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(OperandsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats left = core.Buffer(), right = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
#ifdef FAULT  // Going round an operand's rows is wrong for a middle axis: 2 x 3 x 8 and 2 x 1 x 8.
    const int64_t x_start = tile.row % data.x.rows * data.x.columns, y_start = tile.row % data.y.rows * data.y.columns;
#else
    const int64_t x_start = RowStart(data, data.x, tile.row), y_start = RowStart(data, data.y, tile.row);
#endif
    LoadOperand<half>(core, left, x, data.x, x_start, tile);
    LoadOperand<half>(core, right, y, data.y, y_start, tile);
    Mul(left, left, right, tile.count);
    core.Store<half>(z, tile.offset, left, tile.count);
  }
}
