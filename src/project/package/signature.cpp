#include "project/package/signature.h"

#include <fmt/format.h>

#include <algorithm>

namespace ascsim::op {
namespace {

using Role = AclnnParameter::Role;
using Type = AclnnParameter::Type;

constexpr uint32_t kMaxVersion = 64;

Type type_of(const Parameter& parameter) {
  if (parameter.scalar) return parameter.scalar_list ? Type::scalars : Type::scalar;
  if (parameter.host_array) {
    return parameter.dtypes[0] == ge::DT_FLOAT  ? Type::floats
           : parameter.dtypes[0] == ge::DT_BOOL ? Type::bools
                                                : Type::ints;
  }
  return parameter.presence == Presence::dynamic ? Type::tensors : Type::tensor;
}

Type type_of(const Prototype& prototype, const Attribute& attribute) {
  // In the order of AttributeValue.
  static constexpr Type kTypes[] = {Type::flag,  Type::integer, Type::number, Type::text,
                                    Type::bools, Type::ints,    Type::floats};
  if (attribute.value.index() >= std::size(kTypes)) {
    throw Error(
        fmt::format("aclnn cannot pass the attribute {} of {}, a list of lists", attribute.name, prototype.name));
  }
  return kTypes[attribute.value.index()];
}

const char* spelling_of(Type type) {
  static constexpr const char* kSpellings[] = {"const aclTensor*",
                                               "const aclTensorList*",
                                               "const aclScalar*",
                                               "const aclScalarList*",
                                               "const aclIntArray*",
                                               "const aclFloatArray*",
                                               "const aclBoolArray*",
                                               "int64_t",
                                               "double",
                                               "bool",
                                               "const char*"};
  return kSpellings[static_cast<int>(type)];
}

// The suffix keeps a name apart from keywords, and from the other parameters.
std::string identifier(std::string name, std::string_view suffix) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return fmt::format("{}{}{}", name.empty() || std::isdigit(name[0]) != 0 ? "_" : "", name, suffix);
}

uint32_t last_version(const Prototype& prototype) {
  uint32_t version = 0;
  for (const Parameter& input : prototype.inputs) version = std::max(version, input.version);
  for (const Attribute& attribute : prototype.attributes) version = std::max(version, attribute.version);
  return std::min(version, kMaxVersion);
}

// Both functions of every version. With an `archive`, also their bodies. These are weak, so that a project's
// hand-written ones replace them.
std::string functions_of(const Prototype& prototype, std::string_view prefix, const std::string* archive) {
  const char* const attributes = archive == nullptr ? "ACLNN_API" : "ACLNN_API __attribute__((weak))";
  std::string text;
  for (uint32_t version = 0; version <= last_version(prototype); ++version) {
    const std::string name =
        fmt::format("{}{}{}", prefix, prototype.name, version == 0 ? "" : fmt::format("V{}", version));
    std::string parameters, arguments;
    for (const AclnnParameter& parameter : aclnn_parameters(prototype, version)) {
      const bool by_address =
          parameter.type == Type::integer || parameter.type == Type::number || parameter.type == Type::flag;
      parameters += fmt::format("    {} {},\n", spelling_of(parameter.type), parameter.name);
      arguments += fmt::format("{}{}, ", by_address ? "&" : "", parameter.name);
    }
    text += fmt::format(
        "\n{} aclnnStatus {}GetWorkspaceSize(\n{}    uint64_t* workspaceSize,\n    aclOpExecutor** executor)",
        attributes, name, parameters);
    text += archive == nullptr
                ? ";\n"
                : fmt::format(
                      " {{\n  const void* const arguments[] = {{{}nullptr}};\n  return ascsim::package::prepare({}, "
                      "\"{}\", {}, arguments, workspaceSize, executor);\n}}\n",
                      arguments, *archive, prototype.name, version);
    text += fmt::format(
        "\n{} aclnnStatus {}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream "
        "stream)",
        attributes, name);
    text += archive == nullptr ? ";\n"
                               : " {\n  return ascsim::package::run(workspace, workspaceSize, executor, stream);\n}\n";
  }
  return text;
}

}  // namespace

std::vector<AclnnParameter> aclnn_parameters(const Prototype& prototype, uint32_t version) {
  std::vector<AclnnParameter> parameters;
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    const Parameter& input = prototype.inputs[i];
    if (input.version > version) continue;
    const auto output = std::ranges::find(prototype.outputs, input.name, &Parameter::name);
    const int also = output == prototype.outputs.end() ? -1 : static_cast<int>(output - prototype.outputs.begin());
    const char* const suffix = also >= 0 ? "Ref" : input.presence == Presence::optional ? "Optional" : "In";
    parameters.push_back({Role::input, type_of(input), i, also, identifier(input.name, suffix)});
  }
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    const Attribute& attribute = prototype.attributes[i];
    if (attribute.version > version) continue;
    parameters.push_back({Role::attribute, type_of(prototype, attribute), i, -1, identifier(attribute.name, "Attr")});
  }
  for (size_t i = 0; i < prototype.outputs.size(); ++i) {
    if (std::ranges::count(parameters, static_cast<int>(i), &AclnnParameter::also_output) != 0) continue;
    parameters.push_back(
        {Role::output, type_of(prototype.outputs[i]), i, -1, identifier(prototype.outputs[i].name, "Out")});
  }
  return parameters;
}

std::string aclnn_file_stem(const Prototype& prototype, std::string_view prefix) {
  return fmt::format("{}_{}", prefix, snake_case(prototype.name));
}

std::string aclnn_header(const Prototype& prototype, std::string_view prefix) {
  return fmt::format(R"(// Generated by ascsim from the OpDef of {}.
#pragma once

#include "ascsim/host/aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {{
#endif
{}
#ifdef __cplusplus
}}
#endif
)",
                     prototype.name, functions_of(prototype, prefix, nullptr));
}

std::string aclnn_source(const Prototype& prototype, const std::string& archive) {
  return fmt::format(R"(// Generated by ascsim from the OpDef of {0}.
#include "ascsim/host/aclnn/package.h"

extern const ascsim::package::Archive {1};

__attribute__((unused)) static const bool ascsim_offers_{0} = ascsim::package::offer({1}, "{0}");

extern "C" {{
{2}{3}
}}
)",
                     prototype.name, archive, functions_of(prototype, kAclnnPrefix, &archive),
                     functions_of(prototype, kInnerPrefix, &archive));
}

}  // namespace ascsim::op
