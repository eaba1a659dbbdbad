#include <chrono>

#include "system/state.h"

int64_t ascsim::compat::host_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
