// Whole matrix products by OpenBLAS and oneDNN. Usage: gemm openblas|onednn|onednn-int8 M K N
#include <cblas.h>
#include <dnnl.h>

#include <string>

#include "timing.h"

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string name = argv[1];
  const int m = std::stoi(argv[2]), k = std::stoi(argv[3]), n = std::stoi(argv[4]);
  if (name == "onednn-int8") {
    const int8_t *a = filled_array<int8_t>(m * k, 1), *b = filled_array<int8_t>(k * n, 2);
    auto* const c = filled_array<int32_t>(m * n, 0);
    const int32_t offset = 0;
    print_best_time([&] { dnnl_gemm_s8s8s32('N', 'N', 'F', m, n, k, 1, a, k, 0, b, n, 0, 0, c, n, &offset); });
    return 0;
  }
  const float *a = filled_array<float>(m * k, 1), *b = filled_array<float>(k * n, 2);
  auto* const c = filled_array<float>(m * n, 0);
  if (name == "onednn") {
    print_best_time([&] { dnnl_sgemm('N', 'N', m, n, k, 1, a, k, b, n, 0, c, n); });
  } else {
    print_best_time([&] { cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n); });
  }
}
