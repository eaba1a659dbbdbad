// The rounding modes that each chip offers for a pair of types (类型转换/Cast.md).
#pragma once

#include "ascsim/isa/map.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

void check_cast(const isa::Map& map, const soc::Soc& soc);

}  // namespace ascsim::check
