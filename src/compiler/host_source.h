// Plain C and C++, which the host's compiler builds.
#pragma once

#include <optional>

#include "compiler/build.h"

namespace ascsim::compiler {

// Nothing if the language is Language::by_content, and the source's headers turn out to use Ascend C.
std::optional<Object> compile_host_source(const fs::path& source, const CompileOptions& options, Language language);
std::string preprocess_host_source(const fs::path& source, const CompileOptions& options, Language language);
void precompile_for_host_sources(const CompileOptions& options);

// For a file whose name does not tell its language.
bool uses_ascend_c(std::string_view text);

}  // namespace ascsim::compiler
