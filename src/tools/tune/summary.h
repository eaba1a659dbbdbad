// A search's result, as text and as JSON.
#pragma once

#include "tools/tune/tuner.h"

namespace ascsim::tune {

// A line for each knob: what it is, and the option that varies it.
std::string format_knobs(const Tuning& tuning);
// The shortlist, why candidates were rejected, and the verdict. Without the patch.
std::string format_summary(const Tuning& tuning, size_t shortlist, bool every_rejection);
// Throws Error if the file cannot be written.
void write_json(const std::string& path, const Tuning& tuning);

}  // namespace ascsim::tune
