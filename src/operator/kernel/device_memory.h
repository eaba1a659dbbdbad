// Device memory that the framework takes for one call.
#pragma once

#include <vector>

#include "graph/types.h"
#include "machine/device.h"

namespace ascsim::op {

class CallMemory {
 public:
  CallMemory();
  ~CallMemory();
  CallMemory(const CallMemory&) = delete;
  CallMemory& operator=(const CallMemory&) = delete;

  machine::Device& device() { return device_; }

  // These throw Error if the host is out of memory.
  uint8_t* allocate(uint64_t bytes, bool initialised);
  // Followed by zeros, up to `capacity`.
  uint8_t* copy_of(const void* data, uint64_t bytes, uint64_t capacity = 0);

 private:
  machine::Device& device_;
  std::vector<void*> allocations_;
};

// One element. These throw Error for a type that is no plain number.
long double load_number(ge::DataType dtype, const void* element);
void store_number(ge::DataType dtype, long double value, void* element);

}  // namespace ascsim::op
