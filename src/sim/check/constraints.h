// The documented constraints of single instructions, beyond what a footprint shows.
#pragma once

#include "ascsim/isa/rules.h"
#include "sim/isa/visit.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

// Bounds, alignment, types, races and undefined values are checked for every record alike. These are for the rest:
// forbidden overlaps and ranges of fields. They lie in constraints/, and report through isa::error or isa::warning.
// They run on every instruction, so the correct case must be quick.
#define ASCSIM_DECLARE(kind, Type) \
  void check_constraints(const isa::Type& record, const isa::Footprint& footprint, const soc::Soc& soc);
ASCSIM_MEMORY_RECORDS(ASCSIM_DECLARE)
#undef ASCSIM_DECLARE

// False only if the patterns share no byte. It takes constant time.
bool may_intersect(const uint8_t* a_origin, const isa::Pattern& a, const uint8_t* b_origin, const isa::Pattern& b);

// Whether two accesses share a byte.
bool intersect(const uint8_t* a_origin, const isa::Pattern& a, const uint8_t* b_origin, const isa::Pattern& b);
inline bool intersect(const isa::Access& a, const isa::Access& b) {
  return intersect(a.first(), a.pattern, b.first(), b.pattern);
}

// Reports `overlap` if any written byte is also read.
void forbid_overlap(const isa::Record& record, const isa::Footprint& footprint);

}  // namespace ascsim::check
