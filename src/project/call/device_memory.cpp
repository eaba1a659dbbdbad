#include "project/call/device_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/per_thread.h"
#include "sim/runtime/session.h"

namespace ascsim::op {
namespace {

constexpr size_t kMostSpares = 16;

// Each holds zeros, unless a kernel wrote past its tensor.
std::vector<std::unique_ptr<machine::Mapping>>& spare_memory() {
  static const PerThread<std::vector<std::unique_ptr<machine::Mapping>>> spares;
  return spares.get();
}

}  // namespace

std::shared_ptr<machine::Mapping> borrow_memory(uint64_t bytes) {
  std::unique_ptr<machine::Mapping> memory;
  if (auto& spares = spare_memory(); bytes <= kRecycledBytes && !spares.empty()) {
    memory = std::move(spares.back());
    spares.pop_back();
  } else {
    memory = std::make_unique<machine::Mapping>(machine::Mapping::global(std::max(bytes, kRecycledBytes)));
    if (!*memory) throw Error(fmt::format("out of memory for {} bytes on the device", bytes));
  }
  if (bytes > kRecycledBytes) return memory;
  return {memory.release(), [bytes](machine::Mapping* returned) {
            std::unique_ptr<machine::Mapping> spare(returned);
            if (spare_memory().size() == kMostSpares) return;
            std::memset(spare->data(), 0, isa::round_up(bytes, isa::kBlockBytes));
            spare_memory().push_back(std::move(spare));
          }};
}

CallMemory::CallMemory() : device_(runtime::Session::current().device()) {}

CallMemory::~CallMemory() {
  for (; !allocations_.empty(); allocations_.pop_back()) device_.release(allocations_.back()->data());
}

uint8_t* CallMemory::allocate(uint64_t bytes, bool initialised) {
  uint8_t* const begin = allocations_.emplace_back(borrow_memory(bytes))->data();
  device_.adopt(begin, bytes, initialised);
  return begin;
}

uint8_t* CallMemory::copy_of(const void* data, uint64_t bytes, uint64_t capacity) {
  uint8_t* const begin = allocate(std::max({bytes, capacity, uint64_t{1}}), true);
  device_.copy(begin, data, bytes);
  return begin;
}

}  // namespace ascsim::op
