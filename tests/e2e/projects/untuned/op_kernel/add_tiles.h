#pragma once

#include "kernel_operator.h"

constexpr int32_t BUFFER_NUM = 2;

__aicore__ inline void AddTiles(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t share, uint32_t tile) {
  using namespace AscendC;
  GlobalTensor<half> xGm, yGm, zGm;
  xGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x) + GetBlockIdx() * share, share);
  yGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y) + GetBlockIdx() * share, share);
  zGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(z) + GetBlockIdx() * share, share);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, BUFFER_NUM, 2 * tile * sizeof(half));
  pipe.InitBuffer(out, BUFFER_NUM, tile * sizeof(half));
  for (uint32_t i = 0; i < share / tile; ++i) {
    LocalTensor<half> pair = in.AllocTensor<half>();
    DataCopy(pair, xGm[i * tile], tile);
    DataCopy(pair[tile], yGm[i * tile], tile);
    in.EnQue(pair);
    pair = in.DeQue<half>();
    LocalTensor<half> sum = out.AllocTensor<half>();
    Add(sum, pair, pair[tile], tile);
    in.FreeTensor(pair);
    out.EnQue(sum);
    sum = out.DeQue<half>();
    DataCopy(zGm[i * tile], sum, tile);
    out.FreeTensor(sum);
  }
}
