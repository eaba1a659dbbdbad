// What a user should know of a sweep: what was guessed or left out, and what the failures have in common.
#pragma once

#include "tools/test/value_cases.h"

namespace ascsim::test {

std::vector<std::string> notes_on(const Request& request, const SweepScope& scope, std::span<const Tried> tried,
                                  const std::set<ValueKind>& left_out);

}  // namespace ascsim::test
