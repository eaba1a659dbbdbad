// The verdict on one candidate.
#pragma once

#include "tools/batch/candidate.h"

namespace ascsim::batch {

// Builds and tests it under its limits. Returns a JSON object, on one line, with the keys of a result from "verdict" to
// "seconds". If `alone`, it may take every processor. The calling process must have no other threads.
std::string judge(const Candidate& candidate, bool alone);

// The same, for a candidate that could not be tried.
std::string unjudged(std::string_view reason);

}  // namespace ascsim::batch
