#include "add_tiles.h"

extern "C" __global__ __aicore__ void eight_by_eight(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                     GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const uint32_t share = data.totalLength / AscendC::GetBlockNum();
  AddTiles(x, y, z, share, share / data.tileNum / BUFFER_NUM);
}
