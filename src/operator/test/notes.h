// What a user should know of a sweep: what was guessed or left out, and what the failures have in common.
#pragma once

#include "operator/test/value_cases.h"

namespace ascsim::op {

std::vector<std::string> notes_on(const Request& request, const Scope& scope, std::span<const Tried> tried,
                                  const std::set<ValueKind>& left_out);

}  // namespace ascsim::op
