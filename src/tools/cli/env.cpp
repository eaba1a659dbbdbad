#include <fmt/core.h>

#include "base/installation.h"
#include "tools/cli/options.h"

namespace ascsim::cli {
namespace {

class EnvCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "env",
            .summary = "Print shell lines that make CMake and existing scripts find ascsim",
            .examples = "  eval \"$(ascsim env)\"\n  cmake -B build && cmake --build build && build/demo",
            .options = {{"--soc", "NAME", "The chip for programs to run on", &options_.soc}}};
  }

  int run() override {
    process::Environment variables = options_.environment();
    variables.merge(toolkit_environment());
    for (const auto& [name, value] : variables) fmt::print("export {}={};\n", name, shell_quoted(value));
    return kPassed;
  }

 private:
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> env_command() { return std::make_unique<EnvCommand>(); }

}  // namespace ascsim::cli
