// The frame of a kernel that works on one tile.
#pragma once

#include "kernel_operator.h"

// Loads x, calls compute(result, x, scratch), and stores the result. The scratch is as long as x.
template <typename T, typename Compute>
__aicore__ inline void WithTile(__gm__ T* x, uint32_t length, __gm__ T* y, uint32_t results, Compute compute) {
  using namespace AscendC;
  GlobalTensor<T> source, target;
  source.SetGlobalBuffer(x, length);
  target.SetGlobalBuffer(y, results);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  TBuf<TPosition::VECCALC> scratch;
  pipe.InitBuffer(in, 1, length * sizeof(T));
  pipe.InitBuffer(out, 1, length * sizeof(T));
  pipe.InitBuffer(scratch, length * sizeof(T));

  LocalTensor<T> input = in.AllocTensor<T>();
  DataCopyPad(input, source, DataCopyExtParams(1, length * sizeof(T), 0, 0, 0), {});
  in.EnQue(input);
  input = in.DeQue<T>();
  LocalTensor<T> result = out.AllocTensor<T>();
  compute(result, input, scratch.Get<T>());
  in.FreeTensor(input);
  out.EnQue(result);
  result = out.DeQue<T>();
  DataCopyPad(target, result, DataCopyExtParams(1, results * sizeof(T), 0, 0, 0));
  out.FreeTensor(result);
}
