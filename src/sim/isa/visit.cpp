#include "sim/isa/visit.h"

namespace ascsim::isa {

void footprint(const Record& record, const CoreState& core, Footprint& out) {
  visit(record, [&](const auto& instruction) { footprint_of(instruction, core, out); });
}

void flows(const Record& record, const CoreState& core, FlowSink& out) {
  visit(record, [&](const auto& instruction) { flows_of(instruction, core, out); });
}

}  // namespace ascsim::isa
