// Tensors in host memory, and their elements as numbers.
#pragma once

#include "base/text.h"
#include "project/json_values.h"
#include "project/operator.h"

namespace ascsim::test {

using op::name_of, op::to_text;

// A call that owns the memory of its tensors. Copies share that memory.
struct HostCall : op::Call {
  HostCall() = default;
  explicit HostCall(const op::Call& call) : op::Call(call) {}

  // Sets `tensor.data` to zeroed memory. What a forked child writes into `shared` memory, its parent sees.
  void allocate(op::Tensor& tensor, bool shared = false);

 private:
  std::vector<std::shared_ptr<void>> memory_;
};

// The plain numbers that a tensor is made of: two for a complex element, and bytes for a type that NumPy lacks.
class Scalars {
 public:
  explicit Scalars(const op::Tensor& tensor);

  ge::DataType dtype() const { return dtype_; }
  uint64_t size() const { return size_; }
  uint64_t count() const { return count_; }
  bool is_float() const;
  bool is_signed() const;
  uint8_t* at(uint64_t index) const { return data_ + index * size_; }

  void read(uint64_t first, std::span<double> values) const;
  // Floats round to nearest, and integers round down and saturate.
  void write(uint64_t first, std::span<const double> values) const;
  // The shortest text that tells it from its neighbours.
  std::string text(uint64_t index) const;

 private:
  ge::DataType dtype_;
  uint64_t size_, count_;
  uint8_t* data_;
};

// Of all the inputs, or all the outputs.
int64_t elements_of(const std::vector<std::vector<op::Tensor>>& side);

// "8,2048"
std::string to_text(const op::Shape& shape);

}  // namespace ascsim::test
