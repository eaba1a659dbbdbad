#include "ascsim/isa/window.h"

#include <algorithm>
#include <cstdlib>

namespace ascsim::isa {

bool Window::mark(const uint8_t* at, uint64_t bytes, int at_line) noexcept {
  if (marks == nullptr || std::abs(at_line - line) >= kOwnLine) return false;
  const auto own = static_cast<uint8_t>(kOwnLine - (at_line - line));
  const auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(at));
  first_mark = std::min(first_mark, offset);
  marks_end = std::max(marks_end, static_cast<uint32_t>(offset + bytes));
  const auto raise = [own, first = marks + offset](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) first[i] = std::max(first[i], own);
  };
  // The usual sizes need no loop.
  bytes == 4 ? raise(4) : bytes == 2 ? raise(2) : raise(bytes);
  return true;
}

}  // namespace ascsim::isa
