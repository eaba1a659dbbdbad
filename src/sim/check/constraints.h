// The documented constraints of single instructions, beyond what a footprint shows.
#pragma once

#include "ascsim/isa/rules.h"
#include "sim/isa/visit.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

// Bounds, alignment, types, races and undefined values are checked for every record alike. These are for the rest:
// forbidden overlaps and ranges of fields. They lie in constraints/, and report through isa::error or isa::warning.
// They run on every instruction, so the correct case must be quick.
void check_constraints(const isa::Copy&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Fill&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::NdToNz&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::NzToNd&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Load2D&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Load3D&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::LoadBias&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Mmad&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Fixpipe&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::ScalarAccess&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Map&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Reduce&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Permute&, const isa::Footprint&, const soc::Soc&);
void check_constraints(const isa::Sort&, const isa::Footprint&, const soc::Soc&);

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
