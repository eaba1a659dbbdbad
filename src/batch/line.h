// A line of results, as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "report/json_dump.h"

namespace ascsim::batch {

using Json = nlohmann::ordered_json;
using report::dump;

}  // namespace ascsim::batch
