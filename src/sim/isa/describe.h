// Every record that touches memory specialises both of these, in the source file of its family.
#pragma once

#include "ascsim/isa/footprint.h"

namespace ascsim::isa {

template <typename Instruction>
void footprint_of(const Instruction& record, const CoreState& core, Footprint& out);

template <typename Instruction>
void flows_of(const Instruction& record, const CoreState& core, FlowSink& out);

}  // namespace ascsim::isa
