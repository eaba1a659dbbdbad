// A value that a process shares with its later forks.
#pragma once

#include <sys/mman.h>

#include <memory>

namespace ascsim::process {

template <typename Value>
std::shared_ptr<Value> share() {
  void* const page = mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  return {new (page) Value(), [](Value* value) { munmap(value, sizeof(Value)); }};
}

}  // namespace ascsim::process
