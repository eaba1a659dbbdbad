// A project's layout and sources as one block of bytes, which its package carries.
#pragma once

#include "project/sources/layout.h"

namespace ascsim::op {

// `options` are those of `ascsim install` that would build it again, apart from where it goes.
std::string pack(const Layout& layout, const std::vector<std::string>& options = {});

struct Unpacked {
  // While the project's files are as they were packed, it names them, so that findings do too. Otherwise it names a
  // copy of the packed ones, in the cache.
  Layout layout;
  fs::path root;                     // Of the project itself.
  std::vector<std::string> changed;  // Its files that differ from the packed ones, or are gone.
  std::vector<std::string> options;
};

// Throws Error for an archive of another format.
Unpacked unpack(std::string_view archive);

// The same for an archive in a loaded library. It warns, once for each, if the project has been edited since.
Layout open_package(std::string_view archive);

}  // namespace ascsim::op
