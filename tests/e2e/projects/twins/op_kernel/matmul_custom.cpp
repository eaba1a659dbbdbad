// a @ b.
#include "product.h"

extern "C" __global__ __aicore__ void matmul_custom(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ProductTiling);
  GET_TILING_DATA(data, tiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  Matmul<Halves<>, Halves<>, Halves<>> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
  const Part part = PartOfCore(data.cube);
  product.SetTail(part.rows, part.columns);
#ifdef FAULT  // A row of a has K elements, not N. It shows once cores share the rows: M, K, N = 512, 64, 32.
  product.SetTensorA(Global<half>(a, part.row * data.cube.N));
#else
  product.SetTensorA(Global<half>(a, part.row * data.cube.Ka));
#endif
  product.SetTensorB(Global<half>(b, part.column));
  product.IterateAll(Global<half>(c, part.row * data.cube.N + part.column));
  product.End();
}
