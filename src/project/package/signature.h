// The aclnn functions of an operator: their parameters, and their source.
#pragma once

#include "vendor/op_host/prototype.h"

namespace ascsim::op {

struct AclnnParameter {
  enum class Role : uint8_t { input, attribute, output };
  enum class Type : uint8_t { tensor, tensors, scalar, scalars, ints, floats, bools, integer, number, flag, text };

  Role role;
  Type type;
  size_t index;          // In the prototype's list for its role.
  int also_output = -1;  // For an input that is named like an output, and so is both.
  std::string name = {};
};

// The inputs, the attributes and then the outputs, as far as that version has them. Throws Error for a type that
// aclnn cannot pass.
std::vector<AclnnParameter> aclnn_parameters(const Prototype& prototype, uint32_t version);

// Every function also has the second name, by which a hand-written one of the first name calls it.
inline constexpr std::string_view kAclnnPrefix = "aclnn", kInnerPrefix = "aclnnInner";

// "aclnn_add_custom"
std::string aclnn_file_stem(const Prototype& prototype, std::string_view prefix = kAclnnPrefix);
std::string aclnn_header(const Prototype& prototype, std::string_view prefix = kAclnnPrefix);
// `archive` is the name of the package's ascsim::package::Archive.
std::string aclnn_source(const Prototype& prototype, const std::string& archive);

}  // namespace ascsim::op
