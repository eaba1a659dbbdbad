// An operator's dtypes, formats and attributes, as users write them in JSON files and options.
#pragma once

#include "base/json/value.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::op {

ge::DataType dtype_in(const JsonValue& value);
ge::Format format_in(const JsonValue& value);

// `value`, as the same alternative as `like`. A list may also be a string, "[1, 2]" or "1,2".
AttributeValue to_attribute(const JsonValue& value, const AttributeValue& like);
// The same for text from the command line. `source` starts the errors.
AttributeValue to_attribute(std::string_view text, const AttributeValue& like, std::string source);
// JSON, with bools as true and false. Strings are not quoted.
std::string to_text(const AttributeValue& value);

}  // namespace ascsim::op
