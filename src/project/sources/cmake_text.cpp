#include "project/sources/cmake_text.h"

#include <algorithm>
#include <map>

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

using Variables = std::map<std::string, std::string>;

// Those whose values are not known stay as they are.
std::string expanded(std::string word, const Variables& variables) {
  for (const auto& [name, value] : variables) {
    const std::string use = "${" + name + "}";
    for (size_t at = word.find(use); at != std::string::npos; at = word.find(use, at + value.size()))
      word.replace(at, use.size(), value);
  }
  return word;
}

// Only absolute paths are followed: an author's other variables may be meant to be overridden.
void note_path(const CMakeCommand& command, Variables& variables) {
  const std::vector<std::string>& words = command.arguments;
  if ((command.name != "set" && command.name != "get_filename_component") || words.empty()) return;
  const bool is_plain = command.name == "set" ? words.size() == 2 : words.size() == 3 && words[2] == "ABSOLUTE";
  variables.erase(words[0]);
  if (is_plain && !command.conditional && words[1].starts_with('/')) variables[words[0]] = words[1];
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
  Variables variables = {{"CMAKE_CURRENT_SOURCE_DIR", path.parent_path()},
                         {"CMAKE_CURRENT_LIST_DIR", path.parent_path()},
                         {"CMAKE_SOURCE_DIR", root},
                         {"PROJECT_SOURCE_DIR", root}};
  std::string name;
  int parentheses = 0, conditions = 0;
  for (auto& [word, is_parenthesis] : words_of(read_source(path))) {
    if (is_parenthesis && word == "(" && parentheses++ == 0) {
      name = lower_cased(name);
      conditions += static_cast<int>(name == "if") - static_cast<int>(name == "endif");
      commands_.push_back({name, {}, conditions > 0});
    } else if (is_parenthesis && word == ")") {
      if (parentheses == 1) note_path(commands_.back(), variables);
      parentheses = std::max(parentheses - 1, 0);
    } else if (parentheses == 0) {
      name = word;
    } else {
      std::ranges::move(cmake_list(expanded(word, variables)), std::back_inserter(commands_.back().arguments));
    }
  }
}

bool CMakeText::calls(std::string_view name) const {
  return std::ranges::find(commands_, name, &CMakeCommand::name) != commands_.end();
}

}  // namespace ascsim::op
