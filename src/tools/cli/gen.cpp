#include <fmt/core.h>

#include "sim/findings/text.h"
#include "tools/cli/command.h"
#include "tools/gen/generate.h"

namespace ascsim::cli {
namespace {

class GenCommand : public Command {
 public:
  // `msopgen` has the word `gen` before its options.
  explicit GenCommand(bool as_msopgen) : as_msopgen_(as_msopgen) {}

  Syntax syntax() override {
    Syntax syntax = {
        .name = "gen",
        .summary = "Write an operator project from a prototype JSON, as msopgen does",
        .examples = "  ascsim gen -i add_custom.json -c ai_core-Ascend910B1 -lan cpp -out AddCustom",
        .options = {
            {"-i,--input", "FILE", "The prototype JSON", &input_, true},
            {"-c,--compute_unit", "ai_core-SOC", "The chip, or several with commas", &options_.compute_units, true},
            {"--out,--output", "DIR", "The project's folder (the current one, by default)", &folder_},
            {"--op,--operator", "TYPE", "One operator of the file (all, by default)", &options_.only},
            {"--starter", "KIND", "elements (the default), rows, broadcast or matmul", &options_.starter},
            {"-m,--mode", "0|1", "1 adds to an existing project", &mode_},
            {"--lan,--language", "cpp", "The only language", &language_},
            {"-f,--framework", "NAME", "Accepted; no framework plugin is written", &framework_}}};
    if (as_msopgen_) {
      syntax.name = "msopgen";
      syntax.program_names = {"msopgen"};
      syntax.hidden = true;
      syntax.add({{"COMMAND", "gen", "The only one", &verb_, true}});
    }
    return syntax;
  }

  int run() override {
    if (verb_ != "gen") throw Error(fmt::format("ascsim stands in for `msopgen gen` only, not for '{}'", verb_));
    if (lower_cased(language_) != "cpp") throw Error("ascsim runs Ascend C only: give -lan cpp");
    if (mode_ > 1) throw Error("-m is 0 for a new project, or 1 to add to one");
    options_.prototype_file = input_;
    options_.folder = folder_.empty() ? "." : folder_;
    options_.append = mode_ == 1;
    for (const auto& path : gen::generate_project(options_)) fmt::print("wrote {}\n", printable(path.string()));
    fmt::print("The arithmetic goes at YOUR ARITHMETIC in op_kernel/. Try: ascsim test {}\n",
               printable(shell_quoted(options_.folder)));
    return kPassed;
  }

 private:
  bool as_msopgen_;
  gen::GenerateOptions options_;
  std::string verb_ = "gen", input_, folder_, language_ = "cpp", framework_;
  uint64_t mode_ = 0;
};

}  // namespace

std::unique_ptr<Command> gen_command() { return std::make_unique<GenCommand>(false); }
std::unique_ptr<Command> msopgen_command() { return std::make_unique<GenCommand>(true); }

}  // namespace ascsim::cli
