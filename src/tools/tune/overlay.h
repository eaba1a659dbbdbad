// Changed sources, kept away from the user's own: as a tree to build from, and as a patch.
#pragma once

#include "tools/tune/sources.h"

namespace ascsim::tune {

// A private mirror of the file system. The given files are copies, and whatever lies beside them or beside their
// folders is a link, so that relative includes work.
class Overlay {
 public:
  // Replaces the contents of `root`. With the same root again, unchanged files hit the build cache.
  Overlay(fs::path root, const Files& files);

  fs::path path_of(const fs::path& original) const;
  // With their folders turned to the mirror.
  std::vector<std::string> flags_of(std::vector<std::string> flags) const;

 private:
  fs::path root_;
};

// The nearest folder at or above the current one that holds every changed file.
fs::path patch_folder(const Files& before, const Files& after);
// A unified diff for `patch -p1` in that folder. The files have the same number of lines before and after.
std::string unified_diff(const Files& before, const Files& after);

}  // namespace ascsim::tune
