// What programs have said of their code as they were loaded (ascsim/isa/target.h). Thread-safe.
#pragma once

#include <span>
#include <vector>

#include "sim/findings/findings.h"

namespace ascsim::runtime {

// The variables of device code that lie in global memory, in their order, but for the first few.
std::vector<std::span<uint8_t>> global_variables(size_t skipped);

// Where the host's code sets the pointers that it follows on this line.
std::vector<findings::Location> pointer_origins(const findings::Location& use);

}  // namespace ascsim::runtime
