// x @ weight.T + bias.
#include "product.h"

extern "C" __global__ __aicore__ void linear_custom(GM_ADDR x, GM_ADDR weight, GM_ADDR bias, GM_ADDR y,
                                                    GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ProductTiling);
  GET_TILING_DATA(data, tiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  Matmul<Halves<>, Halves<true>, Halves<>, Halves<>> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
  const Part part = PartOfCore(data.cube);
  product.SetTail(part.rows, part.columns);
  product.SetTensorA(Global<half>(x, part.row * data.cube.Ka));
  product.SetTensorB(Global<half>(weight, part.column * data.cube.Kb), true);
#ifdef FAULT  // Every core takes the start of the bias. It shows once cores share the columns: M, K, N = 32, 64, 512.
  product.SetBias(Global<half>(bias, 0));
#else
  product.SetBias(Global<half>(bias, part.column));
#endif
  product.IterateAll(Global<half>(y, part.row * data.cube.N + part.column));
  product.End();
}
