#include <fmt/core.h>

#include "base/files.h"
#include "tools/cli/program.h"

namespace ascsim::cli {
namespace {

// The vendor's sanitizer runs one tool at a time. Ours always runs them all, so its options choose nothing.
class MssanitizerCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "mssanitizer",
            .summary = "Run a program with every check on",
            .examples = "  mssanitizer --tool=racecheck ./demo",
            .options = {{"PROGRAM", "PROGRAM [ARGS]", "The program", &arguments_},
                        {"-t,--tool", "NAME", "memcheck, racecheck, initcheck or synccheck: all of them run", &tool_}},
            .everything = &arguments_,
            .program_names = {"mssanitizer"},
            .hidden = true};
  }

  int run() override {
    auto word = arguments_.begin();
    while (word != arguments_.end() && word->starts_with("-")) {
      const std::string option = *word++;
      if (option == "--") break;
      const size_t equals = option.find('=');
      const std::string name = option.substr(0, equals);
      if (name != "-t" && name != "--tool") {
        fmt::print(stderr, "mssanitizer: warning: ascsim ignores {}\n", option);
      } else if (equals != std::string::npos) {
        check_tool(option.substr(equals + 1));
      } else {
        check_tool(word == arguments_.end() ? "" : *word++);
      }
    }
    if (word == arguments_.end()) throw Error("usage: mssanitizer [--tool=NAME] PROGRAM [ARGS]");

    process::Process process = {.arguments = {word, arguments_.end()}, .environment = {{"ASCSIM_CHECK", "1"}}};
    std::string& program = process.arguments[0];
    if (process::find_program(program).empty() && fs::exists(program)) program.insert(0, "./");
    const ProgramRun run = run_program(process, {});
    // An enclosing `ascsim run` must hear of them too.
    findings::append_results(run.results.findings);
    for (const findings::LaunchResult& launch : run.results.launches) findings::append_results(launch);
    fmt::print(stderr, "mssanitizer: ascsim checked {} launches and has {} findings\n", run.results.launches.size(),
               run.results.findings.size());
    return run.status();
  }

 private:
  static void check_tool(const std::string& name) {
    if (name == "memcheck" || name == "racecheck" || name == "initcheck" || name == "synccheck") return;
    throw Error(fmt::format("there is no tool '{}'; the tools are memcheck, racecheck, initcheck and synccheck", name));
  }

  std::vector<std::string> arguments_;
  std::string tool_;
};

}  // namespace

std::unique_ptr<Command> mssanitizer_command() { return std::make_unique<MssanitizerCommand>(); }

}  // namespace ascsim::cli
