#include "project/sources/source_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/tokens.h"
#include "project/sources/archive.h"

namespace ascsim::op {
namespace {

constexpr uintmax_t kMaxSourceBytes = 64 << 20;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

std::string read_source(const fs::path& path) {
  std::error_code failure;
  const uintmax_t bytes = fs::file_size(path, failure);
  if (failure) throw Error(fmt::format("cannot read {}: {}", path.string(), failure.message()));
  if (bytes > kMaxSourceBytes) throw Error(fmt::format("{} is over {} MB", path.string(), kMaxSourceBytes >> 20));
  return read_file(path);
}

SourceText::SourceText(const fs::path& path, std::vector<fs::path> folders, const std::vector<std::string>& flags) {
  files_.push_back(fs::weakly_canonical(path));
  with_paths(flags, [&](const fs::path& named) {
    std::error_code unreadable;
    return fs::is_regular_file(named, unreadable) ? files_.emplace_back(fs::canonical(named))
                                                  : folders.emplace_back(named);
  });
  for (size_t i = 0; i < files_.size(); ++i) add(fs::path(files_[i]), folders);  // It appends to files_.
}

void SourceText::add(const fs::path& path, const std::vector<fs::path>& folders) {
  const auto include = [&](std::string_view name) {
    std::error_code unreadable;
    for (size_t i = 0; i <= folders.size(); ++i) {
      const fs::path candidate = (i == 0 ? path.parent_path() : folders[i - 1]) / name;
      if (!fs::is_regular_file(candidate, unreadable)) continue;
      spellings_.push_back(candidate);
      if (fs::path file = fs::canonical(candidate); std::ranges::count(files_, file) == 0)
        files_.push_back(std::move(file));
      return;
    }
  };
  first_tokens_.push_back(tokens_.size());
  const std::string source = read_source(path);
  for (const compiler::Token& token : compiler::tokens_of(source)) {
    const bool after_include = tokens_.size() >= 2 && tokens_.back() == "include" && tokens_.end()[-2] == "#";
    if (after_include && token.text.size() > 2) include(token.text.substr(1, token.text.size() - 2));
    if (token.is_word()) words_.emplace(token.text);
    tokens_.emplace_back(token.text);
  }
}

fs::path SourceText::file_of(std::string_view word) const {
  const size_t token = std::ranges::find(tokens_, word) - tokens_.begin();
  if (token == tokens_.size()) return {};
  return files_[std::ranges::upper_bound(first_tokens_, token) - first_tokens_.begin() - 1];
}

std::vector<std::string> SourceText::arguments_at(size_t open) const {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (size_t i = open + 1; i < tokens_.size() && (depth > 0 || tokens_[i] != ")"); ++i) {
    const std::string& token = tokens_[i];
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    std::string& argument = arguments.back();
    if (token == "," && depth == 0) {
      arguments.emplace_back();
    } else {
      argument +=
          !argument.empty() && is_word_character(argument.back()) && is_word_character(token[0]) ? " " + token : token;
    }
  }
  return arguments;
}

std::vector<std::vector<std::string>> SourceText::calls(std::string_view name) const {
  std::vector<std::vector<std::string>> found;
  for (size_t i = 1; i + 1 < tokens_.size(); ++i) {
    if (tokens_[i] == name && tokens_[i + 1] == "(" && tokens_[i - 1] != "define") found.push_back(arguments_at(i + 1));
  }
  return found;
}

std::vector<KernelEntry> SourceText::kernels() const {
  std::vector<KernelEntry> entries;
  for (size_t i = 1; i < tokens_.size(); ++i) {
    if (tokens_[i] != "__global__" || tokens_[i - 1] == "define") continue;
    // The name is the first word before a parenthesis that is no qualifier such as __mix__(1, 2).
    size_t name = i + 1;
    while (name + 1 < tokens_.size() && tokens_[name] != ";" &&
           (tokens_[name + 1] != "(" || tokens_[name].starts_with("__") || !is_word_character(tokens_[name][0]))) {
      ++name;
    }
    if (name + 1 >= tokens_.size() || tokens_[name] == ";") continue;

    KernelEntry& entry = entries.emplace_back();
    entry.name = tokens_[name];
    for (size_t before = name; before-- > 0 && tokens_[before] != ";" && tokens_[before] != "}";) {
      entry.is_template |= tokens_[before] == "template";
    }
    for (const std::string& parameter : arguments_at(name + 1)) {
      const auto word = std::find_if_not(parameter.rbegin(), parameter.rend(), is_word_character).base();
      if (word == parameter.begin() || parameter.find('#') != std::string::npos) {
        entry.parameters.clear();
        break;
      }
      entry.parameters.emplace_back(word, parameter.end());
    }
  }
  return entries;
}

}  // namespace ascsim::op
