// Failures of this machine, which say nothing about the code that was being built or run.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace ascsim::driver {

// A folder is full or cannot be written, no process can be started, or a tool is missing or was killed.
class MachineFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The line in which a tool, the C library or ascsim reports such a failure. Empty if there is none.
std::string machine_fault_in(std::string_view messages);

// Whether a process gets this signal from outside, and not for anything that it did.
bool is_from_outside(int signal);

}  // namespace ascsim::driver
