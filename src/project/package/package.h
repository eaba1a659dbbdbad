// Operator packages: the aclnn library of a project, in the toolkit's folder layout. These functions throw Error.
//
// The library carries the project's sources. Its first call builds them, through the cache, for the program's chip.
#pragma once

#include "project/operator.h"
#include "project/sources/layout.h"

namespace ascsim::op {

// Writes aclnn_NAME.h and aclnn_NAME.cpp for every operator into `folder`, and returns the sources. It builds only
// the host code.
std::vector<fs::path> write_aclnn_functions(const Layout& layout, const BuildOptions& options, const fs::path& folder);

// Checks that every kernel compiles, and writes the source that holds the archive. See pack() for `install_options`.
void write_archive_source(const Layout& layout, const BuildOptions& options, const fs::path& file,
                          const std::vector<std::string>& install_options = {});

// Writes the package into `vendors`/VENDOR, over an earlier one. `headers` is the folder of its aclnn headers.
// Returns the package's folder.
fs::path write_package(const std::string& vendor, const fs::path& library, const fs::path& headers,
                       const fs::path& vendors);

// A script that installs what write_package put into `vendors`.
void write_installer(const std::string& vendor, const fs::path& vendors, const fs::path& file);

// All of it, without CMake. Unless `generated_only`, the functions in op_api/ replace generated ones of their names.
fs::path install(Layout layout, const BuildOptions& options, const fs::path& vendors, bool generated_only = false);

}  // namespace ascsim::op
