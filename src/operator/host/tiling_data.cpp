#include <fmt/core.h>

#include "register/tilingdata_base.h"

namespace ascsim::host {

void save_tiling(const char* name, const void* data, size_t bytes, void* buffer, size_t capacity) {
  if (buffer == nullptr || capacity < bytes) {
    fmt::print(stderr, "error: {} has {} bytes, and SaveToBuffer was given room for {}\n", name, bytes, capacity);
    return;
  }
  std::memcpy(buffer, data, bytes);
}

}  // namespace ascsim::host
