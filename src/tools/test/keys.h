// Finds cases for every tiling key, by running the tiling function on far more shapes than the kernel could be run on.
#pragma once

#include "tools/test/explore.h"

namespace ascsim::test {

// A case of a sweep.
struct Member {
  Point point;
  size_t family = 0;  // In the scope.
};

// Adds to the members of one combination: the sizes on both sides of a change of key or of the start of refusals, some
// more for each key that has few, those at which a host function crashes, and aligned ones in place of the refused.
// Returns every key that it met, and whether that has a case.
std::map<uint64_t, bool> cover_keys(const Request& request, Runner& runner, const SweepScope& scope, size_t combination,
                                    std::vector<Member>& members);

}  // namespace ascsim::test
