// The command line of `ascsim cc` and `bisheng`: the device compiler's flags and the usual ones.
#pragma once

#include "compiler/build.h"

namespace ascsim::compiler {

struct CommandLine {
  enum class Goal : uint8_t { program, shared_library, static_library, objects, preprocessed };

  // A source, or something for the linker: their order matters.
  struct Input {
    std::string text;
    bool is_source = false;
    Language language = Language::by_content;
  };

  Goal goal = Goal::program;
  std::vector<Input> inputs;
  fs::path output;
  CompileOptions options;
  bool write_dependencies = false;
};

// Reads @FILE arguments. Throws Error.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

// Does what it says. Warnings go to standard error.
void execute(const CommandLine& command);

}  // namespace ascsim::compiler
