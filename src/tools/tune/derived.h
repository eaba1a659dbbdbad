// Tiling fields that the host works out from a constant. Setting one while the constant varies would part the two.
#pragma once

#include "tools/tune/workers.h"

namespace ascsim::tune {

// Fills in `comes_from`, by building the host code with other values of each constant and macro.
void find_derived_fields(std::vector<Knob>& knobs, Attempts& attempts, size_t jobs);

// The candidate, without the values of the fields whose constants it changes.
Candidate without_derived_fields(const std::vector<Knob>& knobs, Candidate candidate);

}  // namespace ascsim::tune
