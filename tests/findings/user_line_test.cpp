// tests/CMakeLists.txt builds this file with debug information.
#include <gmock/gmock.h>

#include "sim/findings/findings.h"

namespace ascsim::findings {
namespace {

inline __attribute__((always_inline)) Location inside_an_api();

TEST(UserLine, IsTheCallersOwn) {
  const Location location = calling_user_line();
  EXPECT_EQ(location.line, __LINE__ - 1);
  EXPECT_THAT(location.file, ::testing::EndsWith("user_line_test.cpp"));
}

TEST(UserLine, LeavesAnApiThatWasInlinedIntoALambda) {
  const Location location = [] { return inside_an_api(); }();
  EXPECT_EQ(location.line, __LINE__ - 1);
}

TEST(UserLine, IsUnknownForAnAddressOfNoCode) {
  int local = 0;
  EXPECT_EQ(user_line({nullptr, &local}).file, "");
}

#line 100 "/opt/ascsim/include/ascsim/api.h"
Location inside_an_api() { return calling_user_line(); }

}  // namespace
}  // namespace ascsim::findings
