#include "copy_bytes.h"

extern "C" __global__ __aicore__ void move_out(GM_ADDR x, GM_ADDR same, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(CopyTiling);
  GET_TILING_DATA(data, tiling);
  CopyBytes(y, x, data.bytes);
  CopyBytes(same, nullptr, data.bytes);
}
