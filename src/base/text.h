// Helpers for text.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim {

// A file that a person saved as UTF-8, GBK or UTF-16, as UTF-8 with no byte order mark. Other bytes stay as they are.
std::string decoded(std::string_view bytes);
// For a file whose bytes must stay, since they name other files or go to a compiler.
std::string_view without_byte_order_mark(std::string_view bytes);

// Writes control characters and bytes that are not UTF-8 as \xNN, so that users' text cannot drive a terminal.
std::string printable(std::string_view text);
// The bytes as a C++ string literal.
std::string string_literal(std::string_view bytes);
// The text as one word of a POSIX shell.
std::string shell_quoted(const std::string& text);
// For a person to read: only the words that need it are quoted.
std::string shell_command(const std::vector<std::string>& words);

// Without the white space around it.
std::string_view trimmed(std::string_view text);
std::string lower_cased(std::string_view text);
std::string upper_cased(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

// Nothing unless the whole text is one.
template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// The pieces between separators that are not empty.
std::vector<std::string> split(std::string_view text, char separator);
// Every piece, trimmed. Blank text has none.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

template <typename T>
void append(std::vector<T>& list, const std::type_identity_t<std::vector<T>>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// "3,17": where an element lies in a dense tensor.
std::string index_of(uint64_t element, const std::vector<int64_t>& shape);

}  // namespace ascsim
