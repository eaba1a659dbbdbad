#include "ascsim/isa/movement.h"

#include "ascsim/isa/scalar.h"
#include "sim/check/constraints.h"

namespace ascsim::check {
namespace {

// The mode's type decides the arithmetic, whatever the tensors hold (原子操作/SetAtomicAdd.md).
void check_atomic_type(const isa::Copy& copy) {
  using isa::DType;
  // Bytes and unsigned words may be a view of the mode's own elements.
  const bool holds_numbers =
      isa::is_float(copy.type) || copy.type == DType::s16 || copy.type == DType::s32 || copy.type == DType::s64;
  if (!holds_numbers && isa::bits_of(copy.atomic_type) == isa::bits_of(copy.type)) return;
  (holds_numbers ? isa::error : isa::warning)(
      isa::Rule::unreset_state, copy.site,
      "%s of %s runs while the atomic mode is on for %s\n"
      "set the mode for the type of the copy, or call SetAtomicNone() first if it should not accumulate",
      copy.api, isa::name_of(copy.type), isa::name_of(copy.atomic_type));
}

}  // namespace

void check_constraints(const isa::Copy& copy, const isa::Footprint& footprint, const soc::Soc& /*soc*/) {
  // A copy towards lower addresses reads each block before overwriting it, and kernels use that to pack rows.
  if (copy.dst.space == copy.src.space && copy.dst.ptr > copy.src.ptr) forbid_overlap(copy, footprint);
  if (copy.atomic != isa::AtomicOp::none && copy.atomic_type != copy.type) check_atomic_type(copy);
}

void check_constraints(const isa::ScalarAccess& /*access*/, const isa::Footprint& /*footprint*/,
                       const soc::Soc& /*soc*/) {}

// Each instruction has checked its own as it ran.
void check_constraints(const isa::FunctionAccess& /*record*/, const isa::Footprint& /*footprint*/,
                       const soc::Soc& /*soc*/) {}

}  // namespace ascsim::check
