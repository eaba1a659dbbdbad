#include "tools/cli/program.h"

namespace ascsim::cli {
namespace {

class RunCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {.name = "run",
                     .summary = "Build and run a program with kernels in it, or run a program or script",
                     .examples =
                         "  ascsim run add.asc\n"
                         "  ascsim run kernel.asc main.cpp -DTILE=256 --soc ascend310b -- input.bin\n"
                         "  ascsim run --json result.json -- bash run.sh",
                     .options = {{"SOURCE", "FILE", "Sources; what follows `--` goes to the program", &sources_}},
                     .after_dashes = &after_dashes_};
    syntax.add(options_.build_options());
    syntax.add(options_.run_options());
    return syntax;
  }

  int run() override {
    const ProgramRun run = run_program({.arguments = prepare_program(sources_, after_dashes_, options_)}, options_);
    if (!options_.json.empty()) findings::write_document(options_.json, run.results);
    return run.status();
  }

 private:
  std::vector<std::string> sources_, after_dashes_;
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace ascsim::cli
