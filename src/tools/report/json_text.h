// JSON that may also stand inside an HTML script element: it has no '<'. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string_view>

#include "sim/timing/profile.h"

namespace ascsim::report {

std::string json_text(std::string_view text);
std::string json_text(const timing::Profile& profile);

}  // namespace ascsim::report
