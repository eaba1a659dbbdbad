// Whether an output is right. No share of wrong elements is forgiven.
#pragma once

#include "operator/test/elements.h"

namespace ascsim::op {

// A value is right if |actual - expected| <= absolute + relative * |expected|. An unset part goes by the dtype:
// 1e-3 for float16, 8e-3 for bfloat16, 1e-4 for float32, 1e-9 for float64, and 0 for the rest.
struct Tolerance {
  std::optional<double> relative, absolute;
};

struct Mismatch {
  uint64_t wrong = 0, total = 0;  // Scalars.
  uint64_t first_byte = 0;        // Of the first wrong one, which the other fields describe.
  std::string index;              // "3,17"
  std::string actual, expected;
  double allowed = 0;
};

// The tensors have the same dtype and size. A NaN equals only a NaN, and an infinity only itself.
std::optional<Mismatch> compare(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance);

}  // namespace ascsim::op
