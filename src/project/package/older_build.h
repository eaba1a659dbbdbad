// The older generated project, whose private cmake/ folder calls the toolkit's programs.
#pragma once

#include "base/files.h"

namespace ascsim::op {

// Writes into `folder` what that build expects of op_build, after checking that the kernels compile. The build then
// makes the package's library of every aclnn_*.cpp there. `library` is its host code, whose debug information tells
// where the project lies. Throws Error.
void write_for_older_build(const fs::path& library, const fs::path& folder);

// Writes the files that the same build expects of opc, for the variants that `parameters` lists. They are empty, since
// the package's library carries the kernels.
void write_kernel_placeholders(const fs::path& parameters, const fs::path& folder);

}  // namespace ascsim::op
