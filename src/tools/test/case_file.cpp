#include "tools/test/case_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/json/value.h"
#include "tools/test/request.h"

namespace ascsim::test {
namespace {

using Kind = JsonValue::Kind;

constexpr size_t kMostCases = 10000;

// What an entry may vary. The tensors vary each of them together, and the entry takes every mix of them.
enum Field : uint8_t { kFormat, kType, kShape, kDistribution, kRange, kFields };
using Choice = std::array<size_t, kFields>;

// Shapes and ranges are lists themselves, so several of them make a list of lists.
std::span<const JsonValue> alternatives(const JsonValue& tensor, Field field) {
  constexpr const char* kKeys[] = {"format", "type", "shape", "data_distribute", "value_range"};
  const JsonValue* value = field == kShape ? tensor.find("typical_shape") : nullptr;
  if (value == nullptr) value = tensor.find(kKeys[field]);
  if (value == nullptr) return {};
  const bool nested = !value->children.empty() && value->children[0].kind == Kind::list;
  return (field == kShape || field == kRange) && !nested ? std::span(value, 1) : value->items();
}

const JsonValue* chosen(const JsonValue& tensor, Field field, const Choice& choice) {
  const std::span<const JsonValue> all = alternatives(tensor, field);
  return all.empty() ? nullptr : &all[all.size() == 1 ? 0 : choice[field]];
}

Choice count_choices(const JsonValue& entry) {
  Choice counts;
  counts.fill(1);
  for (const char* side : {"input_desc", "output_desc"}) {
    const JsonValue* const tensors = entry.find(side);
    for (const JsonValue& tensor : tensors == nullptr ? std::span<const JsonValue>() : tensors->items()) {
      for (uint8_t field = 0; field < kFields; ++field) {
        const std::span<const JsonValue> all = alternatives(tensor, static_cast<Field>(field));
        if (all.size() <= 1) continue;
        if (counts[field] > 1 && counts[field] != all.size()) {
          all[0].fail(fmt::format("\"{}\" has {} values here and {} for an earlier tensor", all[0].key, all.size(),
                                  counts[field]));
        }
        counts[field] = all.size();
      }
    }
  }
  return counts;
}

op::Shape read_shape(const JsonValue& value) {
  op::Shape shape = std::get<op::Shape>(op::to_attribute(value, op::Shape()));
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    value.fail("a shape with unknown sizes needs a \"typical_shape\" to run with");
  }
  check_shape(shape, fmt::format("{}:{}:{}", *value.source, value.line, value.column));
  return shape;
}

void flatten(const JsonValue& value, std::vector<double>& numbers) {
  if (value.kind != Kind::list)
    return numbers.push_back(value.kind == Kind::boolean ? value.boolean() : value.number());
  for (const JsonValue& item : value.children) flatten(item, numbers);
}

Distribution read_distribution(const JsonValue& value) {
  constexpr std::string_view kNames[] = {"uniform", "normal",  "beta",    "laplace", "triangular",
                                         "relu",    "sigmoid", "softmax", "tanh"};
  const auto* const name = std::ranges::find(kNames, lower_cased(value.word()));
  if (name == std::end(kNames)) value.fail(fmt::format("the distributions are {}", fmt::join(kNames, ", ")));
  return static_cast<Distribution>(name - kNames);
}

InputValues read_fill(const JsonValue& entry, const Choice& choice, const op::Tensor& tensor, const fs::path& folder) {
  InputValues fill;
  if (const JsonValue* const value = entry.find("value")) {
    if (value->kind == Kind::string) {
      fill.file = folder / value->word();
    } else if (flatten(*value, fill.values); fill.values.size() != Scalars(tensor).count()) {
      value->fail(fmt::format("there are {} values for the shape [{}]", fill.values.size(), to_text(tensor.shape)));
    }
    return fill;
  }
  if (const JsonValue* const name = chosen(entry, kDistribution, choice)) fill.distribution = read_distribution(*name);
  if (const JsonValue* const range = chosen(entry, kRange, choice)) {
    std::vector<double> ends;
    flatten(*range, ends);
    if (ends.size() != 2 || !(ends[0] <= ends[1]) || !std::isfinite(ends[1] - ends[0])) {
      range->fail("a range is two finite numbers, the lower first");
    }
    fill.range = {ends[0], ends[1]};
  }
  return fill;
}

bool is_absent(const JsonValue& tensor, const Choice& choice) {
  const JsonValue* const type = chosen(tensor, kType, choice);
  return type != nullptr && lower_cased(type->word()) == "undefined";
}

// The entries of each parameter, in order. Those of a dynamic one are named x0, x1 and so on.
std::vector<std::vector<const JsonValue*>> deal(const JsonValue& entry, const char* side,
                                                const std::vector<op::Parameter>& parameters, const Choice& choice) {
  const JsonValue* const list = entry.find(side);
  std::span<const JsonValue> left = list == nullptr ? std::span<const JsonValue>() : list->items();
  std::vector<std::vector<const JsonValue*>> dealt;
  for (const op::Parameter& parameter : parameters) {
    std::vector<const JsonValue*>& own = dealt.emplace_back();
    const auto continues = [&](size_t index) {
      const JsonValue* const name = left[0].find("name");
      return parameter.presence == op::Presence::dynamic && name != nullptr &&
             name->word() == op::tensor_name(parameter, index);
    };
    for (size_t index = 0; !left.empty() && (index == 0 || continues(index)); ++index, left = left.subspan(1)) {
      if (!is_absent(left[0], choice)) own.push_back(left.data());
    }
    if (own.empty() && parameter.presence == op::Presence::required)
      entry.fail(fmt::format("{} lacks the tensor {}", side, parameter.name));
  }
  if (!left.empty()) left[0].fail(fmt::format("the operator has no more than {} in {}", parameters.size(), side));
  return dealt;
}

op::Tensor read_tensor(const JsonValue& entry, const Choice& choice, const op::Parameter& parameter) {
  const JsonValue* const type = chosen(entry, kType, choice);
  if (type == nullptr) entry.fail("this tensor lacks \"type\"");
  op::Tensor tensor;
  tensor.dtype = op::dtype_in(*type);
  // An operator that registers ND takes any format, and its host code may ask for the order of the axes.
  const JsonValue* const format = chosen(entry, kFormat, choice);
  if (format != nullptr &&
      (op::is_plain(op::format_in(*format)) || std::ranges::count(parameter.formats, op::format_in(*format)) > 0))
    tensor.format = op::format_in(*format);
  if (const JsonValue* const shape = chosen(entry, kShape, choice)) tensor.shape = read_shape(*shape);
  return tensor;
}

void read_attributes(const JsonValue& entry, const op::Prototype& prototype, op::Call& call) {
  const JsonValue* const list = entry.find("attr");
  for (const JsonValue& item : list == nullptr ? std::span<const JsonValue>() : list->items()) {
    const std::string name = item.at("name").word();
    const auto attribute = std::ranges::find(prototype.attributes, name, &op::Attribute::name);
    if (attribute == prototype.attributes.end())
      item.at("name").fail(fmt::format("{} has no attribute '{}'", prototype.name, name));
    const JsonValue* const type = item.find("type");
    call.attributes[attribute - prototype.attributes.begin()] =
        type != nullptr && type->word() == "data_type" && std::holds_alternative<int64_t>(attribute->value)
            ? op::AttributeValue(int64_t{op::dtype_in(item.at("value"))})
            : op::to_attribute(item.at("value"), attribute->value);
  }
}

TestCase read_tensors(const JsonValue& entry, const Choice& choice, const op::Operator& op, const fs::path& folder) {
  const op::Prototype& prototype = op.prototype();
  TestCase test_case;
  op::Call& call = test_case.call;
  call.attributes = op.blank_call(0).attributes;
  for (const auto& items : deal(entry, "input_desc", prototype.inputs, choice)) {
    const op::Parameter& parameter = prototype.inputs[call.inputs.size()];
    call.inputs.emplace_back();
    test_case.fills.emplace_back();
    for (const JsonValue* item : items) {
      item->at("shape");
      const op::Tensor& tensor = call.inputs.back().emplace_back(read_tensor(*item, choice, parameter));
      test_case.fills.back().push_back(read_fill(*item, choice, tensor, folder));
    }
  }
  for (const auto& items : deal(entry, "output_desc", prototype.outputs, choice)) {
    const op::Parameter& parameter = prototype.outputs[call.outputs.size()];
    call.outputs.emplace_back();
    for (const JsonValue* item : items) call.outputs.back().push_back(read_tensor(*item, choice, parameter));
    test_case.given_outputs.push_back(!items.empty() && items[0]->find("shape") != nullptr);
  }
  read_attributes(entry, prototype, call);
  return test_case;
}

// Such files name their function by a path on their author's machine, so its last part is tried as well.
Reference read_reference(const JsonValue& value, const fs::path& folder) {
  std::string path = value.word(), function = "calc_expect_func";
  if (const size_t colon = path.rfind(':'); colon != std::string::npos && !path.ends_with(".py")) {
    function = path.substr(colon + 1);
    path.resize(colon);
  }
  for (const fs::path& candidate : {folder / path, fs::path(path), folder / fs::path(path).filename()}) {
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored)) return {candidate.string() + ':' + function, true};
  }
  return {(folder / path).string() + ':' + function, true};
}

void read_settings(const JsonValue& entry, const fs::path& folder, TestCase& test_case,
                   std::vector<std::string>& notes) {
  if (const JsonValue* const expect = entry.find("expect")) {
    const std::string word = lower_cased(expect->word());
    if (word != "failed" && word != "success") expect->fail("\"expect\" must be success or failed");
    test_case.must_be_refused = word == "failed";
  }
  const JsonValue* const function = entry.find("calc_expect_func_file");
  if (function != nullptr && !function->word().empty()) test_case.reference = read_reference(*function, folder);
  if (const JsonValue* const threshold = entry.find("error_threshold")) {
    const auto pair = std::get<std::vector<float>>(op::to_attribute(*threshold, std::vector<float>()));
    if (pair.size() != 2 || !(pair[0] >= 0 && pair[0] <= 1))
      threshold->fail("error_threshold is two numbers from 0 to 1");
    test_case.tolerance = {pair[0], pair[0]};
    if (pair[1] > 0 && notes.empty()) {
      notes.emplace_back("error_threshold sets the tolerance, but its share of wrong elements is not forgiven");
    }
  }
}

op::Operator& operator_of(const JsonValue& entry, const op::Project& project) {
  const JsonValue* const given = entry.find("op");
  const std::string name = given == nullptr ? "" : given->word();
  try {
    return given == nullptr ? project.only_operator() : project.find(name);
  } catch (const Error& error) {
    (given == nullptr ? entry : *given).fail(error.what());
  }
}

void read_entry(const JsonValue& entry, const std::string& name, const op::Project& project, const fs::path& folder,
                CaseFile& file) {
  if (const JsonValue* const fuzz = entry.find("fuzz_impl"))
    fuzz->fail("ascsim runs no fuzz scripts: sweep with symbols, as in --shape M,N");
  op::Operator& op = operator_of(entry, project);
  const Choice counts = count_choices(entry);
  double total = 1;
  for (const size_t count : counts) total *= static_cast<double>(count);
  if (total + static_cast<double>(file.cases.size()) > kMostCases)
    entry.fail(fmt::format("a file may give {} cases at most", kMostCases));

  std::set<std::vector<int64_t>> seen;
  for (size_t number = 0; number < static_cast<size_t>(total); ++number) {
    Choice choice;
    for (size_t field = kFields, rest = number; field-- > 0; rest /= counts[field])
      choice[field] = rest % counts[field];
    TestCase test_case = read_tensors(entry, choice, op, folder);
    test_case.name = name;
    read_settings(entry, folder, test_case, file.notes);
    int64_t combination = -1;
    try {
      combination = static_cast<int64_t>(op.combination_of(test_case.call));
    } catch (const Error& error) {
      if (!test_case.must_be_refused)
        throw Error(fmt::format("{}:{}:{}: {}", *entry.source, entry.line, entry.column, error.what()));
    }
    // Lists such as ["ND", "ND"] would give each case twice.
    std::vector<int64_t> identity(choice.begin() + kShape, choice.end());
    identity.push_back(combination);
    if (seen.insert(identity).second) file.cases.emplace_back(&op, std::move(test_case));
  }
}

}  // namespace

std::string first_operator_in(const fs::path& path) {
  const JsonValue document = read_json_file(path);
  for (const JsonValue& entry : document.items()) {
    if (const JsonValue* const given = entry.find("op")) return given->word();
  }
  document.fail("no case names its op");
}

CaseFile read_case_file(const fs::path& path, const op::Project& project, const std::vector<std::string>& names) {
  const JsonValue document = read_json_file(path);
  CaseFile file;
  std::vector<std::string> all;
  for (const JsonValue& entry : document.items()) {
    const JsonValue* const given = entry.find("case_name");
    all.push_back(given != nullptr && !given->word().empty() ? given->word() : fmt::format("case{}", all.size() + 1));
    if (names.empty() || std::ranges::count(names, all.back()) > 0)
      read_entry(entry, all.back(), project, path.parent_path(), file);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(all, name) == 0) {
      throw Error(fmt::format("{} has no case '{}'; it has {}", path.string(), name, fmt::join(all, ", ")));
    }
  }
  if (file.cases.empty()) document.fail("the list has no case");
  return file;
}

}  // namespace ascsim::test
