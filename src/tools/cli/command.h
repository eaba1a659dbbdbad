// A command of ascsim, described without CLI11, which only main.cpp compiles.
//
// To add one: write NAME.cpp with `std::unique_ptr<Command> NAME_command()`, and add a line to commands.inc.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/outputs.h"

namespace ascsim::cli {

// Exit statuses.
inline constexpr int kPassed = 0, kFailed = 1, kWrongCall = 2;
inline constexpr int kSignalStatus = 128;  // Plus the signal's number.

struct Option {
  // "--soc", "-D", "-o,--output"; without a dash, a positional argument.
  std::string names;
  std::string value_name;  // "NAME"; empty for a flag.
  std::string help;
  // A bool is a flag. A vector takes one value each time that its option is given.
  std::variant<bool*, std::string*, std::vector<std::string>*, uint64_t*, double*> value;
  bool required = false;
  // Set if it names something to write. That is checked before the command runs, also against the other options' files.
  std::optional<OutputKind> writes = {};
};

inline Option writing(OutputKind kind, Option option) {
  option.writes = kind;
  return option;
}

struct Syntax {
  std::string name, summary;
  std::string examples = {};  // Lines for --help.
  std::vector<Option> options = {};
  std::vector<std::string>* after_dashes = nullptr;  // If set, receives what follows `--`.
  // If set, receives every argument unparsed. `options` are then for --help alone.
  std::vector<std::string>* everything = nullptr;
  // ascsim is this command when it is started through a link of such a name (cmake/toolkit.cmake makes the links).
  std::vector<std::string> program_names = {};
  bool hidden = false;

  void add(const std::vector<Option>& more) { options.insert(options.end(), more.begin(), more.end()); }
};

class Command {
 public:
  virtual ~Command() = default;

  // Its options point into this object, and are filled in before run().
  virtual Syntax syntax() = 0;
  // Returns the exit status. An exception is printed as an error, with the status kWrongCall.
  virtual int run() = 0;
};

struct CommandEntry {
  std::unique_ptr<Command> command;
  Syntax syntax;
};

// In the order of commands.inc.
std::vector<CommandEntry> all_commands();

#define ASCSIM_COMMAND(name) std::unique_ptr<Command> name##_command();
#include "tools/cli/commands.inc"
#undef ASCSIM_COMMAND

}  // namespace ascsim::cli
