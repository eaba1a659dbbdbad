// A project's layout and sources as one block of bytes, which its package carries.
#pragma once

#include "operator/project/layout.h"

namespace ascsim::op {

// The symbol in a package's library that points to its package::Archive.
inline constexpr const char* kArchivePointerName = "ascsim_package_archive";

std::string pack(const Layout& layout);

// While the project's files are as they were packed, the layout names them, so that findings do too. Otherwise it names
// a copy of the packed ones, in the cache. Throws Error for an archive of another format.
Layout unpack(std::string_view archive);

}  // namespace ascsim::op
