#include "tools/gen/prototype_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/json/value.h"
#include "project/json_values.h"

namespace ascsim::gen {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kMostEntries = 64;  // Inputs, outputs, attributes; and operators in a file.
constexpr size_t kMostCombinations = 1024;

constexpr ge::DataType kStarterTypes[] = {ge::DT_FLOAT16, ge::DT_BF16,   ge::DT_FLOAT, ge::DT_DOUBLE, ge::DT_BOOL,
                                          ge::DT_INT8,    ge::DT_INT16,  ge::DT_INT32, ge::DT_INT64,  ge::DT_UINT8,
                                          ge::DT_UINT16,  ge::DT_UINT32, ge::DT_UINT64};

// C++'s keywords, and what the generated aclnn functions and kernel use themselves.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor"
    " xor_eq main half std ascsim executor workspaceSize NULL OpDef ";

struct AttributeType {
  std::string_view name;
  op::AttributeValue zero;
};

// In the order of AttributeValue's alternatives.
const std::vector<AttributeType>& attribute_types() {
  static const std::vector<AttributeType> types = {
      {"Bool", false},
      {"Int", int64_t{0}},
      {"Float", 0.0F},
      {"String", std::string()},
      {"ListBool", std::vector<bool>()},
      {"ListInt", std::vector<int64_t>()},
      {"ListFloat", std::vector<float>()},
      {"ListListInt", std::vector<std::vector<int64_t>>()},
  };
  return types;
}

void check_name(const JsonValue& where, const std::string& name) {
  const auto fits = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, fits) || std::isalpha(name[0]) == 0) {
    where.fail(fmt::format("'{}' cannot be a name: use a letter, then letters, digits and _, up to {} in all",
                           name.substr(0, kLongestName), kLongestName));
  }
  if (kReserved.find(' ' + name + ' ') != std::string_view::npos) {
    where.fail(fmt::format("'{}' is reserved in the generated C++: choose another name", name));
  }
}

std::string read_name(const JsonValue& value) {
  std::string name = value.word();
  check_name(value, name);
  return name;
}

std::span<const JsonValue> entries(const JsonValue* list) {
  if (list == nullptr) return {};
  if (list->items().size() > kMostEntries)
    list->fail(fmt::format("this list may have {} entries at most", kMostEntries));
  return list->items();
}

// A list, one word, or words with commas between them.
std::vector<JsonValue> words(const JsonValue& value) {
  std::vector<JsonValue> all;
  for (const JsonValue& item : value.items()) {
    for (const std::string& word : split_list(item.word())) {
      all.emplace_back(item).text = word;
      if (all.size() > kMostCombinations) value.fail(fmt::format("this may list {} at most", kMostCombinations));
    }
  }
  if (all.empty()) value.fail(fmt::format("\"{}\" is empty", value.key));
  return all;
}

op::Presence read_presence(const JsonValue& entry, bool may_be_dynamic) {
  const JsonValue* value = entry.find("param_type");
  if (value == nullptr) value = entry.find("paramtype");
  const std::string word = value == nullptr ? "" : lower_cased(value->word());
  if (word.empty() || word == "required") return op::Presence::required;
  if (word == "optional") return op::Presence::optional;
  if (word == "dynamic" && may_be_dynamic) return op::Presence::dynamic;
  value->fail(may_be_dynamic ? "param_type must be required, optional or dynamic"
                             : "an attribute's param_type must be required or optional");
}

op::Parameter read_parameter(const JsonValue& entry) {
  op::Parameter parameter;
  parameter.name = read_name(entry.at("name"));
  parameter.presence = read_presence(entry, true);
  for (const JsonValue& word : words(entry.at("type"))) {
    if (std::ranges::count(kStarterTypes, parameter.dtypes.emplace_back(op::dtype_in(word))) == 0) {
      word.fail(
          fmt::format("the starter kernel takes floats, integers and bool, and not {}: generate the project with "
                      "another type, and then change the OpDef",
                      word.text));
    }
  }
  if (const JsonValue* const formats = entry.find("format")) {
    for (const JsonValue& word : words(*formats)) parameter.formats.push_back(op::format_in(word));
  } else {
    parameter.formats = {ge::FORMAT_ND};
  }
  return parameter;
}

bool is_finite(const op::AttributeValue& value) {
  const auto finite = [](float number) { return std::isfinite(number); };
  if (const auto* const list = std::get_if<std::vector<float>>(&value)) return std::ranges::all_of(*list, finite);
  return !std::holds_alternative<float>(value) || finite(std::get<float>(value));
}

op::Attribute read_attribute(const JsonValue& entry) {
  op::Attribute attribute;
  attribute.name = read_name(entry.at("name"));
  attribute.required = read_presence(entry, false) == op::Presence::required;

  const JsonValue& type = entry.at("type");
  std::string wanted = lower_cased((type.items().size() == 1 ? type.items()[0] : type).word());
  std::erase(wanted, '_');
  if (wanted == "str") wanted = "string";
  if (wanted == "int32" || wanted == "int64") wanted = "int";
  if (wanted == "float32" || wanted == "fp32") wanted = "float";
  const auto known =
      std::ranges::find(attribute_types(), wanted, [](const auto& row) { return lower_cased(row.name); });
  if (known == attribute_types().end()) {
    type.fail("an attribute's type must be int, float, bool, string, list_int, list_float, list_bool or list_list_int");
  }
  attribute.value = known->zero;

  const JsonValue* value = entry.find("default_value");
  if (value == nullptr) value = entry.find("defaultvalue");
  const bool blank = value != nullptr && value->kind == JsonValue::Kind::string && value->word().empty();
  if (value != nullptr && !blank) {
    attribute.value = op::to_attribute(*value, attribute.value);
    if (!is_finite(attribute.value)) value->fail("a default must be finite");
  }
  attribute.has_default = !attribute.required || (value != nullptr && !blank);
  return attribute;
}

// A list of one is stretched to the length of the others.
void stretch(op::Parameter& parameter, const JsonValue& entry, size_t combinations) {
  const auto fit = [&](auto& list, const char* key) {
    if (list.size() == 1) list.assign(combinations, std::decay_t<decltype(list[0])>(list[0]));
    if (list.size() == combinations) return;
    entry.at(key).fail(fmt::format("{} lists {} {}s where the operator has {} combinations: give {} or one",
                                   parameter.name, list.size(), key, combinations, combinations));
  };
  fit(parameter.dtypes, "type");
  fit(parameter.formats, "format");
}

op::Prototype read_prototype(const JsonValue& entry) {
  op::Prototype prototype;
  prototype.name = read_name(entry.at("op"));
  check_name(entry.at("op"), op::snake_case(prototype.name));

  const auto inputs = entries(entry.find("input_desc")), outputs = entries(&entry.at("output_desc"));
  if (outputs.empty()) entry.at("output_desc").fail("an operator needs an output");
  size_t combinations = 1;
  const auto read = [&](std::span<const JsonValue> list, std::vector<op::Parameter>& parameters) {
    for (const JsonValue& item : list) {
      const op::Parameter& parameter = parameters.emplace_back(read_parameter(item));
      combinations = std::max({combinations, parameter.dtypes.size(), parameter.formats.size()});
    }
  };
  read(inputs, prototype.inputs);
  read(outputs, prototype.outputs);

  // Names become macros in capitals. Only an output that is written in place may repeat an input's name.
  std::set<std::string> taken;
  const auto take = [&](const JsonValue& item, const std::string& name, const char* prefix = "") {
    if (!taken.insert(prefix + lower_cased(name)).second) item.at("name").fail(fmt::format("'{}' is used twice", name));
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    stretch(prototype.inputs[i], inputs[i], combinations);
    take(inputs[i], prototype.inputs[i].name);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    op::Parameter& output = prototype.outputs[i];
    stretch(output, outputs[i], combinations);
    const auto input = std::ranges::find(prototype.inputs, output.name, &op::Parameter::name);
    take(outputs[i], output.name, input != prototype.inputs.end() && input->dtypes == output.dtypes ? " " : "");
  }
  for (const char* key : {"attr", "attr_desc"}) {
    for (const JsonValue& item : entries(entry.find(key))) {
      take(item, prototype.attributes.emplace_back(read_attribute(item)).name);
    }
  }
  return prototype;
}

}  // namespace

std::vector<op::Prototype> read_prototypes(const fs::path& path) {
  const JsonValue document = read_json_file(path);
  std::vector<op::Prototype> prototypes;
  std::set<std::string> stems;
  for (const JsonValue& entry : entries(&document)) {
    const std::string stem = op::snake_case(prototypes.emplace_back(read_prototype(entry)).name);
    if (!stems.insert(stem).second) entry.at("op").fail(fmt::format("a second operator would be in {}.cpp", stem));
  }
  if (prototypes.empty()) document.fail("the list has no operator");
  return prototypes;
}

std::string_view attribute_type_name(const op::AttributeValue& value) { return attribute_types()[value.index()].name; }

}  // namespace ascsim::gen
