// Device memory that the framework takes for one call.
#pragma once

#include <memory>
#include <vector>

#include "sim/machine/device.h"
#include "sim/machine/mapping.h"

namespace ascsim::op {

// Mapping memory anew would cost more than a small kernel does, so memory up to this size is used again.
inline constexpr uint64_t kRecycledBytes = 1 << 20;

// Guarded zeros, not yet known to the device. Throws Error if the host is out of memory.
std::shared_ptr<machine::Mapping> borrow_memory(uint64_t bytes);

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
  std::vector<std::shared_ptr<machine::Mapping>> allocations_;
};

}  // namespace ascsim::op
