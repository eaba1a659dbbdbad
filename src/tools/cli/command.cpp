#include "tools/cli/command.h"

namespace ascsim::cli {

std::vector<CommandEntry> all_commands() {
  std::vector<CommandEntry> entries;
#define ASCSIM_COMMAND(name) entries.push_back({name##_command(), {}});
#include "tools/cli/commands.inc"
#undef ASCSIM_COMMAND
  for (CommandEntry& entry : entries) entry.syntax = entry.command->syntax();
  return entries;
}

}  // namespace ascsim::cli
