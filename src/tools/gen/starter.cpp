#include "tools/gen/starter.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json/value.h"
#include "sim/soc/soc.h"
#include "tools/gen/prototype_file.h"

namespace ascsim::gen {
namespace {

// An input or an output, as the generated code names it.
struct Operand {
  const op::Parameter* parameter;
  size_t index;
  std::string variable;  // The start of its variables' names.
  std::string type;      // DTYPE_X
  std::string offset;    // Of its tile in a buffer, in bytes; empty for the first.

  bool is(op::Presence presence) const { return parameter->presence == presence; }
  std::string address() const {
    return is(op::Presence::dynamic) ? fmt::format("ListItem({}Addr_, 0)", variable) : variable + "Addr_";
  }
  std::string tile(std::string_view buffer) const {
    return offset.empty() ? std::string(buffer) : fmt::format("{}[{}]", buffer, offset);
  }
  // The call of a host context's Get...Input<what>.
  std::string input(std::string_view what) const {
    return is(op::Presence::dynamic) ? fmt::format("context->GetDynamicInput{}({}, 0)", what, index)
                                     : fmt::format("context->GetRequiredInput{}({})", what, index);
  }
};

struct Operands {
  std::vector<Operand> all;              // In the order of the kernel's parameters.
  std::vector<Operand> inputs, outputs;  // Those that the loop moves: all but the optional inputs.
  std::string input_bytes, output_bytes;
};

std::string constant_of(ge::DataType dtype) {
  switch (dtype) {
#define ASCSIM_ROW(name, number, bits) \
  case number:                         \
    return "ge::DT_" #name;
    ASCSIM_GRAPH_DTYPES(ASCSIM_ROW)
#undef ASCSIM_ROW
    default:
      return "ge::DT_UNDEFINED";
  }
}

std::string constant_of(ge::Format format) { return fmt::format("ge::FORMAT_{}", ge::GetFormatName(format)); }
std::string constant_of(bool value) { return value ? "true" : "false"; }
std::string constant_of(int64_t value) { return value == INT64_MIN ? "INT64_MIN" : std::to_string(value); }
std::string constant_of(float value) { return fmt::format("{:#}f", value); }

std::string constant_of(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c < 0x7f && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

template <typename Item>
std::string constant_of(const std::vector<Item>& list) {
  std::string items;
  for (size_t i = 0; i < list.size(); ++i) items += (i == 0 ? "" : ", ") + constant_of(Item(list[i]));
  return '{' + items + '}';
}

// Returns the size of a buffer that holds a tile of each.
std::string lay_side_by_side(std::vector<Operand>& operands) {
  std::vector<std::string> sizes;
  const auto total = [&] {
    return fmt::format(fmt::runtime(sizes.size() == 1 ? "tileLength_ * {}" : "tileLength_ * ({})"),
                       fmt::join(sizes, " + "));
  };
  for (Operand& operand : operands) {
    if (!sizes.empty()) operand.offset = total();
    sizes.push_back(fmt::format("sizeof({})", operand.type));
  }
  return sizes.empty() ? "32" : total();
}

Operands operands_of(const op::Prototype& prototype) {
  Operands operands;
  std::set<std::string> variables;
  const auto add = [&](const op::Parameter& parameter, size_t index) {
    std::string variable = parameter.name;
    while (!variables.insert(variable).second) variable += "Out";
    return operands.all.emplace_back(Operand{&parameter, index, variable, "DTYPE_" + upper_cased(parameter.name), ""});
  };
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    const Operand input = add(prototype.inputs[i], i);
    if (!input.is(op::Presence::optional)) operands.inputs.push_back(input);
  }
  for (size_t i = 0; i < prototype.outputs.size(); ++i) operands.outputs.push_back(add(prototype.outputs[i], i));
  operands.input_bytes = lay_side_by_side(operands.inputs);
  operands.output_bytes = lay_side_by_side(operands.outputs);
  return operands;
}

void write_definition(const op::Prototype& prototype, Substitutions& code) {
  constexpr const char* kPresence[] = {"REQUIRED", "OPTIONAL", "DYNAMIC"};
  std::string& lines = code["definition"];
  for (const auto& [side, parameters] : {std::pair("Input", &prototype.inputs), {"Output", &prototype.outputs}}) {
    for (const op::Parameter& parameter : *parameters) {
      lines += fmt::format("this->{}(\"{}\")\n    .ParamType({})\n    .DataType({})\n    .Format({});\n", side,
                           parameter.name, kPresence[static_cast<int>(parameter.presence)],
                           constant_of(parameter.dtypes), constant_of(parameter.formats));
    }
  }
  for (const op::Attribute& attribute : prototype.attributes) {
    const std::string value = std::visit([](const auto& held) { return constant_of(held); }, attribute.value);
    lines += fmt::format("this->Attr(\"{}\").AttrType({}).{}({});\n", attribute.name,
                         attribute.required ? "REQUIRED" : "OPTIONAL", attribute_type_name(attribute.value),
                         attribute.has_default ? value : "");
  }
  for (const std::string& chip : prototype.chips) {
    code["configs"] += fmt::format("this->AICore().AddConfig(\"{}\");\n", chip);
  }
}

// Scalar attributes reach the kernel through the tiling data.
void write_attributes(const op::Prototype& prototype, Substitutions& code) {
  constexpr const char* kScalars[] = {"bool", "int64_t", "float"};
  std::vector<std::string> fields;
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    const op::Attribute& attribute = prototype.attributes[i];
    if (attribute.value.index() >= std::size(kScalars)) continue;
    const char* const type = kScalars[attribute.value.index()];
    const std::string field = attribute.name == "split" ? "splitAttribute" : attribute.name;
    code["attribute_fields"] += fmt::format("{} {};\n", type, field);
    code["attribute_copies"] +=
        fmt::format("tiling->{} = *context->GetAttrs()->GetAttrPointer<{}>({});\n", field, type, i);
    fields.push_back("tiling_." + field);
  }
  if (!fields.empty()) code["hints"] += fmt::format("// Attributes: {}.\n", fmt::join(fields, ", "));
}

std::string inferred_type(const Operand& output, const std::vector<Operand>& inputs) {
  const std::vector<ge::DataType>& dtypes = output.parameter->dtypes;
  const auto set = [&](const std::string& dtype) {
    return fmt::format("context->SetOutputDataType({}, {});\n", output.index, dtype);
  };
  for (const Operand& input : inputs) {
    if (input.parameter->dtypes == dtypes) return set(input.input("DataType"));
  }
  std::string lines = set(constant_of(dtypes[0]));
  std::set<std::string> seen;
  for (size_t i = 0; i < dtypes.size(); ++i) {
    std::vector<std::string> tests;
    tests.reserve(inputs.size());
    for (const Operand& input : inputs) {
      tests.push_back(input.input("DataType") + " == " + constant_of(input.parameter->dtypes[i]));
    }
    const std::string condition = fmt::format("{}", fmt::join(tests, " &&\n    "));
    if (seen.insert(condition).second && dtypes[i] != dtypes[0]) {
      lines += fmt::format("if ({}) {{\n    {}}}\n", condition, set(constant_of(dtypes[i])));
    }
  }
  return lines;
}

void write_host_functions(const op::Prototype& prototype, const Operands& operands, Substitutions& code) {
  const bool has_inputs = !operands.inputs.empty();
  code["leading_shape"] = has_inputs ? operands.inputs[0].input("Shape") : "context->GetOutputShape(0)";
  code["inferred_shape"] = has_inputs ? '*' + operands.inputs[0].input("Shape") : "{1024}";
  const auto add = [&](const std::string& shape, const std::string& description) {
    if (shape != code["leading_shape"])
      code["length_checks"] += fmt::format("if (!HasLength({}, length)) return ge::GRAPH_FAILED;\n", shape);
    code["budget"] += fmt::format("budget.tiles(k{}Buffers, ElementBytes({}));\n", prototype.name, description);
  };
  for (const Operand& input : operands.inputs) add(input.input("Shape"), input.input("Desc"));
  for (const Operand& output : operands.outputs) {
    add(fmt::format("context->GetOutputShape({})", output.index),
        fmt::format("context->GetOutputDesc({})", output.index));
    code["inferred_types"] += inferred_type(output, operands.inputs);
  }
}

void write_kernel(const Operands& operands, Substitutions& code) {
  std::vector<std::string> addresses;
  for (const Operand& operand : operands.all) {
    addresses.push_back(operand.variable + "Addr");
    code["keep_addresses"] += fmt::format("{0}Addr_ = {0}Addr;\n", operand.variable);
    code["address_members"] += fmt::format("GM_ADDR {}Addr_;\n", operand.variable);
    if (operand.is(op::Presence::dynamic)) {
      code["hints"] += fmt::format("// {} is a list, and the loop takes only its first tensor.\n", operand.variable);
    } else if (operand.is(op::Presence::optional) &&
               addresses.size() + operands.outputs.size() <= operands.all.size()) {
      code["hints"] +=
          fmt::format("// {0} is optional and is not loaded: it is at {0}Addr_, or that is null.\n", operand.variable);
    }
  }
  code["addresses"] = fmt::format("{}", fmt::join(addresses, ", "));
  code["address_parameters"] = fmt::format("GM_ADDR {}", fmt::join(addresses, ", GM_ADDR "));
  code["input_bytes"] = operands.input_bytes;
  code["output_bytes"] = operands.output_bytes;

  const auto declare = [&](const Operand& operand, std::string_view buffer) {
    code["locals"] += fmt::format("AscendC::LocalTensor<{0}> {1}Local = {2}.ReinterpretCast<{0}>();\n", operand.type,
                                  operand.variable, operand.tile(buffer));
  };
  for (const Operand& input : operands.inputs) {
    declare(input, "in");
    code["loads"] +=
        fmt::format("LoadTile<{}>({}, {}, offset, count);\n", input.type, input.tile("in"), input.address());
  }
  const std::string source = operands.inputs.empty() ? "" : operands.inputs[0].variable + "Local, ";
  for (const Operand& output : operands.outputs) {
    declare(output, "out");
    code["placeholders"] += fmt::format("Placeholder({}Local, {}count);\n", output.variable, source);
    if (output.is(op::Presence::optional)) code["stores"] += fmt::format("if ({} != nullptr) ", output.address());
    code["stores"] +=
        fmt::format("StoreTile<{}>({}, offset, {}, count);\n", output.type, output.address(), output.tile("out"));
  }
}

// The starters that compute something take the first one or two inputs as `first` and `second`.
void write_worked_example(const op::Prototype& prototype, const Operands& operands, Substitutions& code) {
  const std::string& starter = code["starter"];
  const size_t inputs = starter == "rows" ? 1 : 2;
  const auto refuse = [&](const std::string& need) {
    throw Error(fmt::format("--starter {} needs {}, so it does not suit {}", starter, need, prototype.name));
  };
  if (operands.inputs.size() < inputs || operands.outputs.size() != 1)
    refuse(inputs == 1 ? "an input and exactly one output" : "two inputs and exactly one output");
  const auto name = [&](const std::string& key, const Operand& operand) {
    const auto is_float = [](ge::DataType type) {
      return type == ge::DT_FLOAT || type == ge::DT_FLOAT16 || type == ge::DT_BF16;
    };
    if (!operand.is(op::Presence::required) || !std::ranges::all_of(operand.parameter->dtypes, is_float))
      refuse(operand.parameter->name + " to be a required tensor of float16, bfloat16 or float32");
    code[key] = operand.variable + "Addr";
    code[key + "_type"] = operand.type;
    code[key + "_shape"] = operand.input("Shape");
    code[key + "_desc"] = operand.input("Desc");
  };
  name("first", operands.inputs[0]);
  name("second", operands.inputs[inputs - 1]);
  name("result", operands.outputs[0]);
  for (const std::string& chip : prototype.chips) {
    const soc::Soc& soc = soc::find(chip);
    if (starter == "matmul" ? soc.coupled : soc.arch < 2200) refuse(fmt::format("a newer chip than {}", chip));
  }
}

}  // namespace

Substitutions starter_code(const op::Prototype& prototype, const std::string& starter) {
  if (!std::set<std::string>{"elements", "rows", "broadcast", "matmul"}.contains(starter))
    throw Error(fmt::format("--starter is elements, rows, broadcast or matmul, not '{}'", starter));
  Substitutions code = {{"op", prototype.name},
                        {"starter", starter},
                        {"stem", op::snake_case(prototype.name)},
                        {"chips", fmt::format("{}", fmt::join(prototype.chips, ";"))}};
  for (const char* key : {"attribute_fields", "attribute_copies", "hints", "length_checks", "loads"}) code[key] = "";
  const Operands operands = operands_of(prototype);
  write_definition(prototype, code);
  write_attributes(prototype, code);
  write_host_functions(prototype, operands, code);
  write_kernel(operands, code);
  if (starter != "elements") write_worked_example(prototype, operands, code);
  return code;
}

}  // namespace ascsim::gen
