#include "ascsim/isa/movement.h"

#include "ascsim/isa/scalar.h"
#include "sim/check/constraints.h"

namespace ascsim::check {

void check_constraints(const isa::Copy& copy, const isa::Footprint& footprint, const soc::Soc& /*soc*/) {
  // A copy towards lower addresses reads each block before overwriting it, and kernels use that to pack rows.
  if (copy.dst.space == copy.src.space && copy.dst.ptr > copy.src.ptr) forbid_overlap(copy, footprint);
  if (copy.atomic != isa::AtomicOp::none && isa::bits_of(copy.atomic_type) != isa::bits_of(copy.type)) {
    isa::warning(
        isa::Rule::unreset_state, copy.site,
        "%s of %s runs while the atomic mode is on for %s\ncall SetAtomicNone() first, if it should not accumulate",
        copy.api, isa::name_of(copy.type), isa::name_of(copy.atomic_type));
  }
}

void check_constraints(const isa::ScalarAccess& /*access*/, const isa::Footprint& /*footprint*/,
                       const soc::Soc& /*soc*/) {}

}  // namespace ascsim::check
