// The rounding modes that each chip offers for a pair of types (类型转换/Cast.md).
#pragma once

#include "ascsim/isa/map.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

// True only if check_cast() would find nothing, whatever the lanes.
bool is_plain_cast(isa::DType to, isa::DType from, isa::Rounding rounding, const soc::Soc& soc);
void check_cast(const isa::Map& map, const soc::Soc& soc);

}  // namespace ascsim::check
