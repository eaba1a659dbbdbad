// Ascend C, which the translator builds.
#pragma once

#include <optional>
#include "compiler/build.h"

namespace ascsim::compiler {

Object compile_ascend_c(const fs::path& source, const CompileOptions& options);
// Host C++ that includes all of PyTorch, which the translator compiles several times faster than g++ can. Nothing for
// any other source, or one that it does not take.
std::optional<Object> compile_torch_glue(const fs::path& source, CompileOptions options);
std::string preprocess_ascend_c(const fs::path& source, const CompileOptions& options);
void precompile_for_ascend_c(const CompileOptions& options);

}  // namespace ascsim::compiler
