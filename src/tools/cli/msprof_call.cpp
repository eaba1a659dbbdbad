#include "tools/cli/msprof_call.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace ascsim::cli::msprof {
namespace {

// Split at blanks outside quotes. Nothing is expanded.
std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : text) {
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error("--application has a quote that is not closed");
  return words;
}

uint32_t number_in(std::string_view option, const std::string& text) {
  if (const auto number = ascsim::number_in<uint32_t>(text)) return *number;
  throw Error(fmt::format("{}: '{}' is not a number from 0 up", option, text));
}

}  // namespace

void Invocation::set(const std::string& name, const std::string& value) {
  // They choose what to collect, and every figure that we have is always written.
  static const std::set<std::string> kNeedless = {"--ai-core",   "--aic-metrics", "--aic-mode",    "--aic-freq",
                                                  "--task-time", "--ascendcl",    "--runtime-api", "--warm-up",
                                                  "--l2",        "--replay-mode"};
  if (name == "--output") {
    output = value;
  } else if (name == "--application") {
    command = words_of(value);
  } else if (name == "--soc-version") {
    soc = value;
  } else if (name == "--kernel-name") {
    kernel_prefixes = split(value, '|');
  } else if (name == "--launch-count") {
    launch_count = number_in(name, value);
  } else if (name == "--launch-skip-before-match") {
    launches_to_skip = number_in(name, value);
  } else if (name == "--core-id") {
    for (const std::string& core : split(value, '|')) cores.push_back(number_in(name, core));
  } else if (name == "--export" || name == "--parse") {
    exports = value == "on";
  } else if (!kNeedless.contains(name)) {
    fmt::print(stderr, "msprof: warning: ascsim ignores {}\n", name);
  }
}

bool Invocation::wants(const std::string& kernel) const {
  for (const std::string& prefix : kernel_prefixes) {
    if (kernel.starts_with(prefix.substr(0, prefix.find('*')))) return true;
  }
  return kernel_prefixes.empty();
}

Invocation parse(Mode mode, const std::vector<std::string>& arguments) {
  Invocation call;
  call.mode = mode;
  auto word = arguments.begin();
  const auto take = [&](const char* expected) {
    return word != arguments.end() && *word == expected && (++word, true);
  };
  if (call.mode == Mode::application && take("op")) call.mode = Mode::op;
  if (call.mode == Mode::op && take("simulator")) call.mode = Mode::simulator;
  while (word != arguments.end() && word->starts_with("-") && !take("--")) {
    const std::string option = *word++;
    if (const size_t equals = option.find('='); equals != std::string::npos) {
      call.set(option.substr(0, equals), option.substr(equals + 1));
    } else if (word != arguments.end()) {
      call.set(option, *word++);
    } else {
      throw Error(fmt::format("{} needs a value", option));
    }
  }
  call.command.insert(call.command.end(), word, arguments.end());
  return call;
}

}  // namespace ascsim::cli::msprof
