// From a Record to its own type. The switch has no default, and the functions that visit() calls are overloads with no
// fallback, so a new record does not compile until it has a footprint, constraints and a cost.
#pragma once

#include "ascsim/isa/cube.h"
#include "ascsim/isa/footprint.h"
#include "ascsim/isa/map.h"
#include "ascsim/isa/movement.h"
#include "ascsim/isa/permute.h"
#include "ascsim/isa/reduce.h"
#include "ascsim/isa/scalar.h"
#include "ascsim/isa/sort.h"

namespace ascsim::isa {

// Calls visitor(record) with the record's own type, if it touches memory.
template <typename Visitor>
void visit(const Record& record, Visitor&& visitor) {
  switch (record.kind) {
    case Kind::copy:
      return visitor(static_cast<const Copy&>(record));
    case Kind::fill:
      return visitor(static_cast<const Fill&>(record));
    case Kind::nd_to_nz:
      return visitor(static_cast<const NdToNz&>(record));
    case Kind::nz_to_nd:
      return visitor(static_cast<const NzToNd&>(record));
    case Kind::load_2d:
      return visitor(static_cast<const Load2D&>(record));
    case Kind::load_3d:
      return visitor(static_cast<const Load3D&>(record));
    case Kind::load_bias:
      return visitor(static_cast<const LoadBias&>(record));
    case Kind::mmad:
      return visitor(static_cast<const Mmad&>(record));
    case Kind::fixpipe:
      return visitor(static_cast<const Fixpipe&>(record));
    case Kind::scalar_access:
      return visitor(static_cast<const ScalarAccess&>(record));
    case Kind::map:
      return visitor(static_cast<const Map&>(record));
    case Kind::reduce:
      return visitor(static_cast<const Reduce&>(record));
    case Kind::permute:
      return visitor(static_cast<const Permute&>(record));
    case Kind::sort:
      return visitor(static_cast<const Sort&>(record));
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
