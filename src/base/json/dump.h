// JSON as text, for values that hold users' text.
#pragma once

#include <string>

namespace ascsim {

// One line, unless it is indented. Bytes that are not UTF-8 become U+FFFD.
template <typename Json>
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ascsim
