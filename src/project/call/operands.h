// A call's tensors, as the machine and the checker know them.
#pragma once

#include "project/definition.h"
#include "project/operator.h"
#include "sim/isa/operands.h"

namespace ascsim::op {

inline std::span<uint8_t> bytes_of(const Tensor& tensor) {
  return {static_cast<uint8_t*>(tensor.data), tensor.bytes()};
}

// For isa::find_poison().
uint32_t poison_unit(ge::DataType dtype);

// The result refers to `call`. `read_shapes` sets the shapes in it that the kernel has chosen.
isa::Operands operands_of(const host::Definition& definition, const Call& call,
                          const std::function<void()>& read_shapes);

// Fills the workspace, and the outputs that are not preset, with poison. Each must lie in new memory of its own.
// Throws Error if the host is out of memory.
void poison(isa::Operands& operands, const Call& call, std::span<uint8_t> workspace);

// "y[3,17]", for the element at an offset into the tensor's bytes.
std::string element_name(const std::string& name, const Tensor& tensor, uint64_t offset);

}  // namespace ascsim::op
