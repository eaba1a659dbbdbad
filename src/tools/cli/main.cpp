#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>

#include "compiler/build.h"
#include "tools/cli/command.h"
#include "tools/cli/outputs.h"

namespace ascsim::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const Option& option) {
  return std::visit(
      [&]<typename T>(T* value) {
        if constexpr (std::is_same_v<T, bool>) {
          return app.add_flag(option.names, *value, option.help);
        } else {
          CLI::Option* added = app.add_option(option.names, *value, option.help)->type_name(option.value_name);
          if constexpr (std::is_arithmetic_v<T>) {
            added->check([](const std::string& text) {
              return text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) == 0
                         ? fmt::format("'{}' is not a number from 0 up", text)
                         : "";
            });
          }
          if constexpr (std::is_same_v<T, std::vector<std::string>>) {
            if (option.names.starts_with("-")) added->allow_extra_args(false);
          } else {
            added->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
          }
          return added;
        }
      },
      option.value);
}

// The vendor's tools write long options with one dash, as in `-lan cpp`.
void accept_single_dashes(const Syntax& syntax, std::vector<std::string>& arguments) {
  for (std::string& argument : arguments) {
    if (argument.size() <= 2 || argument[0] != '-' || argument[1] == '-') continue;
    const std::string name = ",-" + argument + ",";
    const auto has_name = [&](const Option& option) {
      return ("," + option.names + ",").find(name) != std::string::npos;
    };
    if (std::any_of(syntax.options.begin(), syntax.options.end(), has_name)) argument.insert(0, "-");
  }
}

int parse_and_run(const CommandEntry& entry, std::vector<std::string> arguments) {
  const Syntax& syntax = entry.syntax;
  const bool wants_help =
      !arguments.empty() && (arguments[0] == "--help" || arguments[0] == "-h" || arguments[0] == "-help");
  if (syntax.everything != nullptr && !wants_help) {
    *syntax.everything = std::move(arguments);
    check_outputs(syntax);
    return entry.command->run();
  }
  if (wants_help) arguments = {"--help"};
  if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
      syntax.after_dashes != nullptr && dashes != arguments.end()) {
    syntax.after_dashes->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  accept_single_dashes(syntax, arguments);

  CLI::App app(syntax.summary, syntax.hidden ? syntax.name : "ascsim " + syntax.name);
  for (const Option& option : syntax.options) add_option(app, option)->required(option.required);
  if (!syntax.examples.empty()) app.footer("Examples:\n" + syntax.examples);
  try {
    std::reverse(arguments.begin(), arguments.end());
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return kPassed;
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}\nSee `{} --help`.", error.what(), app.get_name()));
  }
  check_outputs(syntax);
  return entry.command->run();
}

std::string overview(const std::vector<CommandEntry>& entries) {
  std::string text = "Runs, checks, times and tunes Ascend C on a CPU.\nUsage: ascsim COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry& entry : entries) {
    if (!entry.syntax.hidden) text += fmt::format("  {:<12}{}\n", entry.syntax.name, entry.syntax.summary);
  }
  return text +
         "\nExamples:\n"
         "  ascsim run add.asc\n"
         "  ascsim test AddCustom --ref 'x + y'\n"
         "  ascsim profile add.asc --out prof\n"
         "  eval \"$(ascsim env)\" && cmake -B build && cmake --build build\n"
         "\n`ascsim COMMAND --help` tells more, and `ascsim --version` the version.\n";
}

int dispatch(const std::vector<std::string>& arguments) {
  const std::vector<CommandEntry> entries = all_commands();
  const std::string program = fs::path(arguments.at(0)).filename();
  const std::string first = arguments.size() > 1 ? arguments[1] : "";
  if (first == "--version") {
    fmt::print("ascsim {}\n", ASCSIM_VERSION);
    return kPassed;
  }
  for (const CommandEntry& entry : entries) {
    const std::vector<std::string>& names = entry.syntax.program_names;
    if (std::count(names.begin(), names.end(), program) == 0) continue;
    return parse_and_run(entry, {arguments.begin() + 1, arguments.end()});
  }
  for (const CommandEntry& entry : entries) {
    if (first == entry.syntax.name) return parse_and_run(entry, {arguments.begin() + 2, arguments.end()});
  }
  for (const CommandEntry& entry : entries) {
    if (first == "help" && arguments.back() == entry.syntax.name) return parse_and_run(entry, {"--help"});
  }
  if (first == "--help" || first == "-h" || first == "help") {
    fmt::print("{}", overview(entries));
    return kPassed;
  }
  if (!first.empty()) fmt::print(stderr, "ascsim: error: there is no command '{}'\n\n", first);
  fmt::print(stderr, "{}", overview(entries));
  return kWrongCall;
}

}  // namespace
}  // namespace ascsim::cli

int main(int argc, char** argv) {
  try {
    const int status = ascsim::cli::dispatch({argv, argv + argc});
    if (std::fflush(stdout) == 0) return status;
    fmt::print(stderr, "ascsim: error: cannot write the output: {}\n", std::strerror(errno));
  } catch (const std::exception& error) {
    const std::string_view text = error.what();
    const bool from_tool = dynamic_cast<const ascsim::BuildError*>(&error) != nullptr && text.ends_with('\n');
    fmt::print(stderr, "{}{}{}", from_tool ? "" : "ascsim: error: ", text, from_tool ? "" : "\n");
  }
  return ascsim::cli::kWrongCall;
}
