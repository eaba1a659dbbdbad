// Runs the wrong and the right form of one kernel.
#pragma once

#include <gmock/gmock.h>

#include "support/kernel_test.h"

namespace ascsim::testing {

// `run(true)` must give an error that says `text`, and `run(false)` no finding.
inline void expect_pair(const std::string& text, const std::function<Result(bool)>& run) {
  SCOPED_TRACE(text);
  const Result wrong = run(true);
  const auto says = [&](const findings::Finding& finding) {
    return finding.severity == findings::Severity::error && finding.message.find(text) != std::string::npos;
  };
  EXPECT_THAT(wrong.findings, ::testing::Contains(::testing::Truly(says))) << wrong;
  EXPECT_CLEAN(run(false));
}

}  // namespace ascsim::testing
