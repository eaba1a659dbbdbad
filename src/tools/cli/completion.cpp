#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ascsim/isa/rules.h"
#include "base/installation.h"
#include "sim/soc/api_table.h"
#include "sim/soc/soc.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

using Words = std::set<std::string>;

// Where `cmake --install` puts them too, so that the shells find them by themselves.
const std::map<std::string, const char*>& scripts() {
  static const std::map<std::string, const char*> paths = {{"bash", "share/bash-completion/completions/ascsim"},
                                                           {"fish", "share/fish/vendor_completions.d/ascsim.fish"},
                                                           {"zsh", "share/zsh/site-functions/_ascsim"}};
  return paths;
}

// For an option, or for a command's own argument. None where it takes a path or any text.
Words values_of(const std::string& name) {
  Words words;
  if (name == "--soc" || name == "socs") {
    for (const soc::Soc& chip : soc::all()) words.insert({chip.name, fmt::format("dav-{}", chip.arch)});
  } else if (name == "--allow") {
    for (int rule = 0; rule < isa::kRules; ++rule) words.insert(isa::name_of(static_cast<isa::Rule>(rule)));
  } else if (name == "--dtype") {
    words = {"bfloat16", "bool", "float16", "float32", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"};
  } else if (name == "api") {
    for (const soc::ApiRow& row : soc::api_table()) words.insert(row.name);
  } else if (name == "completion") {
    for (const auto& [shell, path] : scripts()) words.insert(shell);
  }
  return words;
}

// `typed` ends with the word under the cursor.
Words offers_for(const std::vector<std::string>& typed) {
  const std::vector<CommandEntry> entries = all_commands();
  const std::string& current = typed.back();
  Words words;
  if (typed.size() == 1 || typed[0] == "help") {
    for (const CommandEntry& entry : entries) {
      if (!entry.syntax.hidden) words.insert(entry.syntax.name);
    }
    return current.starts_with('-') ? Words{"--help", "--version"} : words;
  }
  const auto entry = std::ranges::find(entries, typed[0], [](const CommandEntry& e) { return e.syntax.name; });
  if (entry == entries.end() || std::count(typed.begin(), typed.end() - 1, "--") > 0) return {};

  const std::string& previous = typed[typed.size() - 2];
  for (const Option& option : entry->syntax.options) {
    for (const std::string& name : split(option.names, ',')) {
      if (name == previous && !option.value_name.empty()) return values_of(name);
      if (name.starts_with('-')) words.insert(name);
      if (!current.starts_with(name + '=')) continue;
      for (const std::string& value : values_of(name)) words.insert(fmt::format("{}={}", name, value));
    }
  }
  words.insert("--help");
  return current.starts_with('-') ? words : values_of(typed[0]);
}

class CompletionCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "completion",
            .summary = "Print the lines that make a shell complete ascsim's words",
            .examples = "  eval \"$(ascsim completion bash)\"\n  ascsim completion fish | source",
            .options = {{"SHELL", "NAME", "bash, zsh or fish", &shell_}},
            .after_dashes = &typed_};
  }

  int run() override {
    if (!typed_.empty()) {
      const std::string start = lower_cased(typed_.back());
      for (const std::string& word : offers_for(typed_)) {
        if (lower_cased(word).starts_with(start)) fmt::print("{}\n", word);
      }
      return kPassed;
    }
    const auto script = scripts().find(shell_);
    if (script == scripts().end()) throw Error("name a shell: bash, zsh or fish");
    fmt::print("{}", read_file(installation() / script->second));
    return kPassed;
  }

 private:
  std::string shell_;
  std::vector<std::string> typed_;  // The scripts ask with the words after `--`.
};

}  // namespace

std::unique_ptr<Command> completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace ascsim::cli
