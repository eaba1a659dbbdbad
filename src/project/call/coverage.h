// Which lines of an operator's kernel have run, in this process or its forks, and which lines feed which.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/findings/findings.h"

namespace ascsim::op {

class Coverage {
 public:
  // A variant's library, before it first runs. One that was built without coverage adds nothing.
  void add(void* library);
  // The statements that no variant has reached, in order.
  std::vector<findings::Location> lines_not_run() const;
  // The lines that work out the arguments of the calls on a line, or whether they run, nearest first.
  std::vector<findings::Location> sources_of(const findings::Location& call) const;

 private:
  struct Marks {
    bool is_statement = false;
    std::vector<const uint8_t*> of_blocks;
  };
  std::map<findings::Location, Marks> lines_;
  std::vector<const char*> source_tables_;
};

}  // namespace ascsim::op
