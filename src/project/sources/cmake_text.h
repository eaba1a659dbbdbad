// The commands of a CMake file, read without running it.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace ascsim::op {

// "a;b" gives a and b.
std::vector<std::string> cmake_list(std::string_view text);

struct CMakeCommand {
  std::string name;  // In lower case.
  // Of the variables, only those that hold a path in the sources are replaced.
  std::vector<std::string> arguments;
  bool conditional = false;  // Inside an if().

  // The arguments from `keyword` up to the next keyword.
  std::vector<std::string> values(std::string_view keyword) const;
};

class CMakeText {
 public:
  // A file that does not exist has no commands. `root` is CMAKE_SOURCE_DIR.
  CMakeText(const fs::path& path, const fs::path& root);

  const std::vector<CMakeCommand>& commands() const { return commands_; }
  bool calls(std::string_view name) const;

 private:
  std::vector<CMakeCommand> commands_;
};

}  // namespace ascsim::op
