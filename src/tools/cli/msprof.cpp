// Stand-ins for the vendor's profilers: `msprof`, `msprof op` (also spelled `msopprof`) and `msprof op simulator`.
#include <fmt/core.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "base/files.h"
#include "tools/cli/msprof_call.h"
#include "tools/cli/profiling.h"
#include "tools/report/page.h"
#include "tools/report/terminal.h"
#include "tools/report/vendor_files.h"

namespace ascsim::cli {
namespace {

using msprof::Invocation;
using msprof::Mode;

// As the vendor's tool, this keeps only the first launch unless it is told otherwise.
void choose_launches(const Invocation& call, std::vector<report::ProfiledLaunch>& launches) {
  std::vector<report::ProfiledLaunch> chosen;
  for (size_t i = call.launches_to_skip; i < launches.size() && chosen.size() < call.launch_count; ++i) {
    if (call.wants(launches[i].profile.kernel)) chosen.push_back(std::move(launches[i]));
  }
  if (chosen.size() < launches.size()) {
    const std::string message = fmt::format(
        "--kernel-name, --launch-skip-before-match and --launch-count={} choose {} of the program's {} launches",
        call.launch_count, chosen.size(), launches.size());
    if (chosen.empty()) throw Error(message);
    fmt::print(stderr, "msprof: note: {}\n", message);
  }
  launches = std::move(chosen);
}

std::string time_stamp() {
  const time_t now = time(nullptr);
  tm local = {};
  char text[32];
  return {text, strftime(text, sizeof text, "%Y%m%d%H%M%S", localtime_r(&now, &local))};
}

void write_capture(const Invocation& call, const report::ProfiledRun& run) {
  const std::string stamp = time_stamp();
  const char* const prefix = call.mode == Mode::application ? "PROF_000001" : "OPPROF";
  const fs::path folder = fs::path(call.output) / fmt::format("{}_{}_{:08}", prefix, stamp, getpid());
  if (call.mode == Mode::application) write_files(folder, report::msprof_files(run.launches, stamp));
  if (call.mode == Mode::op) write_files(folder, report::msprof_op_files(run.launches, stamp));
  if (call.mode == Mode::simulator) write_files(folder, report::simulator_files(run.launches, call.cores));
  write_files(folder, {{"report.html", report::report_page({&run, 1})}});
  fmt::print("{}\nThese are ascsim's predictions, not measurements. Profiling results saved in {}\n",
             report::format_run(run), fs::absolute(folder).lexically_normal().string());
}

class ProfilerCommand : public Command {
 public:
  ProfilerCommand(std::string name, Mode mode) : name_(std::move(name)), mode_(mode) {}

  Syntax syntax() override {
    return {.name = name_,
            .summary = "Write predicted times in the files of the vendor's profiler",
            .examples =
                "  msprof --output=prof ./demo\n"
                "  msprof op --kernel-name=add --launch-count=4 ./demo\n"
                "  msopprof simulator --soc-version=Ascend910B1 ./demo",
            .options = {{"PROGRAM", "PROGRAM [ARGS]", "The program", &arguments_},
                        {"--application", "COMMAND", "The same, as one word", &for_help_},
                        {"--output", "DIR", "Where the capture's folder goes (here, by default)", &for_help_},
                        {"--soc-version", "NAME", "The chip", &for_help_},
                        {"--kernel-name", "A|B", "op: kernels whose names start so", &for_help_},
                        {"--launch-count", "N", "op: how many launches to keep (1, by default)", &for_help_},
                        {"--launch-skip-before-match", "N", "op: how many to pass over first", &for_help_},
                        {"--core-id", "0|1", "simulator: the cores that get a folder", &for_help_}},
            .everything = &arguments_,
            .program_names = {name_},
            .hidden = true};
  }

  int run() override {
    Invocation call = msprof::parse(mode_, arguments_);
    if (call.command.empty() && call.exports) {
      if (!fs::is_directory(call.output)) throw Error("--output: there is no folder " + call.output);
      fmt::print("{}: ascsim exports a capture as it writes it, so there is nothing more to do\n", name_);
      return kPassed;
    }
    if (call.command.empty()) throw Error("usage: " + name_ + " [--output=DIR] PROGRAM [ARGS]");
    std::string& program = call.command[0];
    if (process::find_program(program).empty() && fs::exists(program)) program.insert(0, "./");
    SharedOptions options;
    options.soc = call.soc;
    options.validate();
    expect_folder("--output", call.output);

    Profiled profiled = profile_program(call.command, options);
    // An enclosing `ascsim run` must hear of them too.
    findings::append_results(profiled.results.findings);
    for (const findings::LaunchResult& launch : profiled.results.launches) findings::append_results(launch);
    if (profiled.run.launches.empty()) return report_no_launch(profiled);
    profiled.run.label = program;
    if (call.mode != Mode::application) choose_launches(call, profiled.run.launches);
    write_capture(call, profiled.run);
    return profiled.status;
  }

 private:
  std::string name_;
  Mode mode_;
  std::vector<std::string> arguments_;
  std::string for_help_;
};

}  // namespace

std::unique_ptr<Command> msprof_command() { return std::make_unique<ProfilerCommand>("msprof", Mode::application); }
std::unique_ptr<Command> msopprof_command() { return std::make_unique<ProfilerCommand>("msopprof", Mode::op); }

}  // namespace ascsim::cli
