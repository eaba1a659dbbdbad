// The text that goes before a host source, precompiled.
#pragma once

#include "compiler/toolchain.h"

namespace ascsim::compiler {

struct Prelude {
  std::vector<std::string> preprocess_flags, compile_flags;
  std::string identity;  // Changes when any of its headers does.
};

// Builds it, or takes it from the cache. `flags` are all that the sources will be compiled with, but for the
// preprocessor's.
Prelude precompile(const Compiler& compiler, const std::vector<std::string>& flags, const std::string& text);

// The flags that include `text` as it is.
std::vector<std::string> include_text(const std::string& text);

// The prerequisites of the first rule of a Makefile that a compiler wrote.
std::vector<std::string> parse_dependencies(std::string_view rule);

}  // namespace ascsim::compiler
