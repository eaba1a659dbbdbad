// JSON as users save it, with the position of every value for error messages.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "operator/prototype.h"

namespace ascsim::op {

inline constexpr size_t kLargestJsonBytes = 2 << 20;
inline constexpr size_t kDeepestJson = 32;

// Every function that finds another kind of value than it needs throws Error, with the position.
struct JsonValue {
  enum class Kind : uint8_t { null, boolean, number, string, list, object };

  Kind kind = Kind::null;
  std::string key;   // In the object that holds it.
  std::string text;  // Of a boolean, a number or a string.
  std::vector<JsonValue> children;
  std::shared_ptr<const std::string> source;  // The file's name, or the option's.
  uint32_t line = 0, column = 0;              // 0 for an option.

  [[noreturn]] void fail(std::string_view message) const;

  // Null if the member is missing or null. Keys match in any letter case.
  const JsonValue* find(std::string_view name) const;
  const JsonValue& at(std::string_view name) const;
  // A list's items; any other value stands for a list of one.
  std::span<const JsonValue> items() const;

  // Without the spaces around it.
  std::string word() const;
  // These also take a quoted value.
  bool boolean() const;
  int64_t integer() const;
  double number() const;
  ge::DataType dtype() const;
  ge::Format format() const;
};

// Takes UTF-8 or UTF-16 with or without a BOM, GBK, any line ends, and comments.
JsonValue read_json_file(const std::filesystem::path& path);
// The same for a file of any number of objects and lists, such as JSON Lines.
std::vector<JsonValue> read_json_values(const std::filesystem::path& path, size_t most_bytes);

// `value`, as the same alternative as `like`. A list may also be a string, "[1, 2]" or "1,2".
AttributeValue to_attribute(const JsonValue& value, const AttributeValue& like);
// The same for text from the command line. `source` starts the errors.
AttributeValue to_attribute(std::string_view text, const AttributeValue& like, std::string source);
// JSON, with bools as true and false. Strings are not quoted.
std::string to_text(const AttributeValue& value);

// The pieces between separators, without the spaces around them. Blank text has none.
std::vector<std::string> split_list(std::string_view text, char separator = ',');
std::string lower_cased(std::string_view text);

}  // namespace ascsim::op
