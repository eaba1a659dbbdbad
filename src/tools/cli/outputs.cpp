#include "tools/cli/outputs.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/files.h"
#include "sim/runtime/settings.h"

namespace ascsim::cli {
namespace {

void expect_writable(const Destination& output) {
  const fs::path file = fs::absolute(output.path);
  const fs::path written = fs::exists(file) ? file : file.parent_path();
  if (fs::is_directory(file) || access(written.c_str(), W_OK) != 0) {
    throw Error(fmt::format("{}: cannot write {}", output.option, output.path.string()));
  }
}

std::vector<std::string> words_of(const Option& option) {
  if (const auto* const list = std::get_if<std::vector<std::string>*>(&option.value)) return **list;
  const auto* const word = std::get_if<std::string*>(&option.value);
  return word == nullptr || (*word)->empty() ? std::vector<std::string>() : std::vector{**word};
}

}  // namespace

void check_outputs(const Syntax& syntax) {
  std::vector<Destination> outputs = runtime::outputs_of_environment();
  std::vector<std::string> inputs;
  if (syntax.after_dashes != nullptr) inputs = *syntax.after_dashes;
  for (const Option& option : syntax.options) {
    const bool names_files = option.value_name.find("FILE") != std::string::npos || option.value_name == "PATH";
    for (const std::string& word : words_of(option)) {
      if (option.writes) {
        outputs.push_back({option.names.substr(option.names.rfind(',') + 1), word, *option.writes});
        if (option.writes != OutputKind::profile_folder) expect_writable(outputs.back());
      } else if (names_files) {
        inputs.push_back(word);
      }
    }
  }
  guard_outputs(outputs, inputs);
}

}  // namespace ascsim::cli
