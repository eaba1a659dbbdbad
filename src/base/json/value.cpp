#include "base/json/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

namespace ascsim {
namespace {

using Kind = JsonValue::Kind;

constexpr size_t kLongestInheritedKey = 64;  // Every item of a list has a copy, for messages.

std::string describe(const JsonValue& value) {
  constexpr size_t kLongest = 40;
  if (value.kind == Kind::list) return "a list";
  if (value.kind == Kind::object) return "an object";
  if (value.kind == Kind::null) return "null";
  return fmt::format("'{}{}'", value.text.substr(0, kLongest), value.text.size() > kLongest ? "..." : "");
}

template <typename Number>
std::optional<Number> parse_number(const JsonValue& value) {
  std::string_view text = trimmed(value.text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return number_in<Number>(text);
}

JsonValue origin_of(const fs::path& path) {
  JsonValue origin;
  origin.source = std::make_shared<std::string>(path.string());
  return origin;
}

std::string read_text(const fs::path& path, const JsonValue& origin, size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (char chunk[1 << 16]; file && bytes.size() <= most_bytes; bytes.append(chunk, file.gcount())) {
    file.read(chunk, sizeof(chunk));
  }
  if (!file.is_open() || file.bad()) origin.fail(fmt::format("cannot read it: {}", std::strerror(errno)));
  if (bytes.size() > most_bytes) origin.fail(fmt::format("a JSON file may have {} MiB at most", most_bytes >> 20));
  std::string text = decoded(bytes);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  if (trimmed(text).empty()) origin.fail("the file is empty");
  return text;
}

// Tells the builder how far the parser has read, which its events do not.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** at;

  reference operator*() const { return **at; }
  Cursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return *at == *other.at; }
};

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  // Unless the text is a whole file, every value takes the position of `origin`.
  TreeBuilder(std::string_view text, const JsonValue& origin, bool whole_file)
      : read_(text.data()),
        end_(text.data() + text.size()),
        counted_(read_),
        origin_(origin),
        whole_file_(whole_file) {}

  JsonValue parse() {
    open_.emplace_back();
    nlohmann::json::sax_parse(Cursor{&read_}, Cursor{&end_}, this, nlohmann::json::input_format_t::json, true, true);
    return std::move(open_.front().children.front());
  }

  void parse_records(const RecordReader& reader) {
    reader_ = &reader;
    open_.emplace_back();
    for (skip_blanks(); read_ != end_; skip_blanks()) {
      count_to(read_);
      if (*read_ != '{' && *read_ != '[') here().fail("malformed JSON: expected an object");
      nlohmann::json::sax_parse(Cursor{&read_}, Cursor{&end_}, this, nlohmann::json::input_format_t::json, false, true);
    }
  }

  bool null() override { return add(Kind::null, ""); }
  bool boolean(bool value) override { return add(Kind::boolean, value ? "true" : "false"); }
  // Only a number with a minus sign comes here.
  bool number_integer(number_integer_t value) override {
    return add(Kind::number, value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override { return add(Kind::number, std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(Kind::number, text); }
  bool string(string_t& text) override { return add(Kind::string, std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(Kind::object); }
  bool start_array(size_t /*size*/) override { return open(Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    count_to(read_);
    if (in_note_) return true;
    key_ = std::move(name);
    if (reader_ == nullptr) return true;
    in_note_ = key_.starts_with('_') && (open_.size() == 2 || holds_records(open_.size() - 2));
    if (open_.size() != 2) return true;
    at_records_ = lower_cased(trimmed(key_)) == reader_->key;
    if (!at_records_) return true;
    if (std::exchange(is_envelope_, true)) here().fail(fmt::format("\"{}\" is given twice", reader_->key));
    reader_->check(open_.back());
    return true;
  }
  bool parse_error(size_t /*offset*/, const std::string& /*token*/, const nlohmann::json::exception& error) override {
    constexpr size_t kLongest = 160;
    std::string_view reason = error.what();
    const size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find(' ') + 1);
    count_to(read_ - 1);
    here().fail(fmt::format("malformed JSON: {}", reason.substr(0, kLongest)));
  }

 private:
  // Between whole values: also comments, and the BOM of a file that was appended.
  void skip_blanks() {
    for (std::string_view rest; rest = {read_, end_}, !rest.empty();) {
      if (rest.starts_with("//") || rest.starts_with("/*")) {
        const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
        read_ += std::min(rest.find(closer, 2), rest.size() - closer.size()) + closer.size();
      } else if (const char* const after = without_byte_order_mark(rest).data(); after != read_) {
        read_ = after;
      } else if (trimmed(rest.substr(0, 1)).empty()) {
        ++read_;
      } else {
        return;
      }
    }
  }

  void count_to(const char* place) {
    for (; counted_ < place; ++counted_) {
      line_ += *counted_ == '\n';
      column_ = *counted_ == '\n' ? 1 : column_ + ((*counted_ & 0xc0) != 0x80);
    }
  }

  JsonValue here() const {
    JsonValue value;
    value.source = origin_.source;
    value.line = whole_file_ ? line_ : origin_.line;
    value.column = whole_file_ ? column_ : origin_.column;
    return value;
  }

  // The value's text is all that was read since the last event, after the punctuation.
  JsonValue next(Kind kind) {
    while (counted_ + 1 < read_ && std::strchr(" \t\r\n,:", *counted_) != nullptr) count_to(counted_ + 1);
    JsonValue value = here();
    count_to(read_);
    value.kind = kind;
    value.key = open_.back().kind == Kind::object ? key_ : open_.back().key.substr(0, kLongestInheritedKey);
    return value;
  }

  // Whether the value that is being read inside open_[level] is a record, other than one that stands alone.
  bool holds_records(size_t level) const {
    if (level == 1) return open_[1].kind == Kind::list || at_records_;
    return level == 2 && at_records_ && open_[2].kind == Kind::list;
  }

  bool finish(JsonValue value) {
    const size_t level = open_.size() - 1;
    if (reader_ == nullptr || (level != 0 && !holds_records(level))) {
      if (reader_ != nullptr && ++values_ > kMostValuesInRecord) {
        value.fail(fmt::format("an entry may have {} values at most, beside its notes", kMostValuesInRecord));
      }
      open_.back().children.push_back(std::move(value));
      return true;
    }
    values_ = 0;
    const bool was_list_of_records = value.kind == Kind::list && (level == 0 || (level == 1 && at_records_));
    if (level == 0 && is_envelope_) {
      reader_->check(value);
    } else if (!was_list_of_records) {
      reader_->take(value);
    }
    if (level == 0) is_envelope_ = at_records_ = false;
    return true;
  }

  // After a value of a note, or the end of one.
  bool pass_over() {
    in_note_ = note_depth_ != 0;
    return true;
  }

  bool add(Kind kind, std::string text) {
    if (in_note_) return pass_over();
    JsonValue value = next(kind);
    value.text = std::move(text);
    return finish(std::move(value));
  }

  bool open(Kind kind) {
    if (open_.size() + note_depth_ > kDeepestJson)
      next(kind).fail(fmt::format("JSON may nest {} deep at most", kDeepestJson));
    in_note_ ? void(++note_depth_) : open_.push_back(next(kind));
    return true;
  }

  bool close() {
    count_to(read_);
    if (in_note_) {
      --note_depth_;
      return pass_over();
    }
    JsonValue done = std::move(open_.back());
    open_.pop_back();
    return finish(std::move(done));
  }

  const char *read_, *end_, *counted_;
  uint32_t line_ = 1, column_ = 1;
  const JsonValue& origin_;
  bool whole_file_;
  std::vector<JsonValue> open_;
  std::string key_;

  const RecordReader* reader_ = nullptr;
  bool is_envelope_ = false, at_records_ = false;  // Of the outermost value, and of its member that is being read.
  bool in_note_ = false;
  size_t note_depth_ = 0, values_ = 0;
};

}  // namespace

void JsonValue::fail(std::string_view message) const {
  const std::string place = line == 0 ? *source : fmt::format("{}:{}:{}", *source, line, column);
  throw Error(printable(fmt::format("{}: {}", place, message)));
}

void JsonValue::fail_to_be(std::string_view what) const {
  fail(fmt::format("{} must be {}, and is {}", key.empty() ? "this" : '"' + key + '"', what, describe(*this)));
}

const JsonValue* JsonValue::find(std::string_view name) const {
  if (kind != Kind::object) fail(fmt::format("expected an object, and found {}", describe(*this)));
  const JsonValue* found = nullptr;
  for (const JsonValue& member : children) {
    if (lower_cased(trimmed(member.key)) != name) continue;
    if (found != nullptr) member.fail(fmt::format("\"{}\" is given twice", name));
    found = &member;
  }
  return found != nullptr && found->kind != Kind::null ? found : nullptr;
}

const JsonValue& JsonValue::at(std::string_view name) const {
  const JsonValue* const member = find(name);
  if (member == nullptr) fail(fmt::format("this object lacks \"{}\"", name));
  return *member;
}

std::span<const JsonValue> JsonValue::items() const {
  return kind == Kind::list ? std::span(children) : std::span(this, 1);
}

std::string JsonValue::dump() const {
  if (kind == Kind::string) return ascsim::dump(nlohmann::json(text));
  if (kind != Kind::list && kind != Kind::object) return kind == Kind::null ? "null" : text;
  std::vector<std::string> parts;
  for (const JsonValue& child : children) {
    parts.push_back((kind == Kind::object ? ascsim::dump(nlohmann::json(child.key)) + ':' : "") + child.dump());
  }
  return kind == Kind::list ? fmt::format("[{}]", fmt::join(parts, ",")) : fmt::format("{{{}}}", fmt::join(parts, ","));
}

std::string JsonValue::word() const {
  if (kind != Kind::string) fail_to_be("a string");
  return std::string(trimmed(text));
}

bool JsonValue::boolean() const {
  const std::string lower = lower_cased(trimmed(text));
  if (lower != "true" && lower != "1" && lower != "false" && lower != "0") fail_to_be("true or false");
  return lower == "true" || lower == "1";
}

int64_t JsonValue::integer() const {
  if (const auto exact = parse_number<int64_t>(*this)) return *exact;
  const auto real = parse_number<double>(*this);
  if (!real || std::trunc(*real) != *real || std::abs(*real) > 0x1p53) fail_to_be("a 64-bit integer");
  return static_cast<int64_t>(*real);
}

double JsonValue::number() const {
  const auto real = parse_number<double>(*this);
  if (!real) fail_to_be("a number");
  return *real;
}

JsonValue parse_json(std::string_view text, const JsonValue& origin) {
  return TreeBuilder(text, origin, false).parse();
}

JsonValue read_json_file(const fs::path& path) {
  const JsonValue origin = origin_of(path);
  const std::string text = read_text(path, origin, kLargestJsonBytes);
  return TreeBuilder(text, origin, true).parse();
}

void read_json_records(const fs::path& path, size_t most_bytes, const RecordReader& reader) {
  const JsonValue origin = origin_of(path);
  const std::string text = read_text(path, origin, most_bytes);
  TreeBuilder(text, origin, true).parse_records(reader);
}

}  // namespace ascsim
