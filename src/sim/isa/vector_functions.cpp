#include "sim/isa/visit.h"

namespace ascsim::isa {

void footprint_of(const FunctionAccess& record, const CoreState& /*core*/, Footprint& out) {
  out.add("memory", record.at, record.use, 1, record.pattern);
}

// Values have been followed through the registers.
void flows_of(const FunctionAccess& /*record*/, const CoreState& /*core*/, FlowSink& /*out*/) {}

}  // namespace ascsim::isa
