#include <fmt/core.h>

#include "tools/calibrate/tables.h"
#include "tools/cli/profiling.h"

namespace ascsim::cli {
namespace {

std::vector<timing::Recording> record(const std::vector<std::string>& command, const SharedOptions& options) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "launches";
  std::fflush(stdout);
  const ProgramRun run =
      run_program({.arguments = command, .environment = {{timing::kRecordingsVariable, file}}}, options);
  if (run.status() != kPassed)
    throw Error(fmt::format("the program failed with status {}, so nothing is fitted", run.status()));
  std::vector<timing::Recording> recordings = timing::read_recordings(file);
  if (recordings.empty()) throw Error("the program launched no kernel, so nothing is fitted");
  return recordings;
}

// The columns are explained in calibration/README.md.
calibrate::Run run_of(const calibrate::Row& row, const fs::path& folder, SharedOptions options) {
  options.soc = row.text("soc");
  options.no_check = true;
  const std::string program = folder / row.text("program");
  const auto recording = std::make_shared<timing::Recording>(
      record(prepare_program({program}, split(row.text("arguments"), ' '), options), options).back());
  const std::string& kernel = row.text("kernel");
  const auto launch = [&](const char* column, const char* which) -> calibrate::Launch {
    const double us = row.text(column).empty() ? 0 : row.positive(column);
    return {recording,
            us,
            fmt::format("{} {} {}", kernel, row.text("size"), which),
            kernel,
            row.positive("parts"),
            row.positive("data_parts")};
  };
  calibrate::Run run = {launch("first_us", "first")};
  if (!row.text("repeated_us").empty()) run.push_back(launch("repeated_us", "repeated"));
  return run;
}

class CalibrateCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {
        .name = "calibrate",
        .summary = "Fit the timing model to times measured on your card",
        .examples =
            "  ascsim calibrate add.asc --soc Ascend910B4 --measured op_summary.csv --out card.json\n"
            "  ascsim calibrate --measured op_summary.csv --out card.json -- ./demo 1024\n"
            "  ASCSIM_COSTS=$PWD/card.json ascsim profile add.asc --soc Ascend910B4",
        .options = {{"SOURCES", "FILE", "The program's sources; a built program follows `--`", &sources_},
                    {"--measured", "FILE", "The op_summary.csv that msprof wrote for the same program", &measured_},
                    writing(OutputKind::costs, {"-o,--out", "FILE", "The cost file to write", &out_}),
                    {"--table", "FILE", "Fit ascsim's own table instead, and write the results beside it", &table_}},
        .after_dashes = &after_dashes_};
    syntax.add(options_.build_options());
    return syntax;
  }

  int run() override {
    options_.validate();
    if (!table_.empty()) return fit_table();
    if (sources_.empty() && after_dashes_.empty()) throw Error("name source files, or a program after `--`");
    if (measured_.empty() || out_.empty()) throw Error("give the card's times with --measured, and a file with --out");
    guard_outputs({{"--out", out_, OutputKind::costs}}, {measured_});
    // A bad file is refused before the program is built.
    calibrate::read_csv(measured_);
    const std::vector<calibrate::Run> runs = {
        calibrate::match(record(prepare_program(sources_, after_dashes_, options_), options_), measured_)};
    const uint32_t arch = runs[0][0].recording->soc->arch;
    const timing::Costs start = timing::costs_of(arch, "");
    const calibrate::Fit fit = calibrate::fit(runs, start, calibrate::adjustable(start));
    write_file(out_, calibrate::cost_file(arch, fit));

    fmt::print("On {} measured launches, the median error was {:.1f}%, and is {:.1f}% after the fit.\n",
               fit.launches.size(), 100 * median_error(fit.launches, &calibrate::Judged::before_us),
               100 * median_error(fit.launches, &calibrate::Judged::fitted_us));
    for (const auto& [name, value] : fit.constants) fmt::print("  {} = {:.3g}\n", name, value);
    if (!fit.kinds.empty())
      fmt::print("With each kernel left out of the fit:\n{}{}", calibrate::kErrorsHeading,
                 calibrate::error_rows(arch, fit));
    fmt::print("Use it with: export {}={}\n", timing::kCostsVariable, shell_quoted(fs::absolute(out_)));
    return kPassed;
  }

 private:
  int fit_table() const {
    const fs::path folder = fs::absolute(table_).parent_path();
    std::map<uint32_t, std::vector<calibrate::Run>> by_arch;
    for (const calibrate::Row& row : calibrate::read_csv(table_)) {
      calibrate::Run run = run_of(row, folder, options_);
      by_arch[run[0].recording->soc->arch].push_back(std::move(run));
    }
    std::string launches = calibrate::kLaunchesHeading, errors = calibrate::kErrorsHeading;
    for (const auto& [arch, runs] : by_arch) {
      const timing::Costs start = timing::unfitted_costs_of(arch);
      const calibrate::Fit fit = calibrate::fit(runs, start, start.to_fit);
      launches += calibrate::launch_rows(arch, fit);
      errors += calibrate::error_rows(arch, fit);
      write_file(folder / fmt::format("{}.fit.json", arch), calibrate::cost_file(arch, fit));
    }
    write_file(folder / "predicted.csv", launches);
    write_file(folder / "errors.md", errors);
    fmt::print("{}", errors);
    return kPassed;
  }

  std::vector<std::string> sources_, after_dashes_;
  std::string measured_, out_, table_;
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> calibrate_command() { return std::make_unique<CalibrateCommand>(); }

}  // namespace ascsim::cli
