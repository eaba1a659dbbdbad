#include <fmt/core.h>

#include "cli/options.h"
#include "driver/installation.h"

namespace ascsim::cli {
namespace {

class Env : public Command {
 public:
  Syntax syntax() override {
    return {.name = "env",
            .summary = "Print shell lines that make CMake and existing scripts find ascsim",
            .examples = "  eval \"$(ascsim env)\"\n  cmake -B build && cmake --build build && build/demo",
            .options = {{"--soc", "NAME", "The chip for programs to run on", &options_.soc}}};
  }

  int run() override {
    driver::Environment variables = options_.environment();
    variables.merge(driver::toolkit_environment());
    for (const auto& [name, value] : variables) fmt::print("export {}={};\n", name, driver::shell_quoted(value));
    return kPassed;
  }

 private:
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> env_command() { return std::make_unique<Env>(); }

}  // namespace ascsim::cli
