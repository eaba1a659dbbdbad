#include "ascsim/isa/scalar.h"

#include "sim/isa/visit.h"

namespace ascsim::isa {

void footprint_of(const ScalarAccess& access, const CoreState& /*core*/, Footprint& out) {
  if (access.use == ScalarUse::escape) return;
  const Use use = access.use == ScalarUse::store    ? Use::write
                  : access.use == ScalarUse::atomic ? Use::atomic
                                                    : Use::read;
  out.add("element", access.at, use, 1, Pattern(access.bytes));
}

// Values are not followed through the scalar unit's registers.
void flows_of(const ScalarAccess& /*access*/, const CoreState& /*core*/, FlowSink& /*out*/) {}

}  // namespace ascsim::isa
