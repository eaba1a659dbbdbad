// Checks a command's outputs before it runs, so that none of its paths to an error report can damage a file.
#pragma once

#include "tools/cli/command.h"

namespace ascsim::cli {

// Of the options that have `writes`, and of the ASCSIM_ variables that name a file. The syntax has been filled in.
// Throws Error if one cannot be written, or guard_outputs() refuses it.
void check_outputs(const Syntax& syntax);

}  // namespace ascsim::cli
