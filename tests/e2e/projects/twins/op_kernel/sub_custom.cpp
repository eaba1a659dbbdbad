// x - y, broadcast. The larger operand is loaded first.
#include "broadcast.h"

extern "C" __global__ __aicore__ void sub_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(OperandsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats first = core.Buffer(), second = core.Buffer();
  const bool swapped = data.x.rows * data.x.columns < data.y.rows * data.y.columns;
  const Operand &larger = swapped ? data.y : data.x, &smaller = swapped ? data.x : data.y;
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    LoadOperand<float>(core, first, swapped ? y : x, larger, RowStart(data, larger, tile.row), tile);
    LoadOperand<float>(core, second, swapped ? x : y, smaller, RowStart(data, smaller, tile.row), tile);
#ifdef FAULT  // The swap is not undone. It shows if x is the smaller: 1 x 8 and 4 x 8.
    Sub(first, first, second, tile.count);
#else
    Sub(first, swapped ? second : first, swapped ? first : second, tile.count);
#endif
    core.Store<float>(z, tile.offset, first, tile.count);
  }
}
