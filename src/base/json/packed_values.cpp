// A value is its kind, and then its text or its children. In an object, each child follows its key.
#include "base/json/packed_values.h"

namespace ascsim {
namespace {

// Seven bits a byte, the lowest first.
void put_count(size_t count, std::string& bytes) {
  for (; count >= 0x80; count >>= 7) bytes += static_cast<char>(count | 0x80);
  bytes += static_cast<char>(count);
}

size_t take_count(const char*& at) {
  size_t count = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(*at++);
    count |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return count;
  }
}

void put_text(const std::string& text, std::string& bytes) {
  put_count(text.size(), bytes);
  bytes += text;
}

std::string take_text(const char*& at) {
  const size_t size = take_count(at);
  at += size;
  return {at - size, size};
}

bool has_children(const JsonValue& value) {
  return value.kind == JsonValue::Kind::list || value.kind == JsonValue::Kind::object;
}

void put_value(const JsonValue& value, std::string& bytes) {
  put_count(static_cast<size_t>(value.kind), bytes);
  if (!has_children(value)) return put_text(value.text, bytes);
  put_count(value.children.size(), bytes);
  for (const JsonValue& child : value.children) {
    if (value.kind == JsonValue::Kind::object) put_text(child.key, bytes);
    put_value(child, bytes);
  }
}

void take_value(const char*& at, JsonValue& value) {
  value.kind = static_cast<JsonValue::Kind>(take_count(at));
  if (!has_children(value)) return void(value.text = take_text(at));
  value.children.resize(take_count(at));
  for (JsonValue& child : value.children) {
    if (value.kind == JsonValue::Kind::object) child.key = take_text(at);
    child.source = value.source;
    take_value(at, child);
  }
}

}  // namespace

void PackedValues::push_back(const JsonValue& value) {
  source_ = value.source;
  starts_.push_back(bytes_.size());
  put_value(value, bytes_);
}

JsonValue PackedValues::operator[](size_t index) const {
  JsonValue value;
  value.source = source_;
  const char* at = bytes_.data() + starts_.at(index);
  take_value(at, value);
  return value;
}

}  // namespace ascsim
