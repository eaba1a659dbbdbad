// What an operator's call says of the memory that its kernel is given.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ascsim::isa {

struct Operands {
  // The kernel must not write it (guide/算子实践参考/功能调试/精度正常.md).
  struct Input {
    std::string name;
    std::span<uint8_t> bytes;
  };
  // The kernel must leave defined values in it.
  struct Output {
    std::string name;
    // Ask once the kernel has ended, for it may choose the shape.
    std::function<std::span<uint8_t>()> bytes;
    bool preset;           // It starts with values that may stay: it is an input too, or has an InitValue.
    uint32_t poison_unit;  // See find_poison().
    // "y[3,17]", for the element at an offset into those bytes.
    std::function<std::string(uint64_t)> element_at;
  };

  std::vector<Input> inputs;  // Without those that are outputs too.
  std::vector<Output> outputs;
  std::vector<std::span<uint8_t>> poisoned;  // New memory that holds poison. At most one stretch of each allocation.
};

}  // namespace ascsim::isa
