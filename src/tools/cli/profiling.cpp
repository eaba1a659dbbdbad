#include "tools/cli/profiling.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/files.h"
#include "sim/findings/text.h"
#include "sim/runtime/settings.h"
#include "tools/report/operator_call.h"
#include "tools/test/summary.h"

namespace ascsim::cli {
namespace {

void print_outcome(const test::CaseOutcome& outcome, const std::string& label) {
  fmt::print("{}", outcome.output);
  for (const findings::Finding& finding : outcome.results.findings) {
    findings::print_to_stderr(findings::format_finding(finding, findings::style_of_stderr()));
  }
  if (outcome.verdict != test::Verdict::pass) {
    findings::print_problem(findings::Severity::error, fmt::format("for {}, {}", label, outcome.message));
  }
}

}  // namespace

Profiled profile_program(const std::vector<std::string>& command, const SharedOptions& options) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "profiles";
  std::fflush(stdout);
  const ProgramRun run =
      run_program({.arguments = command, .environment = {{timing::kProfileVariable, file}}}, options);
  Profiled profiled = {{}, run.results, run.status()};
  for (timing::Profile& profile : timing::read_profiles(file)) profiled.run.launches.push_back({std::move(profile)});
  return profiled;
}

Profiled profile_project(const std::string& folder, const OperatorOptions& cases, const SharedOptions& options) {
  options.validate();
  if (cases.shapes.empty() || !test::CasePattern::parse(cases.shapes).symbols().empty()) {
    throw Error("the time of an operator depends on its shape: give numbers, as in --shape 8,2048");
  }
  process::set_variables(options.environment());
  test::ReferenceServer references;
  const op::Project project(folder, project_options(options));
  op::Operator& op = cases.op.empty() ? project.only_operator() : project.find(cases.op);
  const test::Request request(op, cases.case_options(options));
  test::Runner runner(op, references, options.timeout_seconds);

  const TemporaryFolder temporary;
  Profiled profiled;
  for (const size_t combination : request.combinations()) {
    const std::string file = temporary.path() / std::to_string(combination);
    runner.variables = {{timing::kProfileVariable, file}, {runtime::kProfileRepeatedVariable, "1"}};
    const test::TestCase test_case = request.make({test::CasePattern::parse(cases.shapes), {}, combination});
    const test::CaseOutcome outcome = runner.run(test_case);

    const std::string label = test::case_label(op, test_case);
    print_outcome(outcome, label);
    profiled.results.merge(outcome.results);
    if (outcome.verdict != test::Verdict::pass) {
      profiled.results.failed = true;
      profiled.status = std::max(profiled.status, outcome.verdict == test::Verdict::fail ? kFailed : kWrongCall);
    }
    for (timing::Profile& profile : timing::read_profiles(file)) {
      profiled.run.launches.push_back(report::launch_of(std::move(profile), op, outcome.plan.call, label));
    }
  }
  return profiled;
}

int report_no_launch(const Profiled& profiled) {
  findings::print_problem(
      findings::Severity::error,
      "no kernel ran to its end under ascsim, so there is nothing to predict and no file is written");
  return profiled.status != kPassed ? profiled.status : kWrongCall;
}

void expect_folder(std::string_view option, const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  for (std::error_code ignored; !fs::exists(existing, ignored) && existing.has_relative_path();) {
    existing = existing.parent_path();
  }
  if (!fs::is_directory(existing) || access(existing.c_str(), W_OK | X_OK) != 0) {
    throw Error(fmt::format("{}: {} is not a folder that can be written", option, existing.string()));
  }
}

void write_files(const fs::path& folder, const std::vector<report::OutputFile>& files) {
  for (const report::OutputFile& file : files) {
    const fs::path path = folder / file.path;
    fs::create_directories(path.parent_path());
    write_file(path, file.text);
  }
}

}  // namespace ascsim::cli
