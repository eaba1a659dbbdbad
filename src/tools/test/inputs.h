// The values of a case's inputs.
#pragma once

#include "tools/test/value_kinds.h"

namespace ascsim::test {

// As msopst names them. The last four are that function of uniform values.
enum class Distribution : uint8_t { uniform, normal, beta, laplace, triangular, relu, sigmoid, softmax, tanh };

// Where one input's values come from: the file, or else the list, or else the distribution.
struct InputValues {
  std::optional<ValueRange> range;  // Ordinary values fill it, and those of other kinds stay within it.
  ValueKind kind = ValueKind::ordinary;
  bool no_negatives = false, no_zeros = false;  // For integers, such as exponents and divisors.
  Distribution distribution = Distribution::uniform;
  std::vector<double> values;  // Repeated as often as needed.
  fs::path file;               // The tensor's bytes.

  bool operator==(const InputValues&) const = default;
};

// Whether the fill can give the tensor values of that kind, other than its ordinary ones.
bool can_vary(const op::Tensor& tensor, const InputValues& fill, ValueKind kind);

// An ordinary element depends only on the fill, the seed and its index, so a smaller case starts with the same ones.
void fill_tensor(const op::Tensor& tensor, const InputValues& fill, uint64_t seed);

}  // namespace ascsim::test
