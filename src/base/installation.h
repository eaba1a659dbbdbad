// Where ascsim's own files are. A build tree has the same layout, and both can be moved.
#pragma once

#include "base/files.h"
#include "base/process/child.h"

namespace ascsim {

inline constexpr const char* kLibrary = "lib/libascsim.so";
inline constexpr const char* kProjectLibrary = "lib/libascsim_projects.so";  // With the compiler.
inline constexpr const char* kTranslator = "libexec/ascsim/translator";      // Compiles Ascend C, with clang.

// The folder that holds bin, include, lib and share.
const fs::path& installation();

// Tells this build of ascsim from any other, whatever their versions say: a digest of the programs, the headers and the
// scripts that evaluate references. Copies of a build have the same, wherever they lie.
const std::string& build_identity();

// The stand-in for the vendor's toolkit: ASCEND_HOME_PATH. It is mostly links, which a wheel cannot hold, so an
// installation that lacks them lays it out in the user's data folder on first use.
const fs::path& toolkit();

// For references: ASCSIM_PYTHON, or that of the environment that ascsim is installed in, or python3.
std::string python_program();

// The kind of the cache's entries that hold copies of users' sources.
inline constexpr const char* kUsersSources = "sources";

// Whether a path, as a compiler prints it, is one of our headers.
bool is_ours(const std::string& file);

// The variables that make CMake and existing scripts find ascsim, given the present environment. Idempotent.
process::Environment toolkit_environment();

}  // namespace ascsim
