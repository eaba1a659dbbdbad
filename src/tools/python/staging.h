// Puts a caller's tensors on the device for one call.
#pragma once

#include <memory>

#include "project/call/device_memory.h"
#include "project/operator.h"

namespace ascsim::python {

// The kernel sees only guarded memory of ours, so whatever it does there, the caller's arrays keep their values. An
// input is copied once. An output of more than kRecycledBytes is handed over in the memory that the kernel wrote.
//
// One at a time in a process. Its functions set Tensor::data, and throw Error if the host is out of memory.
class Staging {
 public:
  explicit Staging(machine::Device& device) : device_(device) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // `tensor.data` holds its values. A large array that is given twice is copied once, unless the kernel is to write it.
  void add_input(op::Tensor& tensor, bool written);
  // Its bytes count as undefined.
  void add_output(op::Tensor& tensor);
  // After the kernel: moves an output to memory that the caller may keep, and returns that. `room` is the tensor as it
  // was added.
  std::shared_ptr<void> hand_over(op::Tensor& output, op::Tensor room);

 private:
  struct Placed {
    uint8_t* begin;
    uint64_t bytes;
    std::shared_ptr<machine::Mapping> memory;
    const void* copy_of = nullptr;  // If other inputs may share it.
  };

  void* allocate(uint64_t bytes);

  machine::Device& device_;
  std::vector<Placed> placed_;
};

}  // namespace ascsim::python
