// a @ b, or a @ b.T.
#include "product.h"

extern "C" __global__ __aicore__ void gemm_custom(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ProductTiling);
  GET_TILING_DATA(data, tiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  Matmul<Halves<>, Halves<true>, Halves<>> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
  const Part part = PartOfCore(data.cube);
  product.SetTail(part.rows, part.columns);
  product.SetTensorA(Global<half>(a, part.row * data.cube.Ka));
#ifdef FAULT  // The offset is that of a b that is not transposed. It shows with transpose_b at 256 x 256.
  const int64_t b_start = part.column;
#else
  const int64_t b_start = data.transpose_b ? part.column * data.cube.Kb : part.column;
#endif
  product.SetTensorB(Global<half>(b, b_start), data.transpose_b);
  product.IterateAll(Global<half>(c, part.row * data.cube.N + part.column));
  product.End();
}
