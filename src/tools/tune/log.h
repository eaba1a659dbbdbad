// The trials of a search, on disk: a line of JSON for each, under one that names the search and the build of ascsim.
// docs/tuning.md has the format.
#pragma once

#include "base/files.h"
#include "tools/jobs/journal.h"
#include "tools/tune/space.h"

namespace ascsim::tune {

// One line, without its end.
std::string to_line(const Values& values, const Trial& trial);
// Nothing if the line is unfinished or damaged.
std::optional<std::pair<Values, Trial>> from_line(std::string_view line);

class Log {
 public:
  // Reads the file, or starts it. What other builds wrote stays, and is not used; their digests of a search cannot be
  // compared with ours. Throws Error, leaving the file alone, if it is no log, or if this build has logged
  // another search in it.
  Log(fs::path path, const std::string& search, const std::string& build);

  const Trial* find(const Values& values) const;
  // Leaves out a trial that the machine spoilt.
  void add(const Values& values, const Trial& trial);

 private:
  jobs::Journal file_;
  std::map<Values, Trial> trials_;
};

}  // namespace ascsim::tune
