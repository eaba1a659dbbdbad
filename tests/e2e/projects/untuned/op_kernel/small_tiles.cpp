#include "add_tiles.h"

extern "C" __global__ __aicore__ void small_tiles(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AddTiles(x, y, z, data.totalLength / AscendC::GetBlockNum(), data.tileLength);
}
