#include "tools/cli/options.h"

#include <fmt/format.h>

#include "compiler/command_line.h"
#include "sim/findings/findings.h"
#include "sim/soc/soc.h"

namespace ascsim::cli {
namespace {

constexpr uint64_t kMaxThreads = 1024;

// As `ascsim cc` would read them.
compiler::CommandLine command_line(const SharedOptions& options) {
  std::vector<std::string> words = options.compiler_flags;
  if (!options.soc.empty()) words.push_back("--soc=" + options.soc);
  for (const std::string& macro : options.defines) append(words, {"-D", macro});
  for (const std::string& folder : options.include_folders) append(words, {"-I", folder});
  for (const std::string& folder : options.library_folders) append(words, {"-L", folder});
  for (const std::string& library : options.libraries) append(words, {"-l", library});
  if (!options.optimisation.empty()) words.push_back(fmt::format("-O{}", options.optimisation));
  for (const std::string& rules : options.allowed) append(words, {"--allow", rules});
  if (options.debug) words.emplace_back("-g");
  return compiler::parse_command_line(words);
}

}  // namespace

std::vector<Option> SharedOptions::build_options() {
  return {{"--soc", "NAME", "The chip: Ascend910B1 (the default), ascend310b, dav-3510...", &soc},
          {"-D", "NAME[=VALUE]", "Define a macro", &defines},
          {"-I", "DIR", "Look for headers there", &include_folders},
          {"-O", "LEVEL", "Optimise the host's code: 0 to 3", &optimisation},
          {"-g", "", "Describe variables too, for a debugger", &debug},
          {"-l", "NAME", "Link a library", &libraries},
          {"-L", "DIR", "Look for libraries there", &library_folders},
          {"--flag", "FLAG", "Any flag of `ascsim cc`, as in --flag=--cce-auto-sync=off", &compiler_flags}};
}

std::vector<Option> SharedOptions::run_options() {
  return {{"--no-check", "", "Turn the checks off", &no_check},
          {"--allow", "RULE", "Report this rule as a warning", &allowed},
          {"--strict", "", "Fail on warnings too", &strict},
          {"--timeout", "SECONDS", "Stop a kernel that runs longer", &timeout_seconds},
          {"--threads", "N", "Host threads to use (all, by default)", &threads},
          {"--seed", "N", "Choose inputs and the cores' schedule repeatably", &seed},
          writing(OutputKind::document, {"--json", "FILE", "Write the result there, for programs", &json})};
}

void SharedOptions::validate() const {
  if (!soc.empty()) soc::find(soc);
  for (const std::string& list : allowed) {
    for (const std::string& rule : split(list, ',')) findings::rule_named(rule);
  }
  if (threads > kMaxThreads) throw Error(fmt::format("--threads can be at most {}", kMaxThreads));
}

compiler::CompileOptions SharedOptions::compile_options() const { return command_line(*this).options; }

compiler::LinkOptions SharedOptions::link_options() const {
  compiler::LinkOptions options;
  for (const compiler::CommandLine::Input& input : command_line(*this).inputs) options.flags.push_back(input.text);
  return options;
}

process::Environment SharedOptions::environment() const {
  process::Environment variables;
  if (!soc.empty()) variables["ASCSIM_SOC"] = soc::find(soc).name;
  if (no_check) variables.emplace("ASCSIM_CHECK", "0");
  if (!allowed.empty()) variables["ASCSIM_ALLOW"] = fmt::format("{}", fmt::join(allowed, ","));
  if (strict) variables.emplace("ASCSIM_STRICT", "1");
  if (timeout_seconds > 0) variables["ASCSIM_TIMEOUT"] = fmt::format("{}", timeout_seconds);
  if (threads != 0) variables["ASCSIM_THREADS"] = std::to_string(threads);
  if (seed != 0) variables["ASCSIM_SEED"] = std::to_string(seed);
  return variables;
}

}  // namespace ascsim::cli
