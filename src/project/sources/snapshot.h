// A project's sources as they were at one time, so that whatever is built from them later is of that one version.
#pragma once

#include <map>

#include "project/sources/layout.h"

namespace ascsim::op {

struct Snapshot {
  // The sources, what they include, the headers that lie beside them, and the files that the layout was read from.
  // `flags` are further ones for the compiler. Throws Error if a file cannot be read.
  static Snapshot take(const Layout& layout, std::vector<std::string> flags = {});

  // Those that differ by now, or are gone.
  std::vector<std::string> changed_files() const;

  // Which files the findings and the compiler's messages name.
  enum class Naming : uint8_t { copies, originals };
  // A folder in the cache that stands for the root of the file system, with a copy of each file. Throws Error.
  std::filesystem::path copy(Naming naming) const;

  std::map<std::string, std::string> files;  // The text of each, by its absolute path.
  std::map<std::string, std::string> links;  // Other paths under which files are included, and the file of each.
};

// Where these lie in a Snapshot::copy().
std::filesystem::path moved_below(const std::filesystem::path& folder, const std::filesystem::path& path);
std::vector<std::string> moved_below(const std::filesystem::path& folder, std::vector<std::string> flags);
Layout moved_below(const std::filesystem::path& folder, Layout layout);

}  // namespace ascsim::op
