#include "copy_bytes.h"

__aicore__ inline void FillTheStack() {
  for (;;) *static_cast<volatile char*>(__builtin_alloca(1024)) = 0;
}

extern "C" __global__ __aicore__ void unruly(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(CopyTiling);
  GET_TILING_DATA(data, tiling);
  volatile int64_t zero = 0;
  // clang-format off
  if (data.fault == kPrints) AscendC::printf("block %d\n", static_cast<int>(AscendC::GetBlockIdx()));
  if (data.fault == kNullPointer) *reinterpret_cast<volatile __gm__ int*>(zero) = 1;
  if (data.fault == kFullStack) FillTheStack();
  if (data.fault == kDivision) zero = data.bytes / zero;
  if (data.fault == kTrap) AscendC::Trap();
  if (data.fault == kFarOverrun) for (int64_t i = 0; zero == 0; ++i) y[i] = 0xff;
  if (data.fault == kEndlessLoop) while (zero == 0) {}
  // clang-format on
  CopyBytes(y, x, data.fault == kLostTail ? data.bytes - 64 : data.bytes);
  if (data.fault == kClearsInput) CopyBytes(x, nullptr, data.bytes);
  if (data.fault == kRawStoreToInput) x[data.bytes / 2] ^= 1;
  if (data.fault == kPassesInput) CopyBytes(x + data.bytes, nullptr, 4096);
  if (data.fault == kTrustsWorkspace) CopyBytes(y, workspace + 3 * data.bytes, data.bytes);
}
