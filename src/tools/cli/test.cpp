#include <fmt/core.h>
#include <unistd.h>
#include <algorithm>

#include "sim/findings/text.h"
#include "tools/cli/debugger.h"
#include "tools/cli/operator_options.h"
#include "tools/cli/profiling.h"
#include "tools/cli/progress_line.h"
#include "tools/test/summary.h"

namespace ascsim::cli {
namespace {

class TestCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {.name = "test",
                     .summary = "Run an operator project against a reference, over many shapes",
                     .examples =
                         "  ascsim test SubCustom --ref 'x - y'\n"
                         "  ascsim test MatmulCustom --ref 'a @ b' --shape a=M,K --shape b=K,N --dtype float16\n"
                         "  ascsim test AddCustom --cases AddCustom_case.json --junit report.xml",
                     .options = {{"PROJECT", "DIR", "A folder with op_host/ and op_kernel/", &folder_, true}}};
    syntax.add(operator_.options());
    syntax.add({{"--cases", "FILE", "An msopst case file, in place of the sweep", &case_file_},
                {"--case", "NAME", "Only these entries of it", &case_names_},
                writing(OutputKind::junit, {"--junit", "FILE", "Write the result there as JUnit XML", &junit_}),
                {"--save", "DIR", "Write the tensors of the first failing case there, as .npy files", &save_},
                {"--gdb", "", "Run one case under gdb, stopped at the kernel's entry", &gdb_},
                {"--verbose", "", "Show every case, and what it printed", &verbose_}});
    syntax.add(shared_.build_options());
    syntax.add(shared_.run_options());
    return syntax;
  }

  int run() override {
    validate();
    if (gdb_) return debug_case(folder_, operator_, shared_);
    process::set_variables(shared_.environment());
    test::ReferenceServer references;
    std::optional<op::Project> project;
    test::TestReport report;
    try {
      ProgressLine progress;
      progress.show("building " + folder_);
      if (!operator_.reference.empty()) references.start();
      op::BuildOptions build = project_options(shared_);
      build.coverage = true;
      project.emplace(folder_, build);
      test::TestOptions options = {operator_.case_options(shared_), operator_.op, case_file_, case_names_,
                                   shared_.timeout_seconds};
      options.save = save_;
      report = test::test_project(*project, references, options,
                                  [&](const op::Operator& op, const test::TestCase& next, size_t done, size_t total) {
                                    progress.show(fmt::format("[{}/{}] {} {}", done + 1, total, op.prototype().name,
                                                              test::case_label(op, next)));
                                  });
      for (const auto& one : project->operators())
        std::ranges::copy(one->coverage().lines_not_run(), std::back_inserter(report.lines_not_run));
    } catch (const std::exception& error) {
      // An earlier run's verdict must not be taken for this one's.
      report.error = error.what();
      write_files(report);
      throw;
    }
    findings::print_to_stderr(test::format_details(report, command(), verbose_));
    fmt::print("{}", test::format_summary(report));
    write_files(report);
    return report.failed() ? kFailed : report.no_verdict().empty() ? kPassed : kWrongCall;
  }

 private:
  void validate() const {
    shared_.validate();
    if (!save_.empty()) expect_folder("--save", save_);
    if (gdb_ && !case_file_.empty()) throw Error("--gdb takes its case from --shape, not from --cases");
    if (case_file_.empty() && !case_names_.empty()) throw Error("--case names an entry of a file: give --cases too");
    const OperatorOptions& given = operator_;
    if (!case_file_.empty() && given.shapes.size() + given.dtypes.size() + given.ranges.size() + given.values.size() +
                                       given.absent.size() + given.inputs.size() >
                                   0) {
      throw Error(
          "a case file describes the inputs itself: leave out --shape, --dtype, --range, --value, --inputs and "
          "--absent");
    }
  }

  void write_files(const test::TestReport& report) const {
    if (!shared_.json.empty()) test::write_json(shared_.json, report, command());
    if (!junit_.empty()) test::write_junit(junit_, report, command());
  }

  // The options that bear on a case's verdict, apart from those that choose the case.
  test::Command command() const {
    test::Command words = {"ascsim", "test", folder_};
    const auto add = [&](const char* option, const std::string& value) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    };
    add("--ref", operator_.reference);
    add("--soc", shared_.soc);
    add("--cases", case_file_);
    for (const std::string& attribute : operator_.attributes) add("--attr", case_file_.empty() ? "" : attribute);
    for (const std::string& flag : project_options(shared_).flags) add("--flag", flag);
    for (const std::string& rule : shared_.allowed) add("--allow", rule);
    if (operator_.rtol >= 0) add("--rtol", fmt::format("{}", operator_.rtol));
    if (operator_.atol >= 0) add("--atol", fmt::format("{}", operator_.atol));
    if (shared_.timeout_seconds > 0) add("--timeout", fmt::format("{}", shared_.timeout_seconds));
    if (shared_.seed != 0) add("--seed", std::to_string(shared_.seed));
    if (shared_.strict) words.emplace_back("--strict");
    if (shared_.no_check) words.emplace_back("--no-check");
    return words;
  }

  std::string folder_, case_file_, junit_, save_;
  std::vector<std::string> case_names_;
  bool verbose_ = false, gdb_ = false;
  OperatorOptions operator_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> test_command() { return std::make_unique<TestCommand>(); }

}  // namespace ascsim::cli
