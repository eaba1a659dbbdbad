// msopgen's prototype JSON.
#pragma once

#include <filesystem>

#include "operator/prototype.h"

namespace ascsim::op {

// Never empty. Every name in the result is safe as an identifier and as a file name. Throws Error.
std::vector<Prototype> read_prototypes(const std::filesystem::path& path);

// "Int", "ListFloat": the OpAttrDef function that declares an attribute of that type.
std::string_view attribute_type_name(const AttributeValue& value);

}  // namespace ascsim::op
