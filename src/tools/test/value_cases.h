// Which other kinds of values to try, at shapes that pass with the usual ones.
#pragma once

#include "tools/test/keys.h"

namespace ascsim::test {

// A case of a sweep that has been run.
struct Tried {
  Member member;
  TestCase test_case;
  CaseOutcome outcome;
};

struct ValueCases {
  std::vector<Member> members;
  std::set<ValueKind> left_out;  // For the size of the shapes that there are to choose from.
};

ValueCases value_cases(const Request& request, const SweepScope& scope, size_t combination,
                       std::span<const Tried> tried);

}  // namespace ascsim::test
