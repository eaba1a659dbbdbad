#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
#if ORIG_DTYPE_X == DT_FLOAT
  static_assert(sizeof(DTYPE_Y) == 4);
#else
  static_assert(sizeof(DTYPE_Y) == 2);
#endif
  GET_TILING_DATA(data, tiling);
  const uint32_t count = data.perBlock, start = GetBlockIdx() * count;
  GlobalTensor<DTYPE_X> xGm, biasGm, yGm, scratch;
  xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x + start);
  yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y + start);
  scratch.SetGlobalBuffer((__gm__ DTYPE_X*)workspace);
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 2 * count * sizeof(DTYPE_X));
  LocalTensor<DTYPE_X> values = buffer.Get<DTYPE_X>();
  DataCopy(values, xGm, count);
  PipeBarrier<PIPE_ALL>();
  Muls(values, values, static_cast<DTYPE_X>(data.factor.value), count);
  if (TILING_KEY_IS(2)) {
    biasGm.SetGlobalBuffer((__gm__ DTYPE_X*)bias + start);
    DataCopy(values[count], biasGm, count);
    PipeBarrier<PIPE_ALL>();
    Add(values, values, values[count], count);
  }
  PipeBarrier<PIPE_ALL>();
  DataCopy(yGm, values, count);
  // All 64 bytes of the user's workspace, and no more.
  if (GetBlockIdx() == 0) DataCopy(scratch, values, 64 / sizeof(DTYPE_X));
}

// Left over from a direct launch. The toolkit never compiles the call.
void scale_do(uint32_t blocks, void* stream, uint8_t* x) { scale<<<blocks, nullptr, stream>>>(x); }
