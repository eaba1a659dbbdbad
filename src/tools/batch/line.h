// A line of results, as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "base/json/value.h"

namespace ascsim::batch {

using Json = nlohmann::ordered_json;

}  // namespace ascsim::batch
