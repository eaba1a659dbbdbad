#include "compiler/toolchain.h"

#include <fmt/core.h>

#include <cstring>

#include "base/error.h"
#include "base/process/child.h"
#include "compiler/build.h"
#include "compiler/messages.h"

namespace ascsim::compiler {
namespace {

std::optional<Compiler> find_compiler(const std::string& name) {
  const fs::path path = process::find_program(name);
  if (path.empty()) return {};
  const fs::path file = fs::canonical(path);
  // Asking the compiler costs as much as a cache hit, so trust a telling file name.
  const std::string real_name = file.filename();
  const bool telling = real_name.starts_with("clang") || real_name.find("g++") != std::string::npos;
  const std::string version =
      telling ? real_name : process::run({.arguments = {path, "--version"}, .capture = true}).output;
  return Compiler{path, version.find("clang") != std::string::npos,
                  fmt::format("{} {} {}", file.string(), stamp_of(file), version)};
}

Compiler choose_compiler() {
  if (const std::string chosen = process::variable("ASCSIM_CXX"); !chosen.empty()) {
    if (const auto compiler = find_compiler(chosen)) return *compiler;
    throw MachineFault(fmt::format("cannot find the compiler {}, which ASCSIM_CXX names", chosen));
  }
  for (const char* name : {"g++", "clang++"}) {
    if (const auto compiler = find_compiler(name)) return *compiler;
  }
  throw MachineFault(
      "found no C++ compiler: install g++ 12 or clang 14, or later (apt install g++), or name one in ASCSIM_CXX");
}

}  // namespace

const Compiler& host_compiler() {
  static const auto& compiler = *new Compiler(choose_compiler());
  return compiler;
}

std::vector<std::string> linker_choice() {
  std::vector<std::string> flags;
  for (const std::string linker : {"mold", "gold", "lld"}) {
    if (flags.empty() && !process::find_program("ld." + linker).empty()) flags.push_back("-fuse-ld=" + linker);
  }
#ifdef ASCSIM_SANITIZER
  flags.emplace_back(ASCSIM_SANITIZER);
#endif
  return flags;
}

std::string run_tool(const std::vector<std::string>& arguments) {
  if (!process::variable("ASCSIM_VERBOSE").empty()) {
    std::string line;
    for (const std::string& argument : arguments) line += shell_quoted(argument) + " ";
    fmt::print(stderr, "{}\n", line);
  }
  // We read its messages, so they must be in English.
  process::Exit exit =
      process::run({.arguments = arguments, .environment = {{"LC_ALL", "C.UTF-8"}, {"LANGUAGE", ""}}, .capture = true});
  if (exit.signal != 0) exit.output += fmt::format("{}: {}\n", arguments[0], strsignal(exit.signal));
  if (exit.ok()) return exit.output;
  if (exit.output.empty())
    exit.output = fmt::format("{} failed with status {}, and said nothing\n", arguments[0], exit.code);
  // A script that wraps the tool passes its signal on as a status.
  if (is_from_outside(exit.code - 128)) {
    throw MachineFault(fmt::format("{} was ended from outside ({})", arguments[0], strsignal(exit.code - 128)));
  }
  if (const std::string fault = machine_fault_in(exit.output); !fault.empty()) throw MachineFault(fault);
  throw ToolError(condensed(exit.output), exit.code);
}

std::string as_argument(const fs::path& path) { return path.string().starts_with("-") ? "." / path : path; }

void prove_toolchain() {
  const TemporaryFolder folder;
  write_file(folder.path() / "main.cpp", "#include <cstdint>\nint main() { return 0; }\n");
  try {
    link_to(folder.path() / "program", {folder.path() / "main.cpp"}, false);
  } catch (const BuildError& error) {
    throw MachineFault(
        fmt::format("{} cannot build even an empty program: {}", host_compiler().path.string(), error.what()));
  }
}

}  // namespace ascsim::compiler
