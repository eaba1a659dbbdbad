#include "project/json_values.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace ascsim::op {
namespace {

using Kind = JsonValue::Kind;

template <typename Item>
Item convert(const JsonValue& value, const Item& /*like*/) {
  if constexpr (std::is_same_v<Item, bool>) {
    return value.boolean();
  } else if constexpr (std::is_same_v<Item, int64_t>) {
    return value.integer();
  } else if constexpr (std::is_same_v<Item, float>) {
    const double number = value.number();
    if (std::isinf(static_cast<float>(number)) && !std::isinf(number)) value.fail_to_be("within the range of a float");
    return static_cast<float>(number);
  } else if constexpr (std::is_same_v<Item, std::string>) {
    if (value.kind == Kind::list || value.kind == Kind::object) value.fail_to_be("a string");
    return value.text;
  } else {
    JsonValue unquoted;
    if (value.kind == Kind::string) {
      const std::string text = lower_cased(trimmed(value.text));
      const std::string list = text.starts_with('[') ? text : '[' + text + ']';
      unquoted = parse_json(list, value);
    }
    Item list;
    for (const JsonValue& item : (value.kind == Kind::string ? unquoted : value).items()) {
      list.push_back(convert(item, typename Item::value_type{}));
    }
    return list;
  }
}

template <typename Item>
std::string text_of(const Item& value) {
  if constexpr (std::is_arithmetic_v<Item> || std::is_same_v<Item, std::string>) {
    return fmt::format("{}", value);
  } else {
    std::vector<std::string> items;
    for (size_t i = 0; i < value.size(); ++i) {
      items.push_back(text_of<typename Item::value_type>(value[i]));
      // JSON has no such numbers.
      if (items.back().ends_with("inf") || items.back().ends_with("nan")) items.back() = '"' + items.back() + '"';
    }
    return fmt::format("[{}]", fmt::join(items, ","));
  }
}

}  // namespace

ge::DataType dtype_in(const JsonValue& value) {
  const auto named = dtype_named(value.word());
  if (!named) value.fail_to_be("the name of one element type, such as float16, float32, bfloat16, int32 or bool");
  return *named;
}

ge::Format format_in(const JsonValue& value) {
  const auto named = format_named(value.word());
  if (!named) value.fail_to_be("the name of a format, such as ND, NCHW or FRACTAL_NZ");
  return *named;
}

AttributeValue to_attribute(const JsonValue& value, const AttributeValue& like) {
  return std::visit([&](const auto& kind) { return AttributeValue(convert(value, kind)); }, like);
}

AttributeValue to_attribute(std::string_view text, const AttributeValue& like, std::string source) {
  JsonValue value;
  value.kind = Kind::string;
  value.text = text;
  value.source = std::make_shared<std::string>(std::move(source));
  return to_attribute(value, like);
}

std::string to_text(const AttributeValue& value) {
  return std::visit([](const auto& held) { return text_of(held); }, value);
}

}  // namespace ascsim::op
