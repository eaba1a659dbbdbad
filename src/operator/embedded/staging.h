// Puts a caller's tensors on the device for one call.
#pragma once

#include <memory>

#include "operator/kernel/device_memory.h"
#include "operator/operator.h"

namespace ascsim::op {

// A tensor up to kRecycledBytes is copied into guarded memory, where an overrun harms nobody. A larger input is read
// where it lies, and a larger output is handed over in the guarded memory that the kernel wrote.
//
// One at a time in a process. Its functions set Tensor::data, and throw Error if the host is out of memory.
class Staging {
 public:
  explicit Staging(machine::Device& device) : device_(device) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // `tensor.data` holds its values. If the kernel is to write it, it is copied at any size.
  void add_input(Tensor& tensor, bool written);
  // Zeros, which count as undefined.
  void add_output(Tensor& tensor);
  // Memory for the caller to keep a tensor of this call in: the tensor's own if that is large, and otherwise new.
  std::shared_ptr<void> home_for(const Tensor& tensor) const;

 private:
  struct Placed {
    uint8_t* begin;
    uint64_t bytes;
    std::shared_ptr<machine::Mapping> memory;  // Null if it is the caller's.
  };

  bool can_stay(const uint8_t* begin, uint64_t bytes) const;
  void* allocate(uint64_t bytes);

  machine::Device& device_;
  std::vector<Placed> placed_;
};

}  // namespace ascsim::op
