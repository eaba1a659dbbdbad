// The exceptions that ascsim throws. what() names the cause, for the user. A command that one ends exits with 2.
#pragma once

#include <stdexcept>
#include <string>

namespace ascsim {

// What was given is at fault: an option, a file, a project or a call.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The user's code does not build. what() is a tool's own output, in whole lines, or else one sentence.
struct BuildError : Error {
  using Error::Error;
};

// This machine is at fault: a folder is full, no process can be started, or a tool is missing or was killed.
// It is no Error, so that nothing takes it for a verdict on the user's code.
struct MachineFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The line in which a tool, the C library or ascsim reports a MachineFault. Empty if there is none.
std::string machine_fault_in(std::string_view messages);

// Whether a process gets this signal from outside, and not for anything that it did.
bool is_from_outside(int signal);

}  // namespace ascsim
