// The values of a case's inputs.
#pragma once

#include "operator/test/elements.h"

namespace ascsim::op {

// As msopst names them. The last four are that function of uniform values.
enum class Distribution : uint8_t { uniform, normal, beta, laplace, triangular, relu, sigmoid, softmax, tanh };

struct ValueRange {
  double low, high;  // Both are included.

  bool operator==(const ValueRange&) const = default;
};

// Where one input's values come from: the file, or else the list, or else the distribution.
struct Fill {
  std::optional<ValueRange> range;  // By default -2 to 2 for floats, -50 to 50 for integers, 0 to 100 if unsigned.
  Distribution distribution = Distribution::uniform;
  std::vector<double> values;  // Repeated as often as needed.
  std::filesystem::path file;  // The tensor's bytes.

  bool operator==(const Fill&) const = default;
};

// An element's value depends only on the fill, the seed and its index, so a smaller case starts with the same ones.
void fill_tensor(const Tensor& tensor, const Fill& fill, uint64_t seed);

}  // namespace ascsim::op
