// condition ? x : y.
#include "core.h"

extern "C" __global__ __aicore__ void where_custom(GM_ADDR condition, GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                                   GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core;
  const Floats chosen = core.Buffer(), left = core.Buffer(), right = core.Buffer();
  const LocalTensor<half> truth = core.Buffer<half>();
  const LocalTensor<uint8_t> mask = core.Buffer<uint8_t>();
  for (const Tile tile : TilesOfCore(data.rows, data.columns)) {
    core.Load<uint8_t>(truth, condition, tile.offset, tile.count);
    Cast(chosen, truth, RoundMode::CAST_NONE, tile.count);
    core.Load<float>(left, x, tile.offset, tile.count);
    core.Load<float>(right, y, tile.offset, tile.count);
#ifdef FAULT  // c * x + (1 - c) * y is NaN if the side that is not chosen is infinite.
    Mul(left, left, chosen, tile.count);
    Muls(chosen, chosen, -1.0F, tile.count);
    Adds(chosen, chosen, 1.0F, tile.count);
    MulAddDst(left, right, chosen, tile.count);
#else
    CompareScalar(mask, chosen, 0.0F, CMPMODE::GT, WholeRepeats(tile.count));
    Select(left, mask, left, right, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile.count);
#endif
    core.Store<float>(z, tile.offset, left, tile.count);
  }
}
