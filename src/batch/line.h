// A line of results, as JSON.
#pragma once

#include <nlohmann/json.hpp>

namespace ascsim::batch {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 are replaced.
inline std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace ascsim::batch
