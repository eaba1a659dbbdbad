#include "count_list_tiling.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

// y[0] += STEP * tensors + weights[0] * their ranks + weights[1] * their first elements. y has 2 elements, and
// reports 1.
template <typename T, int STEP>
__global__ __aicore__ void count_list(GM_ADDR xs, GM_ADDR weights, GM_ADDR y, GM_ADDR shape, GM_ADDR workspace,
                                      GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(CountListTiling);
  GET_TILING_DATA(data, tiling);
  // The arguments lie in one block, with the tiling data after them.
  GM_ADDR* arguments = (GM_ADDR*)get_para_base();
  if (arguments[2] != y || ((CountListTiling*)(arguments + 6))->weights[1] != data.weights[1]) Trap();
  ListTensorDesc list((__gm__ void*)xs);
  GlobalTensor<T> yGm;
  yGm.SetGlobalBuffer((__gm__ T*)y);
  int64_t total = yGm.GetValue(0);
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    uint64_t dims[8];
    TensorDesc<T> desc;
    desc.SetShapeAddr(dims);
    list.GetDesc(desc, i);
    total += STEP + data.weights[0] * desc.GetDim() + data.weights[1] * desc.GetDataObj().GetValue(0);
  }
  yGm.SetValue(0, data.options.negate ? -total : total);
  GlobalTensor<uint64_t> shapeGm;
  shapeGm.SetGlobalBuffer((__gm__ uint64_t*)shape);
  shapeGm.SetValue(0, 1);
  shapeGm.SetValue(1, 1);
}
