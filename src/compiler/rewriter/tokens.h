// Preprocessed C++ as tokens, and edits that keep every token on its line.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace ascsim::compiler::rewriter {

using Index = int32_t;
inline constexpr Index kNone = -1;

// Tokens from `begin` up to, not including, `end`.
struct TokenRange {
  Index begin = 0, end = 0;

  bool empty() const { return begin >= end; }
};

struct Token {
  enum class Kind : uint8_t { name, literal, punctuation };

  std::string_view text;  // `>` is always a token of its own, for it may close a template's arguments.
  Kind kind = Kind::punctuation;
  uint32_t file = 0, line = 0;
  Index partner = kNone;  // Of a bracket.

  bool operator==(std::string_view other) const { return text == other; }
  bool is_name() const { return kind == Kind::name; }
  bool is_any(std::initializer_list<std::string_view> texts) const;
  bool opens() const { return is_any({"(", "[", "{"}); }
  bool closes() const { return is_any({")", "]", "}"}); }
};

class Tokens {
 public:
  // Takes any bytes, up to 1 GiB. The text must outlive this.
  explicit Tokens(std::string_view text);

  Index size() const { return static_cast<Index>(tokens_.size()); }
  // Out of range, an empty token.
  const Token& operator[](Index i) const { return i >= 0 && i < size() ? tokens_[i] : nothing_; }
  const std::vector<std::string>& files() const { return files_; }
  // Whether every bracket has its partner.
  bool balanced() const { return balanced_; }

  // The token after `i`, or after its partner if it opens a bracket.
  Index next(Index i) const { return std::max(i, (*this)[i].partner) + 1; }
  // The `>` of the template arguments that open at `less`, and the reverse. kNone if it looks like a comparison.
  Index closing_angle(Index less) const;
  Index opening_angle(Index greater) const;
  // The first `text` outside brackets, or range.end.
  Index find(TokenRange range, std::string_view text) const;
  bool mentions(TokenRange range, std::string_view text) const;
  // Splits at the commas outside brackets and template arguments.
  std::vector<TokenRange> items(TokenRange range) const;

  // On one line: with the replacements made so far, or as it was written.
  std::string spelling(TokenRange range, bool edited = true) const;
  // An expression for the isa::Site of a token.
  std::string site(Index i) const;

  void replace(Index i, std::string text) { edits_[i].replacement = std::move(text); }
  void erase(Index i);
  void erase(TokenRange range);
  // Insertions nest: a later one lies inside the earlier ones, if tokens are visited in order.
  void insert_before(Index i, const std::string& text) { edits_[i].before += text; }
  void insert_after(Index i, const std::string& text) { edits_[i].after.insert(0, text); }
  std::string edited_text() const;

  // The #define and #undef lines, without their line ends.
  const std::vector<std::string_view>& definitions() const { return definitions_; }

 private:
  struct Edit {
    std::string before, replacement, after;  // An empty replacement keeps the token.
  };

  void read_directive(std::string_view directive, uint32_t& file, uint32_t& line);
  void pair_brackets();

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<std::string> files_ = {""};
  std::map<std::string, uint32_t> file_numbers_;
  std::vector<std::string_view> definitions_;
  std::map<Index, Edit> edits_;
  Token nothing_;
  bool balanced_ = true;
};

// A C++ string literal of any bytes.

// The text without the #define and #undef lines that the preprocessor's -dD left in it.
std::string without_definitions(std::string_view text);

// The files that the line markers name, but for system headers.
std::vector<std::string> user_files(std::string_view text);

}  // namespace ascsim::compiler::rewriter
