#include "tools/batch/batch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "sim/runtime/settings.h"
#include "tools/batch/verdict.h"
#include "tools/cli/job_options.h"
#include "tools/cli/operator_options.h"
#include "tools/cli/progress_line.h"

namespace ascsim::cli {
namespace {

size_t count_of(const batch::Totals& tally, const char* verdict) {
  return tally.verdicts.contains(verdict) ? tally.verdicts.at(verdict) : 0;
}

std::string format_progress(const batch::Totals& tally) {
  const size_t passed = count_of(tally, batch::verdict::kPass);
  std::string text = fmt::format("[{}/{}] {} pass, {} do not", tally.done, tally.total, passed, tally.done - passed);
  if (tally.done == tally.kept) return text;
  const double a_minute = 60 * static_cast<double>(tally.done - tally.kept) / tally.seconds;
  return fmt::format("{}; {:.0f} a minute, {:.0f} min left", text, a_minute,
                     std::ceil(static_cast<double>(tally.total - tally.done) / a_minute));
}

std::string format_tally(const batch::Totals& tally) {
  std::string text = fmt::format("{} of {} candidates pass", count_of(tally, batch::verdict::kPass), tally.total);
  for (const auto& [verdict, count] : tally.verdicts) {
    if (verdict != batch::verdict::kPass) text += fmt::format(", {} {}", count, printable(verdict));
  }
  text += fmt::format("\njudged {} in {:.1f} s", tally.done - tally.kept, tally.seconds);
  if (tally.kept != 0) text += fmt::format("; kept the results of {}", tally.kept);
  if (tally.changed != 0) text += fmt::format("; the files or options of {} had changed", tally.changed);
  if (tally.outdated != 0) text += fmt::format("; another build of ascsim had judged {}", tally.outdated);
  return text + '\n';
}

class BatchCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {
        .name = "batch",
        .summary = "Judge many operator projects, each under limits of time and memory",
        .examples =
            "  ascsim batch candidates/ --ref 'x + y' --out results.jsonl\n"
            "  ascsim batch candidates/ --ref reference.py:golden --shape 8,2048 --timeout 30 --out results.jsonl\n"
            "  ascsim batch bundles/ --ref references/ --out results.jsonl\n"
            "  ascsim batch manifest.jsonl --out results.jsonl --ray head:6379",
        .options = {{"CANDIDATES", "DIR|FILE", "Projects, bundles, folders of them, and manifests", &paths_, true},
                    writing(OutputKind::journal,
                            {"-o,--out", "FILE", "Append a JSON line for each there, and resume from it", &out_}),
                    {"--memory", "SIZE", "For all the processes of a candidate (4G, by default)", &memory_},
                    {"--case-timeout", "SECONDS", "For one run of its kernel, as in `ascsim test`", &case_seconds_},
                    {"--cases", "FILE", "An msopst case file, in place of the sweep", &case_file_}}};
    syntax.add(jobs_.options());
    syntax.add(operator_.options());
    syntax.add(shared_.build_options());
    syntax.add(shared_.run_options());
    for (Option& option : syntax.options) {
      if (option.names == "--timeout") option.help = "For a whole candidate, with its build (120, by default)";
      if (option.names == "--json") option.help = "Write the count of each verdict there";
    }
    return syntax;
  }

  int run() override {
    validate();
    write_json({});  // An earlier run's verdict must not be taken for this one's.
    const batch::Found found = batch::find_candidates(paths_, defaults());
    for (const std::string& note : found.notes) findings::print_problem(findings::Severity::warning, note);

    const batch::Totals tally = judge(found.candidates);
    std::fputs(format_tally(tally).c_str(), out_.empty() ? stderr : stdout);
    write_json(tally);
    if (tally.interruption == 0) return passed(tally) ? kPassed : kFailed;
    findings::print_to_stderr(out_.empty() ? "ascsim: interrupted\n"
                                           : "ascsim: interrupted; the same command resumes\n");
    return kSignalStatus + tally.interruption;
  }

 private:
  static bool passed(const batch::Totals& tally) {
    return tally.total != 0 && count_of(tally, batch::verdict::kPass) == tally.total;
  }

  void validate() const {
    shared_.validate();
    jobs_.validate();
    if (out_.empty()) return;
    const auto place = [](const std::string& path) { return fs::weakly_canonical(fs::absolute(path)); };
    for (const std::string& path : jobs_.sent) {
      if (*place(out_).lexically_relative(place(path)).begin() == "..") continue;
      throw Error(fmt::format("--send {} holds the results, so each of them would count as a change", path));
    }
  }

  batch::Candidate defaults() const {
    process::set_variables(shared_.environment());
    // The variables count where no option was given.
    const runtime::Settings settings = runtime::Settings::from_environment();
    batch::Candidate candidate;
    candidate.project = {{}, operator_.op, project_options(shared_), operator_.case_options(shared_), case_seconds_};
    candidate.shapes = test::shape_groups(std::exchange(candidate.project.cases.shapes, {}));
    for (const std::vector<std::string>& shapes : candidate.shapes) test::CasePattern::parse(shapes);
    candidate.case_file = case_file_;
    candidate.checks = settings.machine.checks;
    candidate.strict = settings.strict;
    candidate.project.cases.seed = settings.machine.seed;
    for (const isa::Rule rule : settings.allowed) candidate.allowed.emplace_back(isa::name_of(rule));
    if (shared_.timeout_seconds > 0) candidate.limits.seconds = shared_.timeout_seconds;
    try {
      if (!memory_.empty()) candidate.limits.memory_bytes = batch::parse_memory(memory_);
    } catch (const Error& error) {
      throw Error(fmt::format("--memory: {}", error.what()));
    }
    candidate.sent = jobs_.sent;
    return candidate;
  }

  batch::Totals judge(const batch::Candidates& candidates) const {
    ProgressLine line;
    line.show(fmt::format("reading {} candidates", candidates.size()));
    const batch::BatchOptions options = {out_, jobs_.ray, jobs_.ray.empty() ? jobs_.local_jobs(shared_) : jobs_.jobs};
    return batch::run_batch(candidates, options, [&](const batch::Totals& so_far, const batch::Result* latest) {
      if (latest != nullptr && latest->verdict != batch::verdict::kPass && !out_.empty()) {
        line.clear();
        const std::string message = latest->message.substr(0, latest->message.find('\n'));
        findings::print_to_stderr(printable(fmt::format("{}: {}: {}", latest->name, latest->verdict, message)) + '\n');
      }
      // Results on the same terminal would run into it.
      if (!out_.empty() || isatty(STDOUT_FILENO) == 0)
        line.show(format_progress(so_far));
      else
        line.clear();
    });
  }

  void write_json(const batch::Totals& tally) const {
    if (shared_.json.empty()) return;
    findings::Results results;
    results.failed = !passed(tally);
    nlohmann::ordered_json document = findings::to_document(results);
    document["candidates"] = tally.total;
    document["verdicts"] = tally.verdicts;
    findings::write_document(shared_.json, document);
  }

  std::vector<std::string> paths_;
  std::string out_, memory_, case_file_;
  double case_seconds_ = 0;
  JobOptions jobs_;
  OperatorOptions operator_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> batch_command() { return std::make_unique<BatchCommand>(); }

}  // namespace ascsim::cli
