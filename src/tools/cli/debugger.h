// `ascsim test --gdb`.
#pragma once

#include "tools/cli/operator_options.h"

namespace ascsim::cli {

// Starts gdb on this same command, which there runs one case and stops at the kernel's entry. Returns the exit status.
int debug_case(const std::string& folder, const OperatorOptions& cases, SharedOptions options);

}  // namespace ascsim::cli
