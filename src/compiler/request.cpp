#include "compiler/request.h"

#include "base/installation.h"
#include "compiler/toolchain.h"

namespace ascsim::compiler {

std::vector<std::string> command_for(Request request) {
  std::vector<std::string> command = {installation() / kTranslator};
  request.for_each_member(
      [&](std::string_view key, const std::string& value) { command.push_back(std::string(key) + value); });
  command.emplace_back("--");
  append(command, request.flags);
  return command;
}

std::string run_translator(const Request& request) { return run_tool(command_for(request)); }

}  // namespace ascsim::compiler
