#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/process/environment.h"
#include "sim/findings/findings.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

constexpr EmbeddedFile kRuleFiles[] = {
#include "rules.inc"
};

// The first of these that is set names the language, as in POSIX.
const char* language() {
  for (const char* name : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (const std::string value = process::variable(name); !value.empty()) return value.starts_with("zh") ? "zh" : "en";
  }
  return "en";
}

class ExplainCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "explain",
            .summary = "Say what a rule means, with a wrong and a right program",
            .examples = "  ascsim explain pipe-race\n  LANG=zh_CN.UTF-8 ascsim explain pipe-race",
            .options = {{"RULE", "RULE", "The name in brackets at the end of a finding; none lists them", &rule_}}};
  }

  int run() override {
    const auto file = nlohmann::ordered_json::parse(kRuleFiles[0].text);
    const auto said = [](const nlohmann::ordered_json& entry) { return entry.at(language()).get<std::string>(); };
    if (rule_.empty()) {
      for (const auto& [name, rule] : file["rules"].items()) fmt::print("{}: {}\n\n", name, said(rule));
      return kPassed;
    }
    const auto& rule = file["rules"].at(isa::name_of(findings::rule_named(rule_)));
    fmt::print("{}\n\n{}\n", rule_, said(rule));
    for (const char* part : {"wrong", "right", "page"}) {
      if (!rule.contains(part)) continue;
      fmt::print("\n{}\n", said(file["headings"][part]));
      for (const std::string& line : split(rule[part].get<std::string>(), '\n')) fmt::print("    {}\n", line);
    }
    return kPassed;
  }

 private:
  std::string rule_;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace ascsim::cli
