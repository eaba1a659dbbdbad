#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "base/files.h"
#include "tools/cli/job_options.h"
#include "tools/cli/operator_options.h"
#include "tools/cli/progress_line.h"
#include "tools/tune/summary.h"

namespace ascsim::cli {
namespace {

class TuneCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {
        .name = "tune",
        .summary = "Search for the fastest correct configuration, by predicted time",
        .examples =
            "  ascsim tune add.asc --vary TILE=256..16384:x2 --vary BUFFER_NUM=1,2\n"
            "  ascsim tune AddCustom --shape 8,2048 --shape 64,16384 --dtype float16 --ref 'x + y' --patch best.patch\n"
            "  ascsim tune AddCustom --shape 1048576 --vary blocks=1..48 --vary tileNum=1..64 --budget 100",
        .options = {{"TARGET", "FILE|DIR", "Sources, with the program's arguments after `--`, or a project", &targets_},
                    {"--vary", "NAME=A,B,C", "A macro, constant, tiling field or `blocks`; 1..48, 64..8192:x2",
                     &varied_},
                    {"--budget", "N|90s|5m", "Candidates to try (200, by default), or time to spend", &budget_},
                    writing(OutputKind::patch,
                            {"--patch", "FILE", "Write the winner's patch there, in place of printing it", &patch_}),
                    writing(OutputKind::journal, {"--log", "FILE", "Keep the trials there, and resume from it", &log_}),
                    {"--top", "N", "Length of the shortlist (10, by default)", &top_},
                    {"--no-sweep", "", "Let a project's winner be wrong on other shapes than the given ones",
                     &no_sweep_},
                    {"--self-check", "", "Judge a program by its exit status, not by its output", &self_checking_},
                    {"--verbose", "", "Show the reason for every rejection", &verbose_}},
        .after_dashes = &after_dashes_};
    syntax.add(jobs_.options());
    syntax.add(operator_.options(/*sweeps_symbols=*/false));
    syntax.add(shared_.build_options());
    syntax.add(shared_.run_options());
    return syntax;
  }

  int run() override {
    const tune::TuneOptions options = validated_options();
    process::set_variables(shared_.environment());
    tune::Tuning tuning;
    try {
      tuning = search(options);
    } catch (const std::exception&) {
      // An earlier run's winner must not be taken for this one's.
      if (!shared_.json.empty()) tune::write_json(shared_.json, tuning);
      throw;
    }
    if (!tuning.survey.baseline.counts()) {
      for (const findings::Finding& finding : tuning.survey.findings) {
        findings::print_to_stderr(findings::format_finding(finding, findings::style_of_stderr()));
      }
    }
    fmt::print("{}", tune::format_summary(tuning, options.shortlist, verbose_));
    if (!shared_.json.empty()) tune::write_json(shared_.json, tuning);
    if (!patch_.empty()) write_file(patch_, tuning.patch);
    print_patch(tuning);
    if (tuning.interruption == 0) return tuning.ranked.empty() ? kFailed : kPassed;
    findings::print_to_stderr("ascsim: interrupted; the same command resumes the search\n");
    return kSignalStatus + tuning.interruption;
  }

 private:
  tune::TuneOptions validated_options() const {
    shared_.validate();
    if (targets_.empty() && after_dashes_.empty()) throw Error("name source files, a project, or a program after `--`");
    if (varied_.size() > tune::kMostKnobs) throw Error(fmt::format("at most {} names can vary", tune::kMostKnobs));
    jobs_.validate();
    tune::TuneOptions options;
    for (const std::string& option : varied_) options.knobs.push_back(tune::parse_knob(option));
    if (!budget_.empty()) options.budget = tune::Budget::parse(budget_);
    options.jobs = jobs_.local_jobs(shared_);
    options.sent = jobs_.sent;
    options.shortlist = std::max<uint64_t>(top_, 1);
    options.seed = shared_.seed;
    options.checks = !shared_.no_check;
    options.sweep = !no_sweep_;
    options.log = log_;
    return options;
  }

  std::unique_ptr<tune::Target> make_target() const {
    const test::CaseOptions cases = operator_.case_options(shared_);
    if (targets_.size() == 1 && fs::is_directory(targets_[0])) {
      if (self_checking_ || !after_dashes_.empty())
        throw Error("--self-check and `--` are for a program, not a project");
      return tune::project_target(
          {targets_[0], operator_.op, project_options(shared_), cases, shared_.timeout_seconds});
    }
    if (cases.shapes.size() + cases.attributes.size() + cases.ranges.size() + cases.values.size() +
            cases.absent.size() + cases.reference.size() + operator_.op.size() >
        0) {
      throw Error("a program makes its own inputs: of a project's options it takes --dtype, --rtol and --atol alone");
    }
    if (cases.dtypes.size() > 1 || (cases.dtypes.empty() && (cases.tolerance.relative || cases.tolerance.absolute))) {
      throw Error("to compare a program's output within a tolerance, give one --dtype");
    }
    return tune::program_target({targets_, after_dashes_, shared_.compile_options(), shared_.link_options(),
                                 self_checking_, cases.dtypes.empty() ? "" : cases.dtypes[0], cases.tolerance,
                                 shared_.timeout_seconds});
  }

  tune::Tuning search(tune::TuneOptions options) const {
    ProgressLine line;
    const std::unique_ptr<tune::Target> target = make_target();
    std::optional<jobs::Cluster> cluster;
    if (!jobs_.ray.empty()) {
      line.show("connecting to " + jobs_.ray);
      options.cluster = &cluster.emplace(jobs_.ray, jobs_.jobs);
      options.jobs = cluster->slots();
    }
    line.show("building and running the baseline");
    bool announced = false;
    return tune::tune(*target, options, [&](const tune::Tuning& so_far, size_t total) {
      if (so_far.confirming)
        return line.show(fmt::format("trying the fastest on other shapes; {} rejected", so_far.rejected.size()));
      if (!std::exchange(announced, true)) {
        line.clear();
        findings::print_to_stderr(tune::format_knobs(so_far));
      }
      const std::string best =
          so_far.ranked.empty() ? "none" : fmt::format("{:.2f} us", so_far.ranked[0].trial.total_us());
      line.show(
          fmt::format("[{}/{}] {} rejected; best prediction {}", so_far.tried, total, so_far.rejected.size(), best));
    });
  }

  void print_patch(const tune::Tuning& tuning) const {
    if (tuning.patch.empty()) return;
    const std::string folder = fs::relative(tuning.patch_folder);
    const std::string command =
        fmt::format("patch -p1{}{}{}", tuning.patch.find('\r') == std::string::npos ? "" : " --binary",
                    folder == "." ? "" : " -d ", folder == "." ? "" : shell_quoted(folder));
    if (!patch_.empty()) return fmt::print("apply it with: {} < {}\n", command, shell_quoted(patch_));
    fmt::print("the patch, for `{}`:\n\n", command);
    const bool terminal = isatty(STDOUT_FILENO) != 0;
    for (const std::string& line : split(tuning.patch, '\n')) {
      fmt::print("{}\n", terminal ? printable(line.substr(0, line.find_last_not_of('\r') + 1)) : line);
    }
  }

  std::vector<std::string> targets_, after_dashes_, varied_;
  std::string budget_, patch_, log_;
  uint64_t top_ = tune::TuneOptions().shortlist;
  bool no_sweep_ = false, self_checking_ = false, verbose_ = false;
  JobOptions jobs_;
  OperatorOptions operator_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace ascsim::cli
