// footprint() and flows() for each record that touches memory. They lie in the source file of its family.
#pragma once

#include "sim/isa/visit.h"

namespace ascsim::isa {

void footprint_of(const Copy&, const CoreState&, Footprint&);
void footprint_of(const Fill&, const CoreState&, Footprint&);
void footprint_of(const NdToNz&, const CoreState&, Footprint&);
void footprint_of(const NzToNd&, const CoreState&, Footprint&);
void footprint_of(const Load2D&, const CoreState&, Footprint&);
void footprint_of(const Load3D&, const CoreState&, Footprint&);
void footprint_of(const LoadBias&, const CoreState&, Footprint&);
void footprint_of(const Mmad&, const CoreState&, Footprint&);
void footprint_of(const Fixpipe&, const CoreState&, Footprint&);
void footprint_of(const ScalarAccess&, const CoreState&, Footprint&);
void footprint_of(const Map&, const CoreState&, Footprint&);
void footprint_of(const Reduce&, const CoreState&, Footprint&);
void footprint_of(const Permute&, const CoreState&, Footprint&);
void footprint_of(const Sort&, const CoreState&, Footprint&);

void flows_of(const Copy&, const CoreState&, FlowSink&);
void flows_of(const Fill&, const CoreState&, FlowSink&);
void flows_of(const NdToNz&, const CoreState&, FlowSink&);
void flows_of(const NzToNd&, const CoreState&, FlowSink&);
void flows_of(const Load2D&, const CoreState&, FlowSink&);
void flows_of(const Load3D&, const CoreState&, FlowSink&);
void flows_of(const LoadBias&, const CoreState&, FlowSink&);
void flows_of(const Mmad&, const CoreState&, FlowSink&);
void flows_of(const Fixpipe&, const CoreState&, FlowSink&);
void flows_of(const ScalarAccess&, const CoreState&, FlowSink&);
void flows_of(const Map&, const CoreState&, FlowSink&);
void flows_of(const Reduce&, const CoreState&, FlowSink&);
void flows_of(const Permute&, const CoreState&, FlowSink&);
void flows_of(const Sort&, const CoreState&, FlowSink&);

}  // namespace ascsim::isa
