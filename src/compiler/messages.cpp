#include "compiler/messages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <set>

#include "base/installation.h"
#include "sim/soc/names.h"

namespace ascsim::compiler {
namespace {

// FILE:LINE[:COLUMN]: TEXT
std::optional<Diagnostic> parse_line(std::string_view line) {
  for (size_t colon = 0; (colon = line.find(':', colon + 1)) != std::string_view::npos;) {
    Diagnostic message;
    const auto [end, error] = std::from_chars(line.data() + colon + 1, line.data() + line.size(), message.line);
    const size_t text = line.find(": ", end - line.data());
    if (error != std::errc() || text == std::string_view::npos || *end != ':') continue;
    message.file = line.substr(0, colon);
    message.text = line.substr(std::min(line.find_first_not_of(' ', text + 1), line.size()));
    return line.starts_with(' ') ? std::nullopt : std::optional(message);
  }
  return {};
}

bool remove_prefix(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

// What a failed static_assert says, in the words of g++ or clang.
std::optional<std::string> assertion_text(std::string text) {
  if (remove_prefix(text, "error: static assertion failed: ")) return text;
  if (!text.starts_with("error: static_assert failed") && !text.starts_with("error: static assertion failed"))
    return {};
  if (const size_t quote = text.find("' \""); quote != std::string::npos) {
    return text.substr(quote + 3, text.size() - quote - 4);
  }
  const size_t colon = text.find("': ");
  return colon == std::string::npos ? std::nullopt : std::optional(text.substr(colon + 3));
}

// The documented name that an error of g++ or clang finds undeclared, if ascsim lacks it.
std::string_view missing_name(std::string_view text) {
  constexpr std::string_view kPhrases[] = {"not a member of",   "not declared",      "not been declared",
                                           "does not name",     "no member named",   "not a namespace",
                                           "undeclared",        "no template named", "no type named",
                                           "unknown type name", "no arguments to"};
  if (std::ranges::none_of(kPhrases, [&](std::string_view phrase) { return text.find(phrase) != text.npos; }))
    return {};
  text = text.substr(0, text.find("did you mean"));
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), in_word)) != text.end();) {
    const std::string_view word(at, std::find_if_not(at, text.end(), in_word));
    // The compiler's own words stand after a space, and names after a quote or a scope.
    if (at != text.begin() && at[-1] != ' ' && !soc::family_of(soc::missing_names(), word).empty()) return word;
    at += word.size();
  }
  return {};
}

// One line for each such name. What else the compiler says follows from them.
std::string missing_names_in(const std::vector<Diagnostic>& messages) {
  std::set<std::string_view> seen;
  int first_line = 0;
  std::string lines;
  for (const Diagnostic& message : messages) {
    const std::string_view name = missing_name(message.text);
    if (lines.empty() && message.text.starts_with("error: ")) {
      // The name may come second among the errors of the first faulty line.
      if (first_line != 0 && message.line != first_line) break;
      first_line = message.line;
    }
    if (name.empty() || !seen.insert(name).second) continue;
    lines += fmt::format("{}:{}: error: ascsim does not implement {} ({}) [not-implemented]\n", message.file,
                         message.line, name, soc::family_of(soc::missing_names(), name));
  }
  return lines;
}

}  // namespace

std::vector<Diagnostic> errors_in(std::string_view output) {
  std::vector<Diagnostic> errors;
  for (const std::string& line : split(output, '\n')) {
    std::optional<Diagnostic> message = parse_line(line);
    if (message && (remove_prefix(message->text, "error: ") || remove_prefix(message->text, "fatal error: "))) {
      errors.push_back(std::move(*message));
    }
  }
  return errors;
}

std::string condensed(const std::string& output) {
  std::vector<Diagnostic> messages;
  for (const std::string& line : split(output, '\n')) {
    if (auto message = parse_line(line)) messages.push_back(std::move(*message));
  }
  const auto is_error = [&](size_t i) { return messages[i].text.starts_with("error: "); };
  std::string lines = missing_names_in(messages);
  if (!lines.empty()) return lines;
  for (size_t i = 0, previous = 0; i < messages.size(); ++i) {
    if (!is_error(i)) continue;
    const std::optional<std::string> text = assertion_text(messages[i].text);
    if (!text || !is_ours(messages[i].file)) {
      if (lines.empty()) return output;
      continue;
    }
    // g++ lists the chain of instantiations before the error, and clang after it.
    std::optional<Diagnostic> call;
    for (size_t j = previous; j < i && !call; ++j) {
      if (messages[j].text.starts_with("required ") && !is_ours(messages[j].file)) call = messages[j];
    }
    for (size_t j = i + 1; j < messages.size() && !is_error(j) && !call; ++j) {
      if (messages[j].text.starts_with("note: in instantiation") && !is_ours(messages[j].file)) call = messages[j];
    }
    if (call) lines += fmt::format("{}:{}: error: {}\n", call->file, call->line, *text);
    previous = i;
  }
  return lines.empty() ? output : lines;
}

}  // namespace ascsim::compiler
