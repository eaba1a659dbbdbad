// x, kept between 0 and 6.
#include "core.h"

extern "C" __global__ __aicore__ void relu6_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats values = core.Buffer();
  const LocalTensor<uint8_t> mask = core.Buffer<uint8_t>();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(values, x, tile.offset, tile.count);
#ifdef FAULT  // x > 0 ? x : 0 turns a NaN into 0.
    CompareScalar(mask, values, 0.0F, CMPMODE::GT, WholeRepeats(tile.count));
    Select(values, mask, values, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, tile.count);
#else
    Maxs(values, values, 0.0F, tile.count);
#endif
    Mins(values, values, 6.0F, tile.count);
    core.Store<float>(y, tile.offset, values, tile.count);
  }
}
