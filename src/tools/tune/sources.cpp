#include "tools/tune/sources.h"

#include <algorithm>
#include <utility>
#include "compiler/tokens.h"

namespace ascsim::tune {
namespace {

constexpr size_t kLongestExpression = 512;  // Tokens.

bool is_name(std::string_view token) {
  return !token.empty() && (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_');
}

bool is_any(std::string_view token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token) != texts.end();
}

}  // namespace

// Reads one file into the tables.
class Scanner {
 public:
  Scanner(Sources& sources, const fs::path& file, std::string_view text)
      : sources_(sources), file_(file), text_(text) {}

  void scan(std::map<std::string, std::vector<SourceSpan>>& variables) {
    tokenise();
    int parentheses = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view token = tokens_[i];
      parentheses = token == ";" ? 0 : std::max(0, parentheses + (token == "(") - (token == ")"));
      if (is_any(token, {"const", "constexpr"}) && parentheses == 0) {
        read_constants(i + 1);
      } else if (token == "<<<") {
        add(sources_.block_counts_, i + 1);
      } else if (is_any(token, {"SetBlockDim", "SetSimdNumBlocks"}) && at(i + 1) == "(") {
        add(sources_.block_counts_, i + 2);
      } else if (token.starts_with("set_") && at(i + 1) == "(" && is_any(at(i - 1), {".", "->"})) {
        add(sources_.assignments_[std::string(token.substr(4))], i + 2);
      } else if (is_name(token) && at(i + 1) == "=" && is_any(at(i - 1), {".", "->"})) {
        add(sources_.assignments_[std::string(token)], i + 2);
      } else if (is_name(token) && at(i + 1) == "=" && at(i + 3) == ";" && integer_of(at(i + 2)) &&
                 is_name(at(i - 1)) && at(i - 1) != "else" && is_any(at(i - 2), {"", ";", "{", "}", "static"})) {
        add(variables[std::string(token)], i + 2);
      }
    }
  }

 private:
  std::string_view at(size_t index) const { return index < tokens_.size() ? tokens_[index] : std::string_view(); }

  SourceSpan place_of(std::string_view first, std::string_view last) const {
    return {file_, static_cast<size_t>(first.data() - text_.data()), {first.data(), last.data() + last.size()}};
  }

  // Directives do not go into tokens_.
  void tokenise() {
    std::vector<std::string_view> directive;
    for (const auto& [token, role] : compiler::tokens_of(text_)) {
      using Role = compiler::Token::Role;
      if (role != Role::directive) read_directive(std::exchange(directive, {}));
      (role == Role::code ? tokens_ : directive).push_back(token);
      if (is_name(token)) ++sources_.mentions_[std::string(token)];
    }
    read_directive(directive);
  }

  void read_directive(const std::vector<std::string_view>& words) {
    if (words.size() < 4 || words[1] != "define") return;
    const bool takes_arguments = words[3] == "(" && words[3].data() == words[2].data() + words[2].size();
    if (!takes_arguments) sources_.definitions_[std::string(words[2])].push_back(place_of(words[3], words.back()));
  }

  // The token after the expression that starts at `begin`; `begin` itself if there is none.
  size_t end_of_expression(size_t begin) const {
    int depth = 0, angles = 0;
    for (size_t i = begin; i < std::min(tokens_.size(), begin + kLongestExpression); ++i) {
      const std::string_view token = tokens_[i];
      depth += is_any(token, {"(", "[", "{"}) - is_any(token, {")", "]", "}"});
      if (depth == 0) angles += (token == "<") - (token == ">") - 2 * (token == ">>");
      // After a `<`, a comma may be between a template's arguments, unless another declarator follows.
      const bool separates = token == "," && (angles <= 0 || at(i + 2) == "=");
      if (depth < 0 || (depth == 0 && (separates || token == ";" || token == ">>>"))) return i;
    }
    return begin;
  }

  size_t add(std::vector<SourceSpan>& places, size_t begin) const {
    const size_t end = end_of_expression(begin);
    if (end == begin) return end;
    SourceSpan place = place_of(tokens_[begin], tokens_[end - 1]);
    // `constexpr const int n = 1` comes here twice.
    if (places.empty() || places.back().offset != place.offset || places.back().file != file_) {
      places.push_back(std::move(place));
    }
    return end;
  }

  void read_constants(size_t first) {
    if (is_any(at(first - 2), {"<", ","})) return;  // A template's parameter.
    size_t name = first;
    while (name < first + kLongestExpression && (is_name(at(name + 1)) || at(name + 1) == "::")) ++name;
    if (name == first && at(first - 2) == ")") return;  // A member function's `const override`.
    while (is_name(at(name)) && is_any(at(name + 1), {"=", "{"})) {
      const size_t end = add(sources_.definitions_[std::string(at(name))], name + 2);
      const size_t after = at(name + 1) == "{" ? end + 1 : end;
      if (at(after) != ",") return;
      name = after + 1;
    }
  }

  Sources& sources_;
  const fs::path& file_;
  std::string_view text_;
  std::vector<std::string_view> tokens_;
};

Sources::Sources(Files files) : files_(std::move(files)) {
  std::map<std::string, std::vector<SourceSpan>> variables;
  for (const auto& [file, text] : files_) Scanner(*this, file, text).scan(variables);
  std::erase_if(definitions_, [](const auto& entry) { return entry.second.empty(); });
  // A tiling field's default is not what the kernel gets.
  std::erase_if(variables, [&](const auto& entry) { return assignments_.contains(entry.first); });
  definitions_.merge(variables);
}

size_t Sources::mentions(const std::string& name) const {
  const auto found = mentions_.find(name);
  return found == mentions_.end() ? 0 : found->second;
}

std::vector<SourceSpan> Sources::block_counts() const { return block_counts_; }

std::vector<SourceSpan> Sources::assignments(std::string_view field) const {
  const auto found = assignments_.find(std::string(field.substr(field.rfind('.') + 1)));
  return found == assignments_.end() ? std::vector<SourceSpan>() : found->second;
}

std::vector<Edit> Sources::edits_for(const Values& constants) const {
  std::vector<Edit> edits;
  for (const auto& [name, value] : constants) {
    for (const SourceSpan& place : definitions_.at(name)) edits.push_back({place, value});
  }
  return edits;
}

Files Sources::edited(std::vector<Edit> edits) const {
  Files files = files_;
  std::ranges::sort(edits, std::greater(), [](const Edit& edit) { return edit.place.offset; });
  for (const auto& [place, value] : edits) {
    std::string replacement = value;
    for (size_t at = 0; (at = place.text.find('\n', at)) != std::string::npos; ++at) {
      replacement += at > 0 && place.text[at - 1] == '\r' ? "\r\n" : "\n";
    }
    std::string& text = files.at(place.file);
    if (text.compare(place.offset, place.text.size(), place.text) == 0) {
      text.replace(place.offset, place.text.size(), replacement);
    }
  }
  return files;
}

}  // namespace ascsim::tune
