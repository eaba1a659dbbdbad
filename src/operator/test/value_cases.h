// Which other kinds of values to try, at shapes that pass with the usual ones.
#pragma once

#include "operator/test/keys.h"

namespace ascsim::op {

// A case of a sweep that has been run.
struct Tried {
  Member member;
  TestCase test_case;
  Outcome outcome;
};

struct ValueCases {
  std::vector<Member> members;
  std::set<ValueKind> left_out;  // For the size of the shapes that there are to choose from.
};

ValueCases value_cases(const Request& request, const Scope& scope, size_t combination, std::span<const Tried> tried);

}  // namespace ascsim::op
