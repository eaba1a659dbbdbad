#include "tools/python/staging.h"

#include <algorithm>

#include "project/call/outputs.h"

namespace ascsim::python {

Staging::~Staging() {
  // In reverse, so that the next call finds each tensor's memory in the host's caches.
  for (; !placed_.empty(); placed_.pop_back()) device_.release(placed_.back().begin);
}

void* Staging::allocate(uint64_t bytes) {
  std::shared_ptr<machine::Mapping> memory = op::borrow_memory(bytes);
  uint8_t* const begin = memory->data();
  placed_.push_back({begin, bytes, std::move(memory)});
  device_.adopt(begin, std::max<uint64_t>(bytes, 1), false);
  return begin;
}

void Staging::add_input(op::Tensor& tensor, bool written) {
  const void* const values = tensor.data;
  const uint64_t bytes = tensor.bytes();
  const bool shares = !written && bytes > op::kRecycledBytes;
  const auto twin = std::ranges::find_if(
      placed_, [&](const Placed& other) { return other.copy_of == values && other.bytes == bytes; });
  if (shares && twin != placed_.end()) {
    tensor.data = twin->begin;
    return;
  }
  tensor.data = allocate(bytes);
  device_.copy(tensor.data, values, bytes);
  if (shares) placed_.back().copy_of = values;
}

void Staging::add_output(op::Tensor& tensor) { tensor.data = allocate(tensor.bytes()); }

std::shared_ptr<void> Staging::hand_over(op::Tensor& output, op::Tensor room) {
  const Placed& placed = *std::ranges::find(placed_, room.data, &Placed::begin);
  std::shared_ptr<void> home;
  if (placed.bytes > op::kRecycledBytes) {
    op::copy_back(output, room);
    placed.memory->move_to_host();
    home = {placed.memory, placed.memory->data()};
  } else {
    home = std::make_shared_for_overwrite<std::max_align_t[]>(placed.bytes / sizeof(std::max_align_t) + 1);
    room.data = home.get();
    op::copy_back(output, room);
  }
  output.data = home.get();
  return home;
}

}  // namespace ascsim::python
