// No output may replace an input.
//
// What a command reads cannot all be known: a macro may name a header, and a program or a reference opens what it
// likes. So the file itself is asked. An output may be a new file, an empty one, a device, or a file that starts as
// outputs of its kind do. That holds under any spelling of the path and through any link.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"

namespace ascsim {

enum class OutputKind : uint8_t {
  document,  // Of --json.
  junit,
  sanitizer_log,
  patch,
  journal,  // A batch's results or a tuning log. Their readers check every line.
  launches,
  profiles,
  costs,
  read_back,
  binary,
  preprocessed,
  dependencies,
  generated_source,
  profile_folder,  // Stands for the files that report::report_files() names.
};

struct Destination {
  std::string option;  // For messages: "--json".
  fs::path path;       // Empty if it was not asked for.
  OutputKind kind;
  std::string start = {};  // A further way in which an earlier one may start.
};

// Call it before any of them is opened. Throws Error if one would damage a file by the rule above, is
// named like a source, is one of `inputs`, or is the same file as another.
void guard_outputs(const std::vector<Destination>& outputs, const std::vector<std::string>& inputs = {});

}  // namespace ascsim
