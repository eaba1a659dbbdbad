#include "compiler/torch_headers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/tokens.h"

namespace ascsim::compiler {
namespace {

// Each includes those after it.
constexpr std::array<std::string_view, 4> kUmbrellas = {"torch/extension.h", "torch/torch.h", "torch/all.h",
                                                        "ATen/ATen.h"};

bool configures_torch(std::string_view macro) {
  return !macro.starts_with("TORCH_EXTENSION_NAME") &&
         starts_with_one_of(macro, {"TORCH_", "C10_", "AT_", "USE_", "PYBIND11_", "Py_", "NDEBUG"});
}

// The widest one that is included under no condition, and before the source sets any of their macros.
std::string_view umbrella_of(std::string_view source) {
  if (std::ranges::none_of(kUmbrellas, [&](std::string_view name) { return contains(source, name); })) return {};
  const std::vector<Token> tokens = tokens_of(source);
  auto widest = kUmbrellas.end();
  int conditions = 0;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].role != Token::Role::hash) continue;
    const std::string_view directive = tokens[i + 1].text, subject = tokens[i + 2].text;
    conditions += directive.starts_with("if") ? 1 : directive == "endif" ? -1 : 0;
    if ((directive == "define" || directive == "undef") && configures_torch(subject)) break;
    if (directive == "include" && conditions == 0)
      widest = std::find(kUmbrellas.begin(), widest, subject.substr(1, subject.size() - 2));
  }
  return widest != kUmbrellas.end() ? *widest : "";
}

bool holds(const fs::path& folder, std::string_view header) {
  std::error_code unreadable;
  return fs::exists(folder / header, unreadable);
}

}  // namespace

TorchHeaders torch_headers_of(std::string_view source, const std::vector<std::string>& flags) {
  const std::string_view umbrella = umbrella_of(source);
  if (umbrella.empty()) return {};
  TorchHeaders headers;
  std::vector<std::string> macros;
  bool found = false;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (starts_with_one_of(flag, {"-D", "-U"}) && configures_torch(flag.substr(2))) {
      std::erase(macros, flag);
      macros.push_back(flag);
    }
    const bool is_system = flag == "-isystem" && i + 1 < flags.size();
    if (!is_system && !flag.starts_with("-I")) continue;
    const fs::path folder = fs::absolute(is_system ? flags[++i] : flag.substr(2));
    found |= holds(folder, umbrella);
    const auto is_there = [&](std::string_view header) { return holds(folder, header); };
    if (std::ranges::any_of(kUmbrellas, is_there) || is_there("pybind11") || is_there("Python.h"))
      append(headers.search,
             is_system ? std::vector<std::string>{"-isystem", folder} : std::vector{"-I" + folder.string()});
  }
  if (!found) return {};
  // The declaration is for Precompiling, in the translator.
  headers.text = Flags(macros).late_macros + fmt::format("#include <{}>\nextern int ascsim_end_of_torch;\n", umbrella);
  return headers;
}

}  // namespace ascsim::compiler
