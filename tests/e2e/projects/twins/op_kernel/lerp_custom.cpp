// start + weight * (end - start). Tiling key 2 is for large tensors of whole tiles.
#include "core.h"

extern "C" __global__ __aicore__ void lerp_custom(GM_ADDR start, GM_ADDR end, GM_ADDR y, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats from = core.Buffer(), step = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(from, start, tile.offset, tile.count);
    core.Load<float>(step, end, tile.offset, tile.count);
    if (TILING_KEY_IS(1)) {
      Sub(step, step, from, tile.count);
      Muls(step, step, data.attribute, tile.count);
    } else if (TILING_KEY_IS(2)) {
#ifdef FAULT  // This key alone has the operands the wrong way round. It shows at 512 x 512.
      Sub(step, from, step, kTile);
#else
      Sub(step, step, from, kTile);
#endif
      Muls(step, step, data.attribute, kTile);
    }
    Add(from, from, step, tile.count);
    core.Store<float>(y, tile.offset, from, tile.count);
  }
}
