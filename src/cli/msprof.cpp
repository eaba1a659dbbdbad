// Stand-ins for the vendor's profilers: `msprof`, `msprof op` (also spelled `msopprof`) and `msprof op simulator`.
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <ctime>
#include <set>
#include <utility>

#include "cli/profiling.h"
#include "timing/report/page.h"
#include "timing/report/terminal.h"
#include "timing/report/vendor_files.h"

namespace ascsim::cli {
namespace {

namespace fs = driver::fs;

enum class Mode : uint8_t { application, op, simulator };

// Split at blanks outside quotes. Nothing is expanded.
std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : text) {
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw std::invalid_argument("--application has a quote that is not closed");
  return words;
}

uint32_t number_in(std::string_view option, const std::string& text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::invalid_argument(fmt::format("{}: '{}' is not a number from 0 up", option, text));
  }
  return number;
}

struct Call {
  Mode mode = Mode::application;
  std::vector<std::string> command;
  std::string output = ".", soc;
  bool exports = false;  // Asks to process an earlier capture.
  // For one operator.
  std::vector<std::string> kernel_prefixes;
  uint32_t launch_count = 1, launches_to_skip = 0;
  std::vector<uint32_t> cores;

  void set(const std::string& name, const std::string& value) {
    // They choose what to collect, and every figure that we have is always written.
    static const std::set<std::string> kNeedless = {"--ai-core",   "--aic-metrics", "--aic-mode",    "--aic-freq",
                                                    "--task-time", "--ascendcl",    "--runtime-api", "--warm-up",
                                                    "--l2",        "--replay-mode"};
    if (name == "--output") {
      output = value;
    } else if (name == "--application") {
      command = words_of(value);
    } else if (name == "--soc-version") {
      soc = value;
    } else if (name == "--kernel-name") {
      kernel_prefixes = driver::split(value, '|');
    } else if (name == "--launch-count") {
      launch_count = number_in(name, value);
    } else if (name == "--launch-skip-before-match") {
      launches_to_skip = number_in(name, value);
    } else if (name == "--core-id") {
      for (const std::string& core : driver::split(value, '|')) cores.push_back(number_in(name, core));
    } else if (name == "--export" || name == "--parse") {
      exports = value == "on";
    } else if (!kNeedless.contains(name)) {
      fmt::print(stderr, "msprof: warning: ascsim ignores {}\n", name);
    }
  }

  bool wants(const std::string& kernel) const {
    for (const std::string& prefix : kernel_prefixes) {
      if (kernel.starts_with(prefix.substr(0, prefix.find('*')))) return true;
    }
    return kernel_prefixes.empty();
  }
};

Call parse(Mode mode, const std::vector<std::string>& arguments) {
  Call call;
  call.mode = mode;
  auto word = arguments.begin();
  const auto take = [&](const char* expected) {
    return word != arguments.end() && *word == expected && (++word, true);
  };
  if (call.mode == Mode::application && take("op")) call.mode = Mode::op;
  if (call.mode == Mode::op && take("simulator")) call.mode = Mode::simulator;
  while (word != arguments.end() && word->starts_with("-") && !take("--")) {
    const std::string option = *word++;
    if (const size_t equals = option.find('='); equals != std::string::npos) {
      call.set(option.substr(0, equals), option.substr(equals + 1));
    } else if (word != arguments.end()) {
      call.set(option, *word++);
    } else {
      throw std::invalid_argument(fmt::format("{} needs a value", option));
    }
  }
  call.command.insert(call.command.end(), word, arguments.end());
  return call;
}

// As the vendor's tool, this keeps only the first launch unless it is told otherwise.
void choose_launches(const Call& call, std::vector<timing::Launch>& launches) {
  std::vector<timing::Launch> chosen;
  for (size_t i = call.launches_to_skip; i < launches.size() && chosen.size() < call.launch_count; ++i) {
    if (call.wants(launches[i].profile.kernel)) chosen.push_back(std::move(launches[i]));
  }
  if (chosen.size() < launches.size()) {
    const std::string message = fmt::format(
        "--kernel-name, --launch-skip-before-match and --launch-count={} choose {} of the program's {} launches",
        call.launch_count, chosen.size(), launches.size());
    if (chosen.empty()) throw std::invalid_argument(message);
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

void write_capture(const Call& call, const timing::Run& run) {
  const std::string stamp = time_stamp();
  const char* const prefix = call.mode == Mode::application ? "PROF_000001" : "OPPROF";
  const fs::path folder = fs::path(call.output) / fmt::format("{}_{}_{:08}", prefix, stamp, getpid());
  if (call.mode == Mode::application) write_files(folder, timing::msprof_files(run.launches, stamp));
  if (call.mode == Mode::op) write_files(folder, timing::msprof_op_files(run.launches, stamp));
  if (call.mode == Mode::simulator) write_files(folder, timing::simulator_files(run.launches, call.cores));
  write_files(folder, {{"report.html", timing::report_page({&run, 1})}});
  fmt::print("{}\nThese are ascsim's predictions, not measurements. Profiling results saved in {}\n",
             timing::format_run(run), fs::absolute(folder).lexically_normal().string());
}

class Profiler : public Command {
 public:
  Profiler(std::string name, Mode mode) : name_(std::move(name)), mode_(mode) {}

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
    Call call = parse(mode_, arguments_);
    if (call.command.empty() && call.exports) {
      if (!fs::is_directory(call.output)) throw std::invalid_argument("--output: there is no folder " + call.output);
      fmt::print("{}: ascsim exports a capture as it writes it, so there is nothing more to do\n", name_);
      return kPassed;
    }
    if (call.command.empty()) throw std::invalid_argument("usage: " + name_ + " [--output=DIR] PROGRAM [ARGS]");
    std::string& program = call.command[0];
    if (driver::find_program(program).empty() && fs::exists(program)) program.insert(0, "./");
    SharedOptions options;
    options.soc = call.soc;
    options.validate();
    expect_folder("--output", call.output);

    Profiled profiled = profile_program(call.command, options);
    // An enclosing `ascsim run` must hear of them too.
    report::append_results(profiled.results.findings);
    for (const report::LaunchResult& launch : profiled.results.launches) report::append_results(launch);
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

std::unique_ptr<Command> msprof_command() { return std::make_unique<Profiler>("msprof", Mode::application); }
std::unique_ptr<Command> msopprof_command() { return std::make_unique<Profiler>("msopprof", Mode::op); }

}  // namespace ascsim::cli
