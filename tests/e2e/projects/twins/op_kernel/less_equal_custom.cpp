// x <= y.
#include "core.h"

extern "C" __global__ __aicore__ void less_equal_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                        GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats left = core.Buffer(), right = core.Buffer();
  const LocalTensor<half> truth = core.Buffer<half>();
  const LocalTensor<uint8_t> mask = core.Buffer<uint8_t>();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<float>(left, x, tile.offset, tile.count);
    core.Load<float>(right, y, tile.offset, tile.count);
#ifdef FAULT  // Ties are false: x = y = 1.
    Compare(mask, left, right, CMPMODE::LT, WholeRepeats(tile.count));
#else
    Compare(mask, left, right, CMPMODE::LE, WholeRepeats(tile.count));
#endif
    Duplicate(truth, static_cast<half>(1.0F), tile.count);
    Select(truth, mask, truth, static_cast<half>(0.0F), SELMODE::VSEL_TENSOR_SCALAR_MODE, tile.count);
    core.Store<uint8_t>(z, tile.offset, truth, tile.count);
  }
}
