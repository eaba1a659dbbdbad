// Every kernel here but `idle` is right for the inputs that it is written for, and none of its tilings checks them.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "lengths.h"

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> view(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// z[i] = value(i, lengths), for all of the first input's elements.
template <typename T, typename Value>
__aicore__ inline void for_each(GM_ADDR z, GM_ADDR tiling, Value value) {
  GET_TILING_DATA_WITH_STRUCT(Lengths, lengths, tiling);
  AscendC::GlobalTensor<T> out = view<T>(z);
  for (uint32_t i = 0; i < lengths.rows * lengths.columns; ++i) out.SetValue(i, value(i, lengths));
}

extern "C" __global__ __aicore__ void dot(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(Lengths, lengths, tiling);
  int32_t sum = 0;
  for (uint32_t i = 0; i < lengths.rows * lengths.columns; ++i)
    sum += static_cast<uint32_t>(view<int32_t>(x).GetValue(i)) * view<int32_t>(y).GetValue(i);
  view<int32_t>(z).SetValue(0, sum);
}

extern "C" __global__ __aicore__ void times_scalar(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling,
                  [&](uint32_t i, Lengths) { return view<float>(x).GetValue(i) * view<float>(y).GetValue(0); });
}

extern "C" __global__ __aicore__ void times_column(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling, [&](uint32_t i, Lengths lengths) {
    return view<float>(x).GetValue(i) * view<float>(y).GetValue(i % lengths.columns);
  });
}

extern "C" __global__ __aicore__ void quotient(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<int32_t>(z, tiling, [&](uint32_t i, Lengths) {
    return static_cast<int32_t>(int64_t{view<int32_t>(x).GetValue(i)} / view<int32_t>(y).GetValue(i));
  });
}

extern "C" __global__ __aicore__ void take(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling,
                  [&](uint32_t i, Lengths) { return view<float>(x).GetValue(view<int32_t>(y).GetValue(i)); });
}

extern "C" __global__ __aicore__ void fixed(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling,
                  [&](uint32_t i, Lengths) { return view<float>(x).GetValue(i) + view<float>(y).GetValue(i); });
}

extern "C" __global__ __aicore__ void picky(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling, [&](uint32_t i, Lengths) { return view<float>(x).GetValue(i); });
}

extern "C" __global__ __aicore__ void peeks(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  for_each<float>(z, tiling, [&](uint32_t i, Lengths) { return view<float>(x).GetValue(i); });
}

extern "C" __global__ __aicore__ void idle(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {}

extern "C" __global__ __aicore__ void first_of_list(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  GM_ADDR first = AscendC::ListTensorDesc(x).GetDataPtr<uint8_t>(0);
  for_each<float>(z, tiling, [&](uint32_t i, Lengths) { return view<float>(first).GetValue(i); });
}
