// Builds and loads a project's host code.
#pragma once

#include "compiler/build.h"
#include "project/operator.h"
#include "project/sources/layout.h"
#include "vendor/op_host/registry.h"

namespace ascsim::op {

struct HostCode {
  const soc::Soc* soc;  // The one that the options name, or the project's choice.
  fs::path library;
  const host::Registry* registry;
};

// Throws Error, also if no operator registers the chip.
HostCode load_host_code(const Layout& layout, const BuildOptions& options);

// Puts into the cache the headers that all projects for that chip share. It compiles nothing of the project's own.
void precompile_headers(const Layout& layout, const BuildOptions& options);

// The text as a file in the cache, under the same path every time.
fs::path generated_source(const std::string& name, const std::string& text);

// How its host sources are compiled.
compiler::CompileOptions host_options(const Layout& layout, const BuildOptions& options);

}  // namespace ascsim::op
