// Whether an output is right. No share of wrong elements is forgiven.
#pragma once

#include "tools/test/elements.h"

namespace ascsim::test {

// A value is right if |actual - expected| <= absolute + relative * |expected|. An unset part goes by the dtype:
// 1e-3 for float16, 8e-3 for bfloat16, 1e-4 for float32, 1e-9 for float64, and 0 for the rest. An unset `absolute` is
// that times the size of the expected values.
struct Tolerance {
  std::optional<double> relative, absolute;
};

// How large an output's values are.
class Magnitudes {
 public:
  // Takes a sample of those that are finite and not zero.
  void add(const op::Tensor& tensor);
  // Up to 1, that of the larger values. Beyond 1 it is the median, so that a few vast values hide no others.
  double size();

 private:
  std::vector<double> sample_;
};

// What is forgiven beyond the tolerance, because the case asks more than arithmetic in its types can give.
struct Leeway {
  // One for each scalar, or null. `exact` is the reference in double precision, within the output's range. `spread` is
  // how far rounding alone may move the result, and infinite where the reference overflows.
  const double *exact = nullptr, *spread = nullptr;
  double size = 0;               // Of the expected values, if that is known from more of them than this output has.
  bool far_from_one = false;     // So are the inputs: a given absolute tolerance grows with the results.
  bool saturates = false;        // The chip has no infinity or NaN for this output to be.
  bool rounding_at_one = false;  // Tiny results may be off by that, as those of 1 - exp(x) must be.
};

struct Mismatch {
  uint64_t wrong = 0, total = 0;  // Scalars.
  uint64_t first_byte = 0;        // Of the first wrong one, which the other fields describe.
  std::string index;              // "3,17"
  std::string actual, expected;
  double allowed = 0;
  std::string spread;  // Where the wrong ones lie, if there are several.
};

// The tensors have the same dtype and size. A NaN equals only a NaN, and an infinity only itself.
std::optional<Mismatch> compare(const op::Tensor& actual, const op::Tensor& expected, const Tolerance& tolerance,
                                const Leeway& leeway = {});

// Whether nearly all its elements are the same, or most are NaN, so that a comparison with it proves little.
bool is_dull(const op::Tensor& expected);

}  // namespace ascsim::test
