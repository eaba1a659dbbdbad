#include "base/text.h"

#include <fmt/core.h>
#include <iconv.h>

#include <fmt/format.h>
#include <algorithm>
#include <cstring>

namespace ascsim {
namespace {

// Nothing unless the bytes are text in that encoding.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() / 2 * 3 + 1, 0);
  char *from = const_cast<char*>(bytes.data()), *to = text.data();
  size_t from_left = bytes.size(), to_left = text.size();
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  text.resize(text.size() - to_left);
  return from_left == 0 && text.find('\0') == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
}

// The length of the printable character that starts the text, or 0.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead == '\t' || (lead >= 0x20 && lead != 0x7f) ? 1 : 0;
  const size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
  if (length == 0 || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr uint32_t kLowest[] = {0, 0, 0xa0, 0x800, 0x10000};  // Below 0xa0 lie further control characters.
  return code >= kLowest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

}  // namespace

// No library that detects encodings will do: in a file with a few Chinese words, they take GBK for something else.
std::string decoded(std::string_view bytes) {
  for (const char* const encoding : {"UTF-8", "GB18030", "UTF-16"}) {
    // Nearly any bytes are valid UTF-16, but a file in it has zero bytes, and no other text does.
    if (contains(encoding, "16") && bytes.find('\0') == std::string_view::npos) break;
    if (const auto text = to_utf8(bytes, encoding)) return std::string(without_byte_order_mark(*text));
  }
  return std::string(bytes);
}

std::string_view without_byte_order_mark(std::string_view bytes) {
  constexpr std::string_view kMark = "\ufeff";
  while (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  return bytes;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    result += length != 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(length != 0 ? length : 1);
  }
  return result;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  }
  return literal + '"';
}

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_-+=,./:", c) != nullptr; };
  std::string line;
  for (const std::string& word : words) {
    line += (line.empty() ? "" : " ") + (!word.empty() && std::ranges::all_of(word, plain) ? word : shell_quoted(word));
  }
  return line;
}

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lower_cased(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string upper_cased(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  return upper;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    if (end > begin) pieces.emplace_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (trimmed(text).empty()) return pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string index_of(uint64_t element, const std::vector<int64_t>& shape) {
  std::vector<uint64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) index[axis] = element % shape[axis];
  return fmt::to_string(fmt::join(index, ","));
}

}  // namespace ascsim
