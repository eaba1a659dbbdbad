// Tells a MachineFault from a failure of the code that was being built or run.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace ascsim {

// The line in which a tool, the C library or ascsim reports such a failure. Empty if there is none.
std::string machine_fault_in(std::string_view messages);

// Whether a process gets this signal from outside, and not for anything that it did.
bool is_from_outside(int signal);

}  // namespace ascsim
