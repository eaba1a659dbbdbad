// How a candidate can end. docs/batch.md explains each.
#pragma once

namespace ascsim::batch::verdict {

inline constexpr const char *kPass = "pass", *kBuildFailure = "build-failure", *kCrash = "crash", *kTimeout = "timeout",
                            *kOutOfMemory = "out-of-memory", *kErrorFinding = "error-finding",
                            *kWrongResult = "wrong-result", *kRefused = "refused", *kUnjudged = "unjudged";

}  // namespace ascsim::batch::verdict
