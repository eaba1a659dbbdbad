#include "operator/embedded/staging.h"

#include <algorithm>

namespace ascsim::op {
namespace {

constexpr uint64_t kBlockBytes = 32, kPageBytes = 4096;

}  // namespace

Staging::~Staging() {
  // In reverse, so that the next call finds each tensor's memory in the host's caches.
  for (; !placed_.empty(); placed_.pop_back()) device_.release(placed_.back().begin);
}

bool Staging::can_stay(const uint8_t* begin, uint64_t bytes) const {
  // Kernels may read to the end of the last block, so that must not lie in a further page.
  const uintptr_t before = reinterpret_cast<uintptr_t>(begin) - 1;
  const bool safe_tail = (before + bytes) / kPageBytes == (before + isa::round_up(bytes, kBlockBytes)) / kPageBytes;
  return bytes > kRecycledBytes && safe_tail && std::ranges::none_of(placed_, [&](const Placed& other) {
           const bool same = other.begin == begin && other.bytes == bytes;
           return !same && begin < other.begin + other.bytes && other.begin < begin + bytes;
         });
}

void* Staging::allocate(uint64_t bytes) {
  std::shared_ptr<machine::Mapping> memory = borrow_memory(bytes);
  uint8_t* const begin = memory->data();
  placed_.push_back({begin, bytes, std::move(memory)});
  device_.adopt(begin, std::max<uint64_t>(bytes, 1), false);
  return begin;
}

void Staging::add_input(Tensor& tensor, bool written) {
  auto* const values = static_cast<uint8_t*>(tensor.data);
  const uint64_t bytes = tensor.bytes();
  if (!written && can_stay(values, bytes)) {
    placed_.push_back({values, bytes, nullptr});
    device_.adopt(values, bytes, true);
  } else {
    tensor.data = allocate(bytes);
    device_.copy(tensor.data, values, bytes);
  }
}

void Staging::add_output(Tensor& tensor) { tensor.data = allocate(tensor.bytes()); }

std::shared_ptr<void> Staging::home_for(const Tensor& tensor) const {
  const Placed& placed = *std::ranges::find(placed_, tensor.data, &Placed::begin);
  if (placed.bytes > kRecycledBytes) return {placed.memory, placed.begin};
  return std::make_shared_for_overwrite<std::max_align_t[]>(placed.bytes / sizeof(std::max_align_t) + 1);
}

}  // namespace ascsim::op
