// What kernels print. It is held until flush(), so that its order does not depend on the schedule. Thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ascsim::findings {

// Text of a lower `order` comes first. Past 32 MiB it is written out early, so that memory stays bounded.
void add_kernel_output(uint64_t order, std::string_view text);

std::string take_kernel_output();
// To standard output.
void print_kernel_output();

}  // namespace ascsim::findings
