// x + y, broadcast. The mistake is in the host's TileAdd.
#include "broadcast.h"

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(OperandsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats left = core.Buffer(), right = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    LoadOperand<DTYPE_X>(core, left, x, data.x, RowStart(data, data.x, tile.row), tile);
    LoadOperand<DTYPE_X>(core, right, y, data.y, RowStart(data, data.y, tile.row), tile);
    Add(left, left, right, tile.count);
    core.Store<DTYPE_X>(z, tile.offset, left, tile.count);
  }
}
