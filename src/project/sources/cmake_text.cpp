#include "project/sources/cmake_text.h"

#include <algorithm>

#include "base/text.h"
#include "project/sources/source_text.h"

namespace ascsim::op {
namespace {

constexpr std::string_view kKeywords[] = {"COMPUTE_UNIT", "OPTIONS", "OP_TYPE", "KERNEL_DIR",      "KERNEL_FILE",
                                          "SRC",          "PACKAGE", "OUT_DIR", "COMPILE_OPTIONS", "JOIN_OP_DEF"};

struct Word {
  std::string text;  // Without its quotes.
  bool is_parenthesis = false;
};

std::vector<Word> words_of(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<Word> words(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      words.back().text += text[++i];
    } else if (c == '"') {
      quoted = !quoted;
    } else if (quoted || std::string_view(" \t\r\n()#").find(c) == std::string_view::npos) {
      words.back().text += c;
    } else {
      if (const std::string_view end = text.substr(i, 3) == "#[[" ? "]]" : "\n"; c == '#') {
        i = std::min(text.find(end, i), text.size()) + end.size() - 1;
      }
      if (c == '(' || c == ')') words.push_back({{c}, true});
      words.emplace_back();
    }
  }
  std::erase_if(words, [](const Word& word) { return word.text.empty(); });
  return words;
}

void replace_all(std::string& text, std::string_view from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

std::vector<std::string> cmake_list(std::string_view text) {
  std::vector<std::string> items(1);
  for (const char c : text) c == ';' ? items.emplace_back() : items.back() += c;
  std::erase(items, "");
  return items;
}

std::vector<std::string> CMakeCommand::values(std::string_view keyword) const {
  const auto at = std::ranges::find(arguments, keyword);
  if (at == arguments.end()) return {};
  return {at + 1, std::find_first_of(at + 1, arguments.end(), std::begin(kKeywords), std::end(kKeywords))};
}

CMakeText::CMakeText(const fs::path& path, const fs::path& root) {
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return;
  std::string name;
  int parentheses = 0, conditions = 0;
  for (auto& [word, is_parenthesis] : words_of(read_source(path))) {
    if (is_parenthesis && word == "(" && parentheses++ == 0) {
      name = lower_cased(name);
      conditions += static_cast<int>(name == "if") - static_cast<int>(name == "endif");
      commands_.push_back({name, {}, conditions > 0});
    } else if (is_parenthesis && word == ")") {
      parentheses = std::max(parentheses - 1, 0);
    } else if (parentheses == 0) {
      name = word;
    } else {
      for (const char* here : {"${CMAKE_CURRENT_SOURCE_DIR}", "${CMAKE_CURRENT_LIST_DIR}"})
        replace_all(word, here, path.parent_path());
      for (const char* top : {"${CMAKE_SOURCE_DIR}", "${PROJECT_SOURCE_DIR}"}) replace_all(word, top, root);
      std::ranges::move(cmake_list(word), std::back_inserter(commands_.back().arguments));
    }
  }
}

bool CMakeText::calls(std::string_view name) const {
  return std::ranges::find(commands_, name, &CMakeCommand::name) != commands_.end();
}

}  // namespace ascsim::op
