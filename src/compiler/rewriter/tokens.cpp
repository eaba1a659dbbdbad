#include "compiler/rewriter/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "base/error.h"

namespace ascsim::compiler::rewriter {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 30;
// How far template arguments may stretch, in tokens outside brackets. It keeps the rewriter linear.
constexpr int kMaxAngleSteps = 512;
constexpr auto kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_part(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

// Each of these measures the token at the start of `text`.

size_t quoted_length(std::string_view text) {
  size_t i = 1;
  while (i < text.size() && text[i] != text[0] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return std::min(text.size(), i < text.size() && text[i] == '\n' ? i : i + 1);
}

size_t raw_string_length(std::string_view text) {
  const size_t open = text.substr(0, 18).find('(');
  if (open == kNowhere) return quoted_length(text);
  const size_t close = text.find(fmt::format("){}\"", text.substr(1, open - 1)), open);
  return close == kNowhere ? text.size() : close + open + 1;
}

size_t number_length(std::string_view text) {
  size_t i = 1;
  for (; i < text.size(); ++i) {
    const char c = text[i], before = static_cast<char>(text[i - 1] | 0x20);
    const bool sign = (c == '+' || c == '-') && (before == 'e' || before == 'p');
    const bool separator = c == '\'' && i + 1 < text.size() && is_name_part(text[i + 1]);
    if (!is_name_part(c) && c != '.' && !sign && !separator) break;
  }
  return i;
}

size_t punctuation_length(std::string_view text) {
  if (text.size() < 2) return 1;
  if (text.starts_with("<<=") || text.starts_with(">>=") || text.starts_with("...") || text.starts_with("<=>"))
    return 3;
  if (text[1] == '=' && std::string_view("+-*/%&|^<>=!").find(text[0]) != kNowhere) return 2;
  if (text[1] == text[0] && std::string_view(":+-&|<").find(text[0]) != kNowhere) return 2;
  return text.starts_with("->") ? 2 : 1;
}

Token first_token(std::string_view text) {
  using Kind = Token::Kind;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {text.substr(0, number_length(text)), Kind::literal};
  }
  if (text[0] == '"' || text[0] == '\'') return {text.substr(0, quoted_length(text)), Kind::literal};
  size_t length = 0;
  while (length < text.size() && is_name_part(text[length])) ++length;
  if (length == 0) return {text.substr(0, punctuation_length(text)), Kind::punctuation};
  const Token name = {text.substr(0, length), Kind::name};
  if (text.substr(length).starts_with('"') && name.is_any({"R", "LR", "uR", "UR", "u8R"})) {
    return {text.substr(0, length + raw_string_length(text.substr(length))), Kind::literal};
  }
  return name;
}

struct LineMarker {
  uint32_t line = 0;
  std::string file;
  bool system = false;
};

// # 12 "file" 1 3
std::optional<LineMarker> parse_marker(std::string_view text) {
  const size_t open = text.find('"'), close = text.rfind('"');
  if (!text.starts_with("# ") || open == close || !is_digit(text[2])) return {};
  LineMarker marker;
  std::from_chars(text.data() + 2, text.data() + open, marker.line);
  marker.system = text.find('3', close) != kNowhere;
  for (size_t i = open + 1; i < close; ++i) {
    if (text[i] != '\\') {
      marker.file += text[i];
    } else if (unsigned byte = 0;
               i + 3 < close && std::from_chars(&text[i + 1], &text[i + 4], byte, 8).ec == std::errc()) {
      marker.file += static_cast<char>(byte);
      i += 3;
    } else {
      ++i;
      marker.file += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
    }
  }
  return marker;
}

// A literal of the same value without line breaks, or the blanks that an erased one has left.
std::string on_one_line(std::string_view token) {
  const size_t quote = token.find_first_of("\"'"), open = token.find('('), close = token.rfind(')');
  if (quote == kNowhere) return " ";
  const bool raw = quote > 0 && open < close && close != kNowhere;
  std::string text;
  for (const char c : raw ? token.substr(open + 1, close - open - 1) : token) {
    if (c != '\n') {
      text += raw && (c == '"' || c == '\\') ? std::string{'\\', c} : std::string{c};
    } else if (raw) {
      text += "\\n";
    } else if (text.ends_with('\\')) {
      text.pop_back();
    }
  }
  return raw ? fmt::format("{}\"{}\"", token.substr(0, quote - 1), text) : text;
}

bool ends_template_arguments(const Token& token) { return token.text.empty() || token.is_any({";", "=", "{", "}"}); }

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> texts) const {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

Tokens::Tokens(std::string_view text) : text_(text) {
  if (text.size() > kMaxTextBytes) throw Error("a source is over 1 GiB after preprocessing");
  uint32_t file = 0, line = 1;
  bool line_start = true;
  while (!text.empty()) {
    size_t length = 1;
    if (text[0] == '\n') {
      ++line;
      line_start = true;
    } else if (text[0] == '#' && line_start) {
      length = std::min(text.find('\n'), text.size());
      read_directive(text.substr(0, length), file, line);
    } else if (static_cast<uint8_t>(text[0]) > ' ') {
      Token token = first_token(text);
      token.file = file;
      token.line = line;
      tokens_.push_back(token);
      length = token.text.size();
      if (token.kind == Token::Kind::literal) line += std::count(token.text.begin(), token.text.end(), '\n');
      line_start = false;
    }
    text.remove_prefix(length);
  }
  pair_brackets();
}

void Tokens::read_directive(std::string_view directive, uint32_t& file, uint32_t& line) {
  if (directive.starts_with("#define ") || directive.starts_with("#undef ")) {
    definitions_.push_back(directive);
  } else if (const auto marker = parse_marker(directive)) {
    const auto [known, added] = file_numbers_.emplace(marker->file, files_.size());
    if (added) files_.push_back(marker->file);
    file = known->second;
    line = marker->line - 1;
  }
}

void Tokens::pair_brackets() {
  std::vector<Index> open;
  for (Index i = 0; i < size(); ++i) {
    if (tokens_[i].kind != Token::Kind::punctuation) continue;
    if (tokens_[i].opens()) open.push_back(i);
    if (!tokens_[i].closes()) continue;
    const char expected = tokens_[i] == ")" ? '(' : tokens_[i] == "]" ? '[' : '{';
    if (open.empty() || tokens_[open.back()].text[0] != expected) {
      balanced_ = false;
      continue;
    }
    tokens_[i].partner = open.back();
    tokens_[open.back()].partner = i;
    open.pop_back();
  }
  balanced_ = balanced_ && open.empty();
}

Index Tokens::closing_angle(Index less) const {
  const Tokens& t = *this;
  const bool parameters = t[less - 1] == "template";
  Index i = less;
  for (int depth = 0, steps = 0; steps < kMaxAngleSteps; ++steps, i = next(i)) {
    const bool allowed = (t[i] == "=" && parameters) || (t[i] == "{" && t[t[i].partner + 1].is_any({",", ">"}));
    if (t[i].closes() || (ends_template_arguments(t[i]) && !allowed)) break;
    if (t[i] == "<" && (i == less || t[i - 1].is_name())) ++depth;
    if (t[i] == ">" && --depth <= 0) return i;
  }
  return kNone;
}

Index Tokens::opening_angle(Index greater) const {
  const Tokens& t = *this;
  Index i = greater;
  for (int depth = 0, steps = 0; steps < kMaxAngleSteps; ++steps, --i) {
    if (t[i].closes() && t[i].partner != kNone) {
      i = t[i].partner;
    } else if (t[i].opens() || ends_template_arguments(t[i])) {
      break;
    } else if (t[i] == ">") {
      ++depth;
    } else if (t[i] == "<" && --depth <= 0) {
      return i;
    }
  }
  return kNone;
}

Index Tokens::find(TokenRange range, std::string_view text) const {
  for (Index i = range.begin; i < range.end; i = next(i)) {
    if ((*this)[i] == text) return i;
  }
  return range.end;
}

bool Tokens::mentions(TokenRange range, std::string_view text) const {
  for (Index i = range.begin; i < range.end; ++i) {
    if ((*this)[i] == text) return true;
  }
  return false;
}

std::vector<TokenRange> Tokens::items(TokenRange range) const {
  std::vector<TokenRange> pieces;
  Index begin = range.begin;
  for (Index i = begin; i < range.end; i = next(i)) {
    if ((*this)[i] == "<") i = std::max(i, closing_angle(i));
    if ((*this)[i] != ",") continue;
    pieces.push_back({begin, i});
    begin = i + 1;
  }
  if (begin < range.end) pieces.push_back({begin, range.end});
  return pieces;
}

std::string Tokens::spelling(TokenRange range, bool edited) const {
  std::string text;
  for (Index i = std::max(range.begin, 0); i < std::min(range.end, size()); ++i) {
    const std::string_view token = tokens_[i].text;
    if (i > range.begin && (*this)[i - 1].text.end() != token.begin()) text += ' ';
    const auto edit = edited ? edits_.find(i) : edits_.end();
    const std::string_view now =
        edit == edits_.end() || edit->second.replacement.empty() ? token : edit->second.replacement;
    text += now.find('\n') == kNowhere ? std::string(now) : on_one_line(now);
  }
  return text;
}

std::string Tokens::site(Index i) const {
  return fmt::format("::ascsim::isa::Site::here({}, {})", string_literal(files_[(*this)[i].file]), (*this)[i].line);
}

void Tokens::erase(Index i) {
  std::string blanks((*this)[i].text);
  for (char& c : blanks) c = c == '\n' ? c : ' ';
  replace(i, std::move(blanks));
}

void Tokens::erase(TokenRange range) {
  for (Index i = range.begin; i < range.end; ++i) erase(i);
}

std::string Tokens::edited_text() const {
  std::string text;
  const char* done = text_.data();
  for (const auto& [i, edit] : edits_) {
    if (i < 0 || i >= size()) continue;
    const std::string_view token = tokens_[i].text;
    text.append(done, token.data()).append(edit.before);
    text.append(edit.replacement.empty() ? token : edit.replacement).append(edit.after);
    done = token.data() + token.size();
  }
  return text.append(done, text_.data() + text_.size());
}

std::string without_definitions(std::string_view text) {
  std::string kept;
  const char* done = text.data();
  const Tokens tokens(text);
  for (const std::string_view line : tokens.definitions()) {
    kept.append(done, line.data());
    done = line.data() + line.size();
  }
  return kept.append(done, text.data() + text.size());
}

std::vector<std::string> user_files(std::string_view text) {
  std::set<std::string> files;
  for (size_t at = 0; (at = text.find("\n# ", at)) != kNowhere;) {
    ++at;
    const auto marker = parse_marker(text.substr(at, text.find('\n', at) - at));
    if (marker && !marker->system) files.insert(marker->file);
  }
  return {files.begin(), files.end()};
}

}  // namespace ascsim::compiler::rewriter
