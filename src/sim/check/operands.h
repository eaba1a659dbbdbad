// The checks that need to know which memory is an operator's input, and which its output.
#pragma once

#include "sim/check/other_cores.h"
#include "sim/isa/operands.h"

namespace ascsim::check {

// Each is for a launch whose blocks have all ended.
void check_inputs(const isa::Operands& operands, const LaunchState& launch);
void check_outputs(const isa::Operands& operands, const LaunchState& launch);

}  // namespace ascsim::check
