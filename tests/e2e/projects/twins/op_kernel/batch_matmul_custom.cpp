// a @ b for each matrix of a batch. The cores take whole matrices in turn.
#include "product.h"

extern "C" __global__ __aicore__ void batch_matmul_custom(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                                          GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ProductTiling);
  GET_TILING_DATA(data, tiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  Matmul<Halves<>, Halves<>, Halves<>> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
  const int64_t m = data.cube.M, k = data.cube.Ka, n = data.cube.N;
  for (int64_t batch = GetBlockIdx(); batch < data.batches; batch += GetBlockNum()) {
    product.SetTensorA(Global<half>(a, batch * m * k));
#ifdef FAULT  // A core keeps its first b. It shows with 25 matrices on 24 cores.
    product.SetTensorB(Global<half>(b, GetBlockIdx() * k * n));
#else
    product.SetTensorB(Global<half>(b, batch * k * n));
#endif
    product.IterateAll(Global<half>(c, batch * m * n));
  }
  product.End();
}
