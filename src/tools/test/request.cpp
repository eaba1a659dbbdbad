#include "tools/test/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/json/value.h"

namespace ascsim::test {
namespace {

// Neither 0 nor 1, so that a kernel that ignores the attribute is caught.
constexpr float kGuessedFloat = 0.5F;

struct Setting {
  std::string name, value;
};

Setting split_setting(const std::string& text) {
  const size_t equals = text.find('=');
  return equals == std::string::npos ? Setting{"", text} : Setting{text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<std::string> list_items(std::string text) {
  std::erase_if(text, [](char c) { return std::string_view("[]()").find(c) != std::string_view::npos; });
  if (text.size() > 1 && text.ends_with(',')) text.pop_back();
  return split_list(text);
}

std::vector<double> numbers_of(const std::string& text, const std::string& source) {
  JsonValue item;
  item.kind = JsonValue::Kind::string;
  item.source = std::make_shared<std::string>(source);
  std::vector<double> numbers;
  for (std::string& word : list_items(text)) {
    item.text = std::move(word);
    numbers.push_back(item.number());
  }
  return numbers;
}

Dimension parse_axis(std::string_view text, const std::string& option) {
  Dimension axis;
  const char* const end = text.data() + text.size();
  const auto [after, error] = std::from_chars(text.data(), end, axis.factor);
  const bool has_factor = after != text.data();
  std::string_view symbol(after, end);
  bool valid = error != std::errc::result_out_of_range && axis.factor >= 0 && !text.empty();
  if (has_factor && !symbol.empty()) {
    valid &= symbol.size() > 1 && symbol[0] == '*';
    symbol.remove_prefix(1);
  }
  valid &= std::ranges::all_of(symbol, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }) &&
           (symbol.empty() || std::isalpha(static_cast<unsigned char>(symbol[0])) != 0);
  if (!valid) {
    throw Error(
        fmt::format("--shape {}: '{}' is not a size. Give numbers, symbols or multiples, with commas between "
                    "them: 8,2048 or x=M,16*K",
                    option, text));
  }
  axis.symbol = symbol;
  return axis;
}

op::Shape shape_at(const std::vector<Dimension>& axes, const Sizes& sizes) {
  op::Shape shape;
  for (const Dimension& axis : axes) {
    const int64_t size = axis.symbol.empty() ? 1 : sizes.at(axis.symbol);
    if (__builtin_mul_overflow(axis.factor, size, &shape.emplace_back())) shape.back() = INT64_MAX;
  }
  check_shape(shape, "--shape");
  return shape;
}

bool answers_to(const op::Parameter& parameter, std::string_view name) {
  if (!name.starts_with(parameter.name)) return false;
  name.remove_prefix(parameter.name.size());
  return name.empty() || (parameter.presence == op::Presence::dynamic && name.size() <= 3 &&
                          name.find_first_not_of("0123456789") == std::string_view::npos);
}

std::vector<op::Parameter> all_parameters(const op::Prototype& prototype) {
  std::vector<op::Parameter> all = prototype.inputs;
  all.insert(all.end(), prototype.outputs.begin(), prototype.outputs.end());
  return all;
}

template <typename Named>
[[noreturn]] void unknown_name(std::string_view option, std::string_view kind, std::string_view name,
                               const std::vector<Named>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const Named& item : known) names.push_back(item.name);
  throw Error(fmt::format("{}: the operator has no {} '{}'; it has {}", option, kind, name,
                          names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "))));
}

size_t place_among(const std::vector<op::Parameter>& parameters, std::string_view name, std::string_view option,
                   std::string_view kind) {
  auto found = std::ranges::find(parameters, name, &op::Parameter::name);
  if (found == parameters.end())
    found = std::ranges::find_if(parameters, [&](const auto& p) { return answers_to(p, name); });
  if (found == parameters.end()) unknown_name(option, kind, name, parameters);
  return found - parameters.begin();
}

// By the tensor's own name, or else its parameter's.
template <typename Value>
const Value* setting_for(const std::map<std::string, Value>& settings, const op::Parameter& parameter, size_t index) {
  auto found = settings.find(op::tensor_name(parameter, index));
  if (found == settings.end()) found = settings.find(parameter.name);
  return found == settings.end() ? nullptr : &found->second;
}

// How many tensors of a dynamic parameter the pattern names.
size_t named_tensors(const CasePattern& pattern, const op::Parameter& parameter) {
  size_t count = 0;
  for (const auto& [name, axes] : pattern.shapes) {
    if (name != parameter.name && answers_to(parameter, name)) {
      count = std::max(count, std::stoul(name.substr(parameter.name.size())) + 1);
    }
  }
  return count;
}

op::AttributeValue guessed(const op::Attribute& attribute, const op::Call& call, int64_t guess) {
  const op::AttributeValue& zero = attribute.value;
  const bool names_dtype =
      lower_cased(attribute.name).ends_with("type") && !call.outputs.empty() && !call.outputs[0].empty();
  if (std::holds_alternative<int64_t>(zero))
    return names_dtype && guess == 0 ? int64_t{call.outputs[0][0].dtype} : guess;
  if (std::holds_alternative<float>(zero)) return kGuessedFloat;
  if (std::holds_alternative<std::vector<int64_t>>(zero)) return std::vector{guess};
  return zero;
}

bool holds_integers(const op::Parameter& parameter) {
  return std::ranges::none_of(parameter.dtypes, [](ge::DataType dtype) {
    return dtype == ge::DT_BOOL || Scalars({dtype, ge::FORMAT_ND, {}}).is_float();
  });
}

// Calls visit(parameter, index, tensor) for every tensor of one side.
template <typename Visit>
void for_each_tensor(const std::vector<op::Parameter>& parameters, const std::vector<std::vector<op::Tensor>>& side,
                     Visit&& visit) {
  for (size_t i = 0; i < side.size(); ++i) {
    for (size_t j = 0; j < side[i].size(); ++j) visit(i, op::tensor_name(parameters[i], j), side[i][j]);
  }
}

// One setting for all inputs if they agree, and otherwise one for each.
std::vector<std::string> shape_settings(const op::Prototype& prototype, const op::Call& call) {
  std::vector<std::string> settings;
  std::set<op::Shape> shapes;
  bool plain = true;
  const bool has_inputs = !prototype.inputs.empty();
  const std::vector<op::Parameter>& parameters = has_inputs ? prototype.inputs : prototype.outputs;
  for_each_tensor(parameters, has_inputs ? call.inputs : call.outputs,
                  [&](size_t i, const std::string& name, const op::Tensor& tensor) {
                    settings.push_back(name + '=' + to_text(tensor.shape));
                    shapes.insert(tensor.shape);
                    plain &= name == op::tensor_name(parameters[i], 0) && !tensor.shape.empty() &&
                             !parameters[i].value_depend && !parameters[i].scalar;
                  });
  return plain && shapes.size() == 1 ? std::vector{to_text(*shapes.begin())} : settings;
}

// "float16" if the first parameter's dtype tells the combination, and otherwise every parameter's, by name.
std::vector<std::string> dtype_settings(const op::Prototype& prototype, const op::Call& call) {
  const std::vector<op::Parameter> parameters = all_parameters(prototype);
  std::vector<std::vector<op::Tensor>> tensors = call.inputs;
  tensors.insert(tensors.end(), call.outputs.begin(), call.outputs.end());
  std::vector<std::string> settings;
  bool ambiguous = tensors[0].empty();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (tensors[i].empty()) continue;
    settings.push_back(fmt::format("{}={}", parameters[i].name, name_of(tensors[i][0].dtype)));
    for (size_t k = 0; k < prototype.combinations() && !ambiguous; ++k) {
      ambiguous = parameters[0].dtypes[k] == tensors[0][0].dtype && parameters[i].dtypes[k] != tensors[i][0].dtype;
    }
  }
  return ambiguous ? settings : std::vector{std::string(name_of(tensors[0][0].dtype))};
}

// Whether the parameter's name holds one of the words, in any letter case.
bool is_named_like(const op::Parameter& parameter, std::initializer_list<std::string_view> words) {
  return contains_any(lower_cased(parameter.name), words);
}

}  // namespace

void check_shape(const op::Shape& shape, std::string_view source) {
  if (shape.size() > kMostAxes) throw Error(fmt::format("{}: a shape may have {} axes at most", source, kMostAxes));
  double elements = 1;
  for (const int64_t size : shape) elements *= static_cast<double>(std::max<int64_t>(size, 1));
  if (elements > kMostElements) {
    throw Error(fmt::format("{}: [{}] has more than the 2^36 elements that a tensor may have", source, to_text(shape)));
  }
}

std::vector<std::vector<std::string>> shape_groups(const std::vector<std::string>& shapes) {
  std::vector<std::vector<std::string>> groups;
  std::set<std::string> named;
  for (const std::string& shape : shapes) {
    const std::string name = shape.substr(0, shape.find('=') + 1);
    if (groups.empty() || named.contains(name)) {
      groups.emplace_back();
      named.clear();
    }
    named.insert(name);
    groups.back().push_back(shape);
  }
  return groups;
}

CasePattern CasePattern::parse(const std::vector<std::string>& shapes) {
  CasePattern pattern;
  for (const std::string& option : shapes) {
    const Setting setting = split_setting(option);
    const auto [entry, is_new] = pattern.shapes.try_emplace(setting.name);
    if (!is_new)
      throw Error(fmt::format("--shape {}: those inputs have a shape already, and this command takes one", option));
    for (const std::string& item : list_items(setting.value)) entry->second.push_back(parse_axis(item, option));
  }
  if (!shapes.empty()) pattern.shapes.try_emplace("", pattern.shapes.at(split_setting(shapes[0]).name));
  return pattern;
}

std::vector<std::string> CasePattern::symbols() const {
  std::set<std::string> names;
  for (const auto& [name, axes] : shapes) {
    for (const Dimension& axis : axes) names.insert(axis.symbol);
  }
  names.erase("");
  return {names.begin(), names.end()};
}

std::string CasePattern::text() const {
  std::vector<std::string> options;
  for (const auto& [name, axes] : shapes) {
    std::vector<std::string> items;
    for (const Dimension& axis : axes) {
      const std::string factor = std::to_string(axis.factor);
      items.push_back(axis.symbol.empty() ? factor : axis.factor == 1 ? axis.symbol : factor + '*' + axis.symbol);
    }
    options.push_back(fmt::format("--shape {}{}{}", name, name.empty() ? "" : "=", fmt::join(items, ",")));
  }
  // The first option stands for the inputs that have none, so a named one can do that too.
  if (!options.empty()) {
    const std::string same = '=' + options[0].substr(options[0].find(' ') + 1);
    const auto named = std::ranges::find_if(options, [&](const std::string& option) { return option.ends_with(same); });
    if (named != options.end()) {
      options[0] = *named;
      options.erase(named);
    }
  }
  for (const std::string& name : absent) options.push_back("--absent " + name);
  return fmt::format("{}", fmt::join(options, " "));
}

const std::vector<Dimension>& CasePattern::axes_of(const std::string& name) const {
  const auto found = shapes.find(name);
  return found != shapes.end() ? found->second : shapes.at("");
}

Request::Request(const op::Operator& op, const CaseOptions& options) : op_(op), options_(options) {
  const op::Prototype& prototype = op.prototype();
  const std::vector<op::Parameter> parameters = all_parameters(prototype);
  if (!options.shapes.empty()) {
    for (const auto& [name, axes] : pattern_.emplace(CasePattern::parse(options.shapes)).shapes) {
      if (!name.empty()) place_among(parameters, name, "--shape", "input or output");
    }
  }
  for (const std::string& name : options.absent) {
    if (parameters[place_among(parameters, name, "--absent", "input or output")].presence != op::Presence::optional) {
      throw Error(fmt::format("--absent: {} is not optional", name));
    }
  }
  for (const std::string& option : options.attributes) {
    const Setting setting = split_setting(option);
    if (setting.name.empty()) throw Error(fmt::format("--attr {}: give NAME=VALUE", option));
    const auto attribute = std::ranges::find(prototype.attributes, setting.name, &op::Attribute::name);
    if (attribute == prototype.attributes.end())
      unknown_name("--attr", "attribute", setting.name, prototype.attributes);
    attributes_[attribute - prototype.attributes.begin()] =
        op::to_attribute(setting.value, attribute->value, "--attr " + option);
  }
  for (const std::string& option : options.ranges) {
    const Setting setting = split_setting(option);
    if (!setting.name.empty()) place_among(prototype.inputs, setting.name, "--range", "input");
    const std::vector<double> ends = numbers_of(setting.value, "--range " + option);
    if (ends.size() != 2 || !(ends[0] <= ends[1]) || !std::isfinite(ends[1] - ends[0])) {
      throw Error(fmt::format("--range {}: give two finite numbers, the lower first", option));
    }
    ranges_[setting.name] = {ends[0], ends[1]};
  }
  for (const std::string& option : options.values) {
    const Setting setting = split_setting(option);
    values_[setting.name] = numbers_of(setting.value, "--value " + option);
    if (setting.name.empty() || values_[setting.name].empty())
      throw Error(fmt::format("--value {}: give NAME=A,B,...", option));
    place_among(prototype.inputs, setting.name, "--value", "input");
  }
  for (const std::string& option : options.inputs) {
    const Setting setting = split_setting(option);
    const ValueKind kind = value_kind_named(setting.value);
    if (options.finite && !is_finite(kind)) throw Error(fmt::format("--finite rules out --inputs {}", option));
    if (!setting.name.empty()) kinds_[place_among(prototype.inputs, setting.name, "--inputs", "input")] = kind;
    for (size_t i = 0; setting.name.empty() && i < prototype.inputs.size(); ++i) kinds_.try_emplace(i, kind);
  }
  choose_combinations();
}

void Request::choose_combinations() {
  const op::Prototype& prototype = op_.prototype();
  const std::vector<op::Parameter> parameters = all_parameters(prototype);
  std::map<size_t, std::set<ge::DataType>> allowed;
  for (const std::string& option : options_.dtypes) {
    const Setting setting = split_setting(option);
    const size_t index = setting.name.empty() ? 0 : place_among(parameters, setting.name, "--dtype", "input or output");
    const std::vector<ge::DataType>& registered = parameters[index].dtypes;
    for (const std::string& name : split_list(setting.value)) {
      const auto dtype = std::ranges::find(registered, op::dtype_named(name).value_or(ge::DT_MAX));
      if (dtype == registered.end()) {
        std::set<std::string_view> names;
        for (const ge::DataType known : registered) names.insert(name_of(known));
        throw Error(fmt::format("--dtype: {} does not register '{}' for {} on {}; it registers {}", prototype.name,
                                name, parameters[index].name, op_.soc().name, fmt::join(names, ", ")));
      }
      allowed[index].insert(*dtype);
    }
  }

  std::map<std::vector<ge::DataType>, size_t> places;
  for (size_t k = 0; k < prototype.combinations(); ++k) {
    if (!std::ranges::all_of(allowed,
                             [&](const auto& rule) { return rule.second.contains(parameters[rule.first].dtypes[k]); }))
      continue;
    std::vector<ge::DataType> dtypes;
    dtypes.reserve(parameters.size());
    for (const op::Parameter& parameter : parameters) dtypes.push_back(parameter.dtypes[k]);
    const auto [place, is_new] = places.try_emplace(dtypes, combinations_.size());
    if (is_new) combinations_.push_back(k);
    if (std::ranges::all_of(parameters, [&](const op::Parameter& p) { return p.formats[k] == ge::FORMAT_ND; })) {
      combinations_[place->second] = k;
    }
  }
  if (combinations_.empty())
    throw Error(fmt::format("--dtype: {} does not register those dtypes together", prototype.name));
}

bool Request::gives_values(size_t input) const {
  const op::Parameter& parameter = op_.prototype().inputs[input];
  return setting_for(values_, parameter, 0) != nullptr || setting_for(ranges_, parameter, 0) != nullptr;
}

bool Request::is_setting(size_t input) const {
  const std::vector<op::Parameter>& inputs = op_.prototype().inputs;
  if (inputs[input].value_depend || (domains_.contains(input) && domains_.at(input).indices)) return true;
  return input > 0 && holds_integers(inputs[input]) && is_named_like(inputs[input], {"index", "indices", "idx", "ids"});
}

std::vector<std::string> Request::unknowns() const {
  const op::Prototype& prototype = op_.prototype();
  std::vector<std::string> names;
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    if (prototype.inputs[i].value_depend && !gives_values(i)) names.push_back(prototype.inputs[i].name);
  }
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    if (!prototype.attributes[i].has_default && !attributes_.contains(i)) names.push_back(prototype.attributes[i].name);
  }
  return names;
}

InputValues Request::fill_for(const op::Call& call, size_t parameter, size_t index, const Point& point) const {
  const op::Prototype& prototype = op_.prototype();
  const op::Parameter& input = prototype.inputs[parameter];
  const op::Tensor& tensor = call.inputs[parameter][index];
  const bool integer = !Scalars(tensor).is_float();
  InputValues fill;
  if (const auto* const values = setting_for(values_, input, index)) {
    fill.values = *values;
  } else if (const auto* const range = setting_for(ranges_, input, index)) {
    fill.range = *range;
  } else if (integer && input.value_depend) {
    fill.values = {static_cast<double>(point.pattern.guess)};
  } else if (integer && is_setting(parameter)) {
    // Within the shortest axis of what it indexes: the first input, or the second if it is the first itself.
    int64_t shortest = INT64_MAX;
    const op::Parameter& indexed = prototype.inputs[parameter == 0 && prototype.inputs.size() > 1 ? 1 : 0];
    for (const int64_t size : shape_at(point.pattern.axes_of(indexed.name), point.sizes))
      shortest = std::min(shortest, size);
    fill.range = {0, shortest == INT64_MAX ? 0 : static_cast<double>(std::max<int64_t>(shortest - 1, 0))};
  } else if (integer && is_named_like(input, {"mask", "cond"})) {
    fill.range = {0, 1};
  } else if (integer && parameter > 0 && lower_cased(prototype.name).find("shift") != std::string::npos) {
    fill.range = {0, static_cast<double>(8 * Scalars(call.inputs[0].empty() ? tensor : call.inputs[0][0]).size() - 1)};
  } else if (ranges_.contains("")) {
    fill.range = ranges_.at("");
  }
  if (const auto domain = domains_.find(parameter); integer && domain != domains_.end() && !fill.range) {
    fill.no_negatives = domain->second.no_negatives;
    fill.no_zeros = domain->second.no_zeros;
  }
  const Kinds& kinds = point.kinds.empty() ? kinds_ : point.kinds;
  if (const auto kind = kinds.find(parameter);
      kind != kinds.end() && !is_setting(parameter) && can_vary(tensor, fill, kind->second)) {
    fill.kind = kind->second;
  }
  return fill;
}

TestCase Request::make(const Point& point) const {
  const op::Prototype& prototype = op_.prototype();
  const CasePattern& pattern = point.pattern;
  TestCase test_case;
  op::Call& call = test_case.call = op_.blank_call(point.combination);
  std::vector<std::string> remarks;
  size_t list_length = 1;
  const auto count_tensors = [&](const op::Parameter& parameter, std::vector<op::Tensor>& tensors) {
    if (pattern.absent.contains(parameter.name) || std::ranges::count(options_.absent, parameter.name) > 0)
      tensors.clear();
    if (parameter.presence != op::Presence::dynamic) return;
    if (const size_t named = named_tensors(pattern, parameter)) list_length = named;
    tensors.resize(list_length, op::Tensor(tensors[0]));
  };

  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const op::Parameter& input = prototype.inputs[i];
    count_tensors(input, call.inputs[i]);
    test_case.fills.emplace_back();
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      const InputValues& fill = test_case.fills[i].emplace_back(fill_for(call, i, j, point));
      if (j == 0 && fill.kind != ValueKind::ordinary) remarks.push_back(input.name + ' ' + name_of(fill.kind));
      const auto* const axes = setting_for(pattern.shapes, input, j);
      // Lists of axes and scalars have a length of their own.
      call.inputs[i][j].shape = axes == nullptr && (input.value_depend || input.scalar || input.scalar_list)
                                    ? op::Shape{std::max<int64_t>(std::ssize(fill.values), 1)}
                                    : shape_at(axes != nullptr ? *axes : pattern.shapes.at(""), point.sizes);
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    count_tensors(prototype.outputs[i], call.outputs[i]);
    bool given = false;
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const auto* axes = setting_for(pattern.shapes, prototype.outputs[i], j);
      if (axes == nullptr && call.inputs.empty()) axes = &pattern.shapes.at("");
      if (axes != nullptr) call.outputs[i][j].shape = shape_at(*axes, point.sizes);
      given |= axes != nullptr;
    }
    test_case.given_outputs.push_back(given);
  }
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    if (!prototype.attributes[i].has_default)
      call.attributes[i] = guessed(prototype.attributes[i], call, pattern.guess);
  }
  for (const auto& [index, value] : pattern.attributes) {
    call.attributes[index] = value;
    remarks.push_back(prototype.attributes[index].name + '=' + to_text(value));
  }
  test_case.remark = fmt::to_string(fmt::join(remarks, ", "));
  test_case.work = 1;
  for (const auto& [symbol, size] : point.sizes) test_case.work *= static_cast<double>(size);
  apply_to(test_case);
  return test_case;
}

void Request::apply_to(TestCase& test_case) const {
  for (const auto& [index, value] : attributes_) test_case.call.attributes[index] = value;
  if (has_reference()) test_case.reference = {options_.reference};
  if (options_.tolerance.relative) test_case.tolerance.relative = options_.tolerance.relative;
  if (options_.tolerance.absolute) test_case.tolerance.absolute = options_.tolerance.absolute;
  test_case.seed = options_.seed;
}

std::vector<std::string> Request::arguments_for(const TestCase& test_case) const {
  const op::Prototype& prototype = op_.prototype();
  const op::Call& call = test_case.call;
  std::vector<std::string> arguments;
  const auto add = [&](const char* option, const std::string& value) {
    arguments.insert(arguments.end(), {option, value});
  };
  for (const std::string& setting : shape_settings(prototype, call)) add("--shape", setting);
  for_each_tensor(prototype.outputs, call.outputs, [&](size_t i, const std::string& name, const op::Tensor& tensor) {
    const bool in_place = std::ranges::count(prototype.inputs, prototype.outputs[i].name, &op::Parameter::name) > 0;
    if (test_case.given_outputs[i] && !call.inputs.empty() && !in_place)
      add("--shape", name + '=' + to_text(tensor.shape));
  });
  for (const std::string& setting : dtype_settings(prototype, call)) add("--dtype", setting);
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    const op::Attribute& attribute = prototype.attributes[i];
    if (!attribute.has_default || attributes_.contains(i) || call.attributes[i] != attribute.value)
      add("--attr", attribute.name + '=' + to_text(call.attributes[i]));
  }
  for (const std::string& range : options_.ranges) add("--range", range);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.inputs[i].empty()) add("--absent", prototype.inputs[i].name);
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      const std::vector<double>& values = test_case.fills[i][j].values;
      if (!values.empty())
        add("--value", fmt::format("{}={}", op::tensor_name(prototype.inputs[i], j), fmt::join(values, ",")));
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.outputs[i].empty()) add("--absent", prototype.outputs[i].name);
  }
  return arguments;
}

std::vector<std::string> Request::arguments_for_only(const TestCase& test_case) const {
  std::vector<std::string> arguments = arguments_for(test_case);
  for (size_t i = 0; i < test_case.fills.size(); ++i) {
    if (test_case.fills[i].empty() || test_case.fills[i][0].kind == ValueKind::ordinary) continue;
    arguments.insert(arguments.end(),
                     {"--inputs", op_.prototype().inputs[i].name + '=' + name_of(test_case.fills[i][0].kind)});
  }
  if (!test_case.is_unusual()) arguments.insert(arguments.end(), {"--inputs", name_of(ValueKind::ordinary)});
  return arguments;
}

std::string dtype_label(const op::Prototype& prototype, const op::Call& call) {
  return fmt::format("{}", fmt::join(dtype_settings(prototype, call), " "));
}

std::string shape_label(const op::Prototype& prototype, const op::Call& call) {
  return fmt::format("{}", fmt::join(shape_settings(prototype, call), " "));
}

}  // namespace ascsim::test
