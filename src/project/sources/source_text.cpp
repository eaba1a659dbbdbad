#include "project/sources/source_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "vendor/op_host/prototype.h"

namespace ascsim::op {
namespace {

constexpr uintmax_t kMaxSourceBytes = 64 << 20;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Where the token or the comment that starts at `begin` ends.
size_t end_of_token(std::string_view text, size_t begin, bool after_include) {
  const auto past = [&](std::string_view closer, size_t from) {
    const size_t at = text.find(closer, from);
    return at == std::string_view::npos ? text.size() : at + closer.size();
  };
  const char first = text[begin];
  if (text.substr(begin, 2) == "//") return past("\n", begin);
  if (text.substr(begin, 2) == "/*") return past("*/", begin + 2);
  if (first == '<' && after_include) return past(">", begin);
  size_t end = begin + 1;
  if (first == '"' || first == '\'') {
    while (end < text.size() && text[end] != first && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
  while (is_word_character(first) && end < text.size() &&
         (is_word_character(text[end]) || (is_number && text[end] == '\''))) {
    ++end;
  }
  return end;
}

}  // namespace

std::string read_source(const fs::path& path) {
  std::error_code failure;
  const uintmax_t bytes = fs::file_size(path, failure);
  if (failure) throw Error(fmt::format("cannot read {}: {}", path.string(), failure.message()));
  if (bytes > kMaxSourceBytes) throw Error(fmt::format("{} is over {} MB", path.string(), kMaxSourceBytes >> 20));
  return read_file(path);
}

SourceText::SourceText(const fs::path& path, const std::vector<fs::path>& folders) {
  files_.push_back(fs::weakly_canonical(path));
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
  const std::string_view text = source;
  for (size_t at = 0; at < text.size();) {
    if (static_cast<signed char>(text[at]) <= ' ' || text[at] == '\\') {
      ++at;
      continue;
    }
    const bool after_include = tokens_.size() >= 2 && tokens_.back() == "include" && tokens_.end()[-2] == "#";
    const std::string_view token = text.substr(at, end_of_token(text, at, after_include) - at);
    at += token.size();
    if (token.starts_with("//") || token.starts_with("/*")) continue;
    if (after_include && token.size() > 2) include(token.substr(1, token.size() - 2));
    if (is_word_character(token[0])) words_.emplace(token);
    tokens_.emplace_back(token);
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
