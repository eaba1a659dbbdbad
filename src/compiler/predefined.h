// What the device compiler predefines.
#pragma once

#include <string>
#include <string_view>

#include "sim/soc/soc.h"

namespace ascsim::compiler {

// Directives that our headers depend on.
std::string architecture_macros(const soc::Soc& soc);

// Directives that only users' code depends on. `role` is the one unit that it is compiled for, or `both`.
std::string chip_macros(const soc::Soc& soc, isa::Unit role);

// Whether source text needs to know its unit at compile time.
bool depends_on_role(std::string_view text);

}  // namespace ascsim::compiler
