#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "sim/findings/text.h"
#include "sim/runtime/settings.h"
#include "tools/cli/program.h"

namespace ascsim::cli {
namespace {

// The vendor's sanitizer runs one tool at a time. Ours always runs them all, on every kernel and block, so these
// options choose nothing.
constexpr std::string_view kNeedless[] = {
    "--block-id",    "--cache-size",        "--check-cann-heap", "--check-cross-npu-races",
    "--check-dcci",  "--check-device-heap", "--demangle",        "--full-backtrace",
    "--kernel-name", "--max-debuglog-size", "--padding",         "--trace-non-default-spr-reg"};

class MssanitizerCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "mssanitizer",
            .summary = "Run a program with every check on",
            .examples = "  mssanitizer --tool=racecheck ./demo",
            .options = {{"PROGRAM", "PROGRAM [ARGS]", "The program", &arguments_},
                        {"-t,--tool", "NAME", "memcheck, racecheck, initcheck or synccheck: all of them run", &tool_},
                        {"--log-file", "FILE", "Also writes the findings there", &log_},
                        {"--log-level", "LEVEL", "With `error`, that file has no warnings", &level_},
                        {"--leak-check", "yes|no", "Reports device memory that is never released", &tool_}},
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
      read_option(name, equals != std::string::npos ? option.substr(equals + 1)
                        : word == arguments_.end()  ? ""
                                                    : *word++);
    }
    if (word == arguments_.end()) throw Error("usage: mssanitizer [--tool=NAME] PROGRAM [ARGS]");

    if (!log_.empty()) guard_outputs({{"--log-file", log_, OutputKind::sanitizer_log}});

    process::Process process = {.arguments = {word, arguments_.end()}, .environment = {{"ASCSIM_CHECK", "1"}}};
    if (leaks_) process.environment[runtime::kLeaksVariable] = "1";
    std::string& program = process.arguments[0];
    if (process::find_program(program).empty() && fs::exists(program)) program.insert(0, "./");
    const ProgramRun run = run_program(process, {});
    // An enclosing `ascsim run` must hear of them too.
    findings::append_results(run.results.findings);
    for (const findings::LaunchResult& launch : run.results.launches) findings::append_results(launch);
    std::string report = fmt::format("mssanitizer: ascsim checked {} launches and has {} findings\n",
                                     run.results.launches.size(), run.results.findings.size());
    fmt::print(stderr, "{}", report);
    for (const findings::Finding& finding : run.results.findings) {
      if (finding.is_error() || level_ != "error") report += findings::format_finding(finding, {});
    }
    if (!log_.empty()) write_file(log_, report);
    return run.status();
  }

 private:
  void read_option(const std::string& name, const std::string& value) {
    if (name == "-t" || name == "--tool") {
      check_tool(value);
    } else if (name == "--log-file") {
      log_ = value;
    } else if (name == "--log-level") {
      level_ = value;
    } else if (name == "--leak-check") {
      leaks_ = value == "yes";
    } else if (name == "--check-unused-memory") {
      if (value == "yes")
        fmt::print(stderr, "mssanitizer: warning: ascsim does not look for memory that is never used\n");
    } else if (std::ranges::count(kNeedless, name) == 0) {
      throw Error(fmt::format("mssanitizer has no option {}", name));
    }
  }

  static void check_tool(const std::string& name) {
    if (name == "memcheck" || name == "racecheck" || name == "initcheck" || name == "synccheck") return;
    throw Error(fmt::format("there is no tool '{}'; the tools are memcheck, racecheck, initcheck and synccheck", name));
  }

  std::vector<std::string> arguments_;
  std::string tool_, log_, level_;
  bool leaks_ = false;
};

}  // namespace

std::unique_ptr<Command> mssanitizer_command() { return std::make_unique<MssanitizerCommand>(); }

}  // namespace ascsim::cli
