#pragma once

#include "copy_tiling.h"
#include "kernel_operator.h"

// Without a source, it writes zeros.
__aicore__ inline void CopyBytes(GM_ADDR to, GM_ADDR from, int64_t bytes) {
  using namespace AscendC;
  constexpr int64_t kTile = 32768;
  GlobalTensor<uint8_t> source, target;
  source.SetGlobalBuffer(from);
  target.SetGlobalBuffer(to);
  const LocalTensor<uint8_t> tile(TPosition::VECCALC, 0, kTile);
  for (int64_t done = 0; done < bytes; done += kTile) {
    const DataCopyExtParams run{1, static_cast<uint32_t>(bytes - done < kTile ? bytes - done : kTile), 0, 0, 0};
    if (from != nullptr) DataCopyPad(tile, source[done], run, {});
    if (from == nullptr) Duplicate<int32_t>(tile.ReinterpretCast<int32_t>(), 0, kTile / 4);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(target[done], tile, run);
    PipeBarrier<PIPE_ALL>();
  }
}
