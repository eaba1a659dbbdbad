#include "tools/cli/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/installation.h"
#include "compiler/messages.h"

namespace ascsim::cli {
namespace {

fs::path build_program(const std::vector<std::string>& files, const SharedOptions& options) {
  std::vector<fs::path> sources, objects, archives;
  for (const fs::path file : files) {
    const fs::path extension = file.extension();
    (extension == ".o" || extension == ".a" || extension == ".so" ? archives : sources).push_back(file);
  }
  for (const compiler::Object& object : compiler::compile_all(sources, options.compile_options())) {
    fmt::print(stderr, "{}", object.warnings);
    objects.push_back(object.path);
  }
  for (const fs::path& file : archives) objects.push_back(fs::absolute(file));
  try {
    return compiler::link(objects, options.link_options());
  } catch (const BuildError& error) {
    if (!contains_any(error.what(), {"reference to `main'", "reference to 'main'", "undefined symbol: main\n"})) throw;
    throw BuildError(
        "these sources have no main(). Add the host code, or call a kernel on NumPy arrays from Python:\n"
        "  ascsim.load_kernels(\"FILE\").KERNEL(x, y, z, blocks=8)\n");
  }
}

// A compile error that ends in the name of a rule is a finding too.
findings::Results failed_build(const std::string& output) {
  findings::Results results;
  results.failed = true;
  for (const compiler::Diagnostic& message : compiler::errors_in(output)) {
    for (int number = 0; number < isa::kRules; ++number) {
      const auto rule = static_cast<isa::Rule>(number);
      const std::string suffix = fmt::format(" [{}]", isa::name_of(rule));
      if (!message.text.ends_with(suffix)) continue;
      results.findings.push_back(findings::finding_of(rule, {message.file, message.line},
                                                      message.text.substr(0, message.text.size() - suffix.size())));
    }
  }
  return results;
}

}  // namespace

std::vector<std::string> prepare_program(const std::vector<std::string>& sources,
                                         const std::vector<std::string>& after_dashes, const SharedOptions& options) {
  options.validate();
  if (sources.empty() && after_dashes.empty()) throw Error("name source files, or a program after `--`");
  if (sources.empty()) return after_dashes;
  try {
    std::vector<std::string> command = {build_program(sources, options)};
    append(command, after_dashes);
    return command;
  } catch (const std::runtime_error& error) {
    if (!options.json.empty()) findings::write_document(options.json, failed_build(error.what()));
    throw;
  }
}

int ProgramRun::status() const {
  return std::ranges::any_of(results.findings, &findings::Finding::is_error) ? kFailed : exit.code;
}

ProgramRun run_program(process::Process process, const SharedOptions& options) {
  const TemporaryFolder folder;
  const std::string results_file = folder.path() / "results";
  process.environment[findings::kResultsVariable] = results_file;
  process.environment.merge(options.environment());
  process.environment.merge(toolkit_environment());
  if (process.timeout_seconds == 0 && options.timeout_seconds > 0) {
    process.timeout_seconds = 2 * options.timeout_seconds + 5;
  }

  ProgramRun run = {process::run(process), findings::read_results(results_file)};
  run.results.failed = !run.exit.ok();
  std::string ending;
  if (run.exit.timed_out) {
    const std::string message = fmt::format("the program was still running after {:g} s", process.timeout_seconds);
    ending = fmt::format("ascsim: error: {} [timeout]\n", message);
    run.results.findings.push_back(findings::finding_of(isa::Rule::timeout, {}, message));
  } else if (run.exit.signal != 0) {
    ending = fmt::format("ascsim: error: the program's host code was ended by signal {} ({})\n", run.exit.signal,
                         strsignal(run.exit.signal));
  }
  if (process.capture) {
    run.exit.output += ending;
  } else {
    fmt::print(stderr, "{}", ending);
  }
  return run;
}

}  // namespace ascsim::cli
