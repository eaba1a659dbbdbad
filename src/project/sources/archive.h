// Files as they were at one time. A package, a loaded operator and a job on another machine build from these, so that
// later edits have no effect on them.
#pragma once

#include <map>
#include <set>

#include "base/files.h"
#include "project/sources/layout.h"

namespace ascsim::op {

// Chooses the files. What is missing or unreadable is passed over: the build itself will say so.
class FileSet {
 public:
  // False unless it is a file that is new here.
  bool add_file(const fs::path& path);
  // With the headers that they include, also through -I and -include in `flags`.
  void add_sources(std::vector<fs::path> sources, std::vector<fs::path> include_folders,
                   const std::vector<std::string>& flags);
  // Its sources, their headers, and the files that the layout was read from.
  void add_project(const Layout& layout, const std::vector<std::string>& flags);
  // Notes the folders and links on the way. Returns the canonical path; empty if there is none.
  fs::path follow(const fs::path& path);

  // All are absolute.
  std::set<fs::path> files, folders;
  std::map<std::string, std::string> links;  // To the canonical path of each.
};

struct SourceArchive {
  // Throws Error if a file cannot be read.
  static SourceArchive of(const FileSet& chosen);
  static SourceArchive of(const Layout& layout, const std::vector<std::string>& flags = {});

  // Those that differ by now, or are gone.
  std::vector<std::string> changed_files() const;

  // Which files the findings and the compiler's messages name.
  enum class Naming : uint8_t { copies, originals };
  // A folder in the cache that stands for the root of the file system, with a copy of each file. Jobs may write there.
  fs::path unpack(Naming naming = Naming::copies) const;

  std::map<std::string, std::string> files;  // The bytes of each.
  std::map<std::string, std::string> links;
  std::set<std::string> folders;
};

// Replaces each folder or header that a compiler's flags name with what `change` makes of its absolute path.
std::vector<std::string> with_paths(std::vector<std::string> flags,
                                    const std::function<fs::path(const fs::path&)>& change);

// Where these lie in an unpacked archive.
fs::path moved_below(const fs::path& folder, const fs::path& path);
std::vector<std::string> moved_below(const fs::path& folder, std::vector<std::string> flags);
Layout moved_below(const fs::path& folder, Layout layout);

}  // namespace ascsim::op
