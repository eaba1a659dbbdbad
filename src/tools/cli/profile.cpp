#include <fmt/core.h>

#include "base/files.h"
#include "tools/cli/profiling.h"
#include "tools/report/folder.h"
#include "tools/report/terminal.h"

namespace ascsim::cli {
namespace {

struct Target {
  std::vector<std::string> paths;  // Sources, or one project; none for a program.
  std::vector<std::string> after_dashes;
  SharedOptions options;

  bool is_project() const { return paths.size() == 1 && fs::is_directory(paths[0]); }

  std::string label() const {
    std::string text;
    for (const std::string& word : paths.empty() ? after_dashes : paths) text += (text.empty() ? "" : " ") + word;
    for (const std::string& macro : options.defines) text += " -D" + macro;
    return options.soc.empty() ? text : text + " --soc " + options.soc;
  }
};

// The target with the changes that --versus names.
Target vary(Target target, const std::vector<std::string>& changes) {
  std::vector<std::string> paths;
  for (const std::string& change : changes) {
    if (change.starts_with("-D") && change.size() > 2) {
      const auto name_of = [](const std::string& macro) { return macro.substr(0, macro.find('=')); };
      const std::string macro = change.substr(2);
      std::erase_if(target.options.defines, [&](const std::string& old) { return name_of(old) == name_of(macro); });
      target.options.defines.push_back(macro);
    } else if (change.starts_with("--soc=")) {
      target.options.soc = change.substr(change.find('=') + 1);
    } else if (fs::exists(change)) {
      paths.push_back(change);
    } else {
      throw Error(fmt::format("--versus: '{}' is no file, folder, -DNAME=VALUE or --soc=NAME", change));
    }
  }
  if (target.paths.empty() && (paths.size() != 1 || changes.size() != 1 || fs::is_directory(paths[0]))) {
    throw Error("--versus: a program can be compared with one other program, or an earlier --out");
  }
  if (target.paths.empty()) {
    target.after_dashes.at(0) = paths[0].find('/') == std::string::npos ? "./" + paths[0] : paths[0];
  } else if (!paths.empty()) {
    target.paths = paths;
  }
  target.options.validate();
  return target;
}

class ProfileCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {
        .name = "profile",
        .summary = "Predict the time on the chip, pipe by pipe",
        .examples =
            "  ascsim profile add.asc --out prof\n"
            "  ascsim profile add.asc -DBUFFERS=2 --versus=-DBUFFERS=1\n"
            "  ascsim profile SubCustom --shape 8,2048 --dtype float16 --out prof\n"
            "  ascsim profile --out new --versus old -- ./demo 1024",
        .options = {{"TARGET", "PATH", "Sources, or an operator project; a program follows `--`", &target_.paths},
                    writing(OutputKind::profile_folder,
                            {"-o,--out", "DIR", "Write report.html, op_summary.csv and trace.json there", &out_}),
                    {"--versus", "OTHER",
                     "Compare with other sources, a project, a program, an earlier --out, "
                     "-DNAME=VALUE or --soc=NAME",
                     &versus_}},
        .after_dashes = &target_.after_dashes};
    syntax.add(operator_.options(/*sweeps_symbols=*/false));
    syntax.add(target_.options.build_options());
    syntax.add(target_.options.run_options());
    return syntax;
  }

  int run() override {
    if (target_.paths.empty() && target_.after_dashes.empty()) {
      throw Error("name source files, an operator project, or a program after `--`");
    }
    target_.options.validate();
    if (!out_.empty()) expect_folder("--out", out_);
    std::optional<Profiled> other;
    if (!versus_.empty()) other = profile_other();
    Profiled profiled = profile(target_);
    if (other && other->status != kPassed) {
      fmt::print(stderr, "ascsim: error: the target of --versus failed, with status {}\n", other->status);
      other->results.launches.clear();
      profiled.results.merge(other->results);
      profiled.results.failed = true;
      if (profiled.status == kPassed) profiled.status = other->status;
    }
    profiled.results.failed |= profiled.run.launches.empty();
    if (!target_.options.json.empty()) findings::write_document(target_.options.json, profiled.results);
    if (profiled.run.launches.empty()) return report_no_launch(profiled);

    std::vector<report::ProfiledRun> runs;
    runs.push_back(std::move(profiled.run));
    if (other) runs.push_back(std::move(other->run));
    fmt::print("{}", report::format_run(runs[0]));
    if (other) fmt::print("{}", report::format_comparison(runs[0], runs[1]));
    if (!out_.empty()) write(runs);
    return profiled.status;
  }

 private:
  Profiled profile(const Target& target) const {
    if (target.is_project() && !target.after_dashes.empty()) {
      throw Error("an operator project takes no arguments after `--`");
    }
    if (!target.is_project() &&
        !(operator_.shapes.empty() && operator_.dtypes.empty() && operator_.reference.empty())) {
      throw Error("--shape, --dtype and --ref are for an operator project, which is one folder");
    }
    Profiled profiled;
    if (target.is_project()) {
      // If this throws, an earlier run's verdict must not be taken for this one's.
      profiled.results.failed = true;
      if (!target.options.json.empty()) findings::write_document(target.options.json, profiled.results);
      profiled = profile_project(target.paths[0], operator_, target.options);
    } else {
      profiled = profile_program(prepare_program(target.paths, target.after_dashes, target.options), target.options);
    }
    profiled.run.label = target.label();
    return profiled;
  }

  Profiled profile_other() const {
    Profiled other;
    if (const fs::path earlier = fs::path(versus_[0]) / report::kProfilesFile;
        versus_.size() == 1 && fs::exists(earlier)) {
      guard_outputs({{"--out", out_, OutputKind::profile_folder}}, {earlier});
      other.run.label = versus_[0];
      for (timing::Profile& profile : timing::read_profiles(earlier))
        other.run.launches.push_back({std::move(profile)});
    } else {
      other = profile(vary(target_, versus_));
    }
    if (other.run.launches.empty()) {
      throw Error(fmt::format("--versus: {} has no launch that ran to its end", other.run.label));
    }
    return other;
  }

  void write(const std::vector<report::ProfiledRun>& runs) const {
    write_files(out_, report::report_files(runs));
    fmt::print("\nWrote {}, with op_summary.csv and trace.json.\n", (fs::path(out_) / "report.html").string());
  }

  Target target_;
  std::string out_;
  std::vector<std::string> versus_;
  OperatorOptions operator_;
};

}  // namespace

std::unique_ptr<Command> profile_command() { return std::make_unique<ProfileCommand>(); }

}  // namespace ascsim::cli
