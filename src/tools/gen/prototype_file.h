// msopgen's prototype JSON.
#pragma once

#include "base/files.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::gen {

// Never empty. Every name in the result is safe as an identifier and as a file name. Throws Error.
std::vector<op::Prototype> read_prototypes(const fs::path& path);

// "Int", "ListFloat": the OpAttrDef function that declares an attribute of that type.
std::string_view attribute_type_name(const op::AttributeValue& value);

}  // namespace ascsim::gen
