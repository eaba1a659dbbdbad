// The host's compiler and its tools.
#pragma once

#include <optional>

#include "base/files.h"

namespace ascsim::compiler {

struct Compiler {
  fs::path path;
  bool clang = false;
  std::string identity;  // Changes when the compiler does.
};

// ASCSIM_CXX, or the first of g++ and clang++ in PATH. Throws Error, saying what to install.
const Compiler& host_compiler();

// The device compiler is a clang, so clang gets a try at what g++ refuses. None if the user chose a compiler.
std::optional<Compiler> second_compiler();

// The flag that selects the fastest linker installed, if any; and the runtime of a sanitizer that ascsim was built
// with.
std::vector<std::string> linker_choice();

// Runs a compiler or linker and returns its output. Throws BuildError if it refuses its input, and MachineFault if it
// fails for another reason.
std::string run_tool(const std::vector<std::string>& arguments);

// Throws MachineFault unless an empty program builds. For a failure whose messages do not tell whose it is.
void prove_toolchain();

}  // namespace ascsim::compiler
