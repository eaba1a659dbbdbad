// x * x, in large tiles.
#include "core.h"

extern "C" __global__ __aicore__ void square_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowsTiling);
  GET_TILING_DATA(data, tiling);
  Core core(kSquareTile, sizeof(half));
  const Floats values = core.Buffer();
  for (const Tile tile : TilesOfCore(data.rows, data.columns, kSquareTile)) {
    core.Load<half>(values, x, tile.offset, tile.count);
#ifdef FAULT  // A whole tile is 256 repeats, which 8 bits hold as 0. It shows at a length of 16384.
    const uint8_t repeats = WholeRepeats(tile.count) / 64;
    Mul(values, values, values, uint64_t{64}, repeats, BinaryRepeatParams(1, 1, 1, 8, 8, 8));
#else
    Mul(values, values, values, tile.count);
#endif
    core.Store<half>(y, tile.offset, values, tile.count);
  }
}
