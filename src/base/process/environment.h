// This process's environment. An empty variable counts as unset.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace ascsim::process {

using Environment = std::map<std::string, std::string>;

std::string variable(const char* name);
// For a command that runs users' code in its own process. A child gets its variables from Child::Setup instead.
void set_variables(const Environment& variables);
// "NAME=value" for each of ours, with these changes.
std::vector<std::string> environment_with(const Environment& changes);

// Empty if there is no such executable. `search_path` is by default our PATH.
fs::path find_program(const std::string& name, const std::string& search_path = {});

// Those that this process may run on.
size_t usable_processors();

}  // namespace ascsim::process
