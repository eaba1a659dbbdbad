// Ascend C, which the translator builds.
#pragma once

#include "compiler/build.h"

namespace ascsim::compiler {

Object compile_ascend_c(const fs::path& source, const CompileOptions& options);
std::string preprocess_ascend_c(const fs::path& source, const CompileOptions& options);
void precompile_for_ascend_c(const CompileOptions& options);

}  // namespace ascsim::compiler
