#include "cli/command.h"

namespace ascsim::cli {

std::vector<Entry> all_commands() {
  std::vector<Entry> entries;
#define ASCSIM_COMMAND(name) entries.push_back({name##_command(), {}});
#include "cli/commands.inc"
#undef ASCSIM_COMMAND
  for (Entry& entry : entries) entry.syntax = entry.command->syntax();
  return entries;
}

}  // namespace ascsim::cli
