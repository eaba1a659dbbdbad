// The facts about one record that its time depends on.
#pragma once

#include "ascsim/isa/footprint.h"
#include "sim/isa/vector_functions.h"
#include "sim/timing/trace.h"

namespace ascsim::timing {

// Fills in the action and the size of a record that does work on a pipe other than the scalar one.
void describe_function(const isa::VectorFunction& function, Step& step);

// Returns the access of global memory, if it has one.
const isa::Access* describe_work(const isa::Record& record, const isa::Footprint& footprint, Step& step);

}  // namespace ascsim::timing
