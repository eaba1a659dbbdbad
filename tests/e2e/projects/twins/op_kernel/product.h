// What the kernels that use the Matmul class share. They take and give half, and run on cube cores alone.
#pragma once

#define ASCENDC_CUBE_ONLY
#include "core.h"
#include "lib/matmul_intf.h"

template <bool kMayTranspose = false>
using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half, kMayTranspose>;

// One core's part of the result.
struct Part {
  int64_t row, column, rows, columns;
};

__aicore__ inline Part PartOfCore(const TCubeTiling& cube) {
  const int64_t down = (cube.M + cube.singleCoreM - 1) / cube.singleCoreM;
  const int64_t row = GetBlockIdx() % down * cube.singleCoreM, column = GetBlockIdx() / down * cube.singleCoreN;
  return {row, column, cube.M - row < cube.singleCoreM ? cube.M - row : cube.singleCoreM,
          cube.N - column < cube.singleCoreN ? cube.N - column : cube.singleCoreN};
}
