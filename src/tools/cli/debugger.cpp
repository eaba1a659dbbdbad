#include "tools/cli/debugger.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/installation.h"
#include "tools/test/summary.h"

namespace ascsim::cli {
namespace {

constexpr const char* kInsideVariable = "ASCSIM_UNDER_GDB";

[[noreturn]] void become_gdb(const std::string& kernel) {
  std::vector<std::string> words = {"gdb", "-q", "-iex",
                                    "add-auto-load-safe-path " + (installation() / "lib").string()};
  for (const std::string& command :
       {std::string("set breakpoint pending on"), std::string("set print thread-events off"),
        std::string("set print inferior-events off"), "tbreak " + kernel, std::string("run")})
    append(words, {"-ex", command});
  std::vector<std::string> own = split(read_file("/proc/self/cmdline"), '\0');
  own.at(0) = fs::canonical("/proc/self/exe");
  words.emplace_back("--args");
  append(words, own);
  process::set_variables({{kInsideVariable, "1"}});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  throw Error(fmt::format("--gdb cannot start gdb: {}", std::strerror(errno)));
}

}  // namespace

int debug_case(const std::string& folder, const OperatorOptions& cases, SharedOptions options) {
  const test::CasePattern pattern = test::CasePattern::parse(cases.shapes);
  if (cases.shapes.empty() || !pattern.symbols().empty())
    throw Error("--gdb runs one case: give its shape in numbers, as in --shape 8,2048");
  options.optimisation = "0";
  options.debug = true;
  options.threads = 1;
  process::set_variables(options.environment());
  const op::Project project(folder, project_options(options));
  op::Operator& op = cases.op.empty() ? project.only_operator() : project.find(cases.op);
  const test::Request request(op, cases.case_options(options));
  const test::TestCase test_case = request.make({pattern, {}, request.combinations().at(0)});
  if (process::variable(kInsideVariable).empty()) become_gdb(op.kernel_name());

  test::ReferenceServer references;
  test::Runner runner(op, references, options.timeout_seconds);
  runner.runs_here = true;
  const test::CaseOutcome outcome = runner.run(test_case);
  const bool passed = outcome.verdict == test::Verdict::pass;
  fmt::print("{}: {}\n", test::case_label(op, test_case), passed ? "the kernel ended" : printable(outcome.message));
  return passed ? kPassed : kFailed;
}

}  // namespace ascsim::cli
