// The larger of two int32.
#include "core.h"

extern "C" __global__ __aicore__ void maximum_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                     GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
#ifdef FAULT  // A float has 24 bits: 16777217 becomes 16777216.
  const Floats left = core.Buffer(), right = core.Buffer();
#else
  const LocalTensor<int32_t> left = core.Buffer<int32_t>(), right = core.Buffer<int32_t>();
#endif
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<int32_t>(left, x, tile.offset, tile.count);
    core.Load<int32_t>(right, y, tile.offset, tile.count);
    Max(left, left, right, tile.count);
    core.Store<int32_t>(z, tile.offset, left, tile.count);
  }
}
