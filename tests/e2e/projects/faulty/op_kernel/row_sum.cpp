#include "kernel_operator.h"
#include "row_sum_tiling.h"

extern "C" __global__ __aicore__ void row_sum(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(RowSumTiling);
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<int32_t> matrix, sums;
  matrix.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(x));
  sums.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(y));
  const uint32_t core = AscendC::GetBlockIdx();
  const uint32_t columns = core == 1 ? data.columns_of_core_1 : data.columns;
  for (uint32_t row = core * kRowsPerCore; row < data.rows && row < (core + 1) * kRowsPerCore; ++row) {
    int32_t sum = 0;
    for (uint32_t column = 0; column < columns; ++column) sum += matrix.GetValue(row * data.columns + column);
    if (row != data.skipped_row) sums.SetValue(row, sum);
  }
}
