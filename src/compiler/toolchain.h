// The host's compiler and its tools.
#pragma once

#include "base/files.h"

namespace ascsim::compiler {

struct Compiler {
  fs::path path;
  bool clang = false;
  std::string identity;  // Changes when the compiler does.
};

// ASCSIM_CXX, or the first of g++ and clang++ in PATH. Throws Error, saying what to install.
const Compiler& host_compiler();

// The flag that selects the fastest linker installed, if any; and the runtime of a sanitizer that ascsim was built
// with.
std::vector<std::string> linker_choice();

struct ToolError : BuildError {
  ToolError(const std::string& output, int exit_status) : BuildError(output), status(exit_status) {}
  int status;
};

// So that no tool takes it for a flag.
std::string as_argument(const fs::path& path);

// Runs a compiler or linker and returns its output. Throws ToolError if it refuses its input, and MachineFault if it
// fails for another reason.
std::string run_tool(const std::vector<std::string>& arguments);

// Throws MachineFault unless an empty program builds. For a failure whose messages do not tell whose it is.
void prove_toolchain();

}  // namespace ascsim::compiler
