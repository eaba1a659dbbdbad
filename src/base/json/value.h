// JSON as users save it, with the position of every value for error messages.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace ascsim {

inline constexpr size_t kLargestJsonBytes = 2 << 20;
inline constexpr size_t kDeepestJson = 32;
inline constexpr size_t kMostValuesInRecord = 65536;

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
  // "KEY must be WHAT, and is ..."
  [[noreturn]] void fail_to_be(std::string_view what) const;

  // Null if the member is missing or null. Keys match in any letter case.
  const JsonValue* find(std::string_view name) const;
  const JsonValue& at(std::string_view name) const;
  // A list's items; any other value stands for a list of one.
  std::span<const JsonValue> items() const;

  // As JSON, which takes far less room than the values do.
  std::string dump() const;
  // Without the spaces around it.
  std::string word() const;
  // These also take a quoted value.
  bool boolean() const;
  int64_t integer() const;
  double number() const;
};

// JSON inside a string or an option. Every value takes the position of `origin`.
JsonValue parse_json(std::string_view text, const JsonValue& origin);

// Takes what decoded() does, any line ends, and comments.
JsonValue read_json_file(const fs::path& path);

// A file of records is any number of these: a record that is an object, as in JSON Lines; a list of records; and an
// envelope, which is an object that has records under a certain key. Members of records and envelopes whose keys start
// with _ are notes, and are left out.
struct RecordReader {
  std::string_view key;
  std::function<void(const JsonValue& record)> take;
  // With its other members: once with those before the key, and once with all.
  std::function<void(const JsonValue& envelope)> check;
};
// Read as any other file, but only one record at a time is held as values.
void read_json_records(const fs::path& path, size_t most_bytes, const RecordReader& reader);

// One line, unless it is indented. Bytes that are not UTF-8 become U+FFFD.
template <typename Json>
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ascsim
