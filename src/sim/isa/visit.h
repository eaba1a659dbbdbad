// The records that touch memory. No switch over kinds has a default, and no function for them a fallback, so a new
// one does not build until it has a footprint, constraints and a cost.
#pragma once

#include "ascsim/isa/cube.h"
#include "ascsim/isa/footprint.h"
#include "ascsim/isa/map.h"
#include "ascsim/isa/movement.h"
#include "ascsim/isa/permute.h"
#include "ascsim/isa/reduce.h"
#include "ascsim/isa/scalar.h"
#include "ascsim/isa/sort.h"
#include "sim/isa/vector_functions.h"

// clang-format off
#define ASCSIM_MEMORY_RECORDS(X) \
  X(copy, Copy) X(fill, Fill) X(nd_to_nz, NdToNz) X(nz_to_nd, NzToNd) X(load_2d, Load2D) \
  X(load_3d, Load3D) X(load_bias, LoadBias) X(mmad, Mmad) X(fixpipe, Fixpipe) X(scalar_access, ScalarAccess) \
  X(map, Map) X(reduce, Reduce) X(permute, Permute) X(sort, Sort) X(function_access, FunctionAccess)
// clang-format on

namespace ascsim::isa {

// footprint() and flows() for each. They lie in the source file of its family.
#define ASCSIM_DECLARE(kind, Type)                                              \
  void footprint_of(const Type& record, const CoreState& core, Footprint& out); \
  void flows_of(const Type& record, const CoreState& core, FlowSink& out);
ASCSIM_MEMORY_RECORDS(ASCSIM_DECLARE)
#undef ASCSIM_DECLARE

// Calls visitor(record) with the record's own type, if it touches memory.
template <typename Visitor>
void visit(const Record& record, Visitor&& visitor) {
  switch (record.kind) {
#define ASCSIM_CASE(kind, Type) \
  case Kind::kind:              \
    return visitor(static_cast<const Type&>(record));
    ASCSIM_MEMORY_RECORDS(ASCSIM_CASE)
#undef ASCSIM_CASE
    case Kind::vector_function:
    case Kind::cache_op:
    case Kind::read_register:
    case Kind::set:
    case Kind::wait:
    case Kind::barrier:
    case Kind::signal:
    case Kind::await:
    case Kind::buffer_event:
    case Kind::scalar_work:
      return;
  }
}

}  // namespace ascsim::isa
