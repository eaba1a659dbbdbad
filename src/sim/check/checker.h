// The checker: a listener that adds findings to the report.
#pragma once

#include <memory>

#include "ascsim/isa/listener.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

class StreamRaces;

// If `reference`, it takes none of its short ways. It hands the accesses of each launch to `streams`, if given.
std::unique_ptr<isa::Listener> make_checker(const soc::Soc& soc, bool reference, StreamRaces* streams = nullptr);

}  // namespace ascsim::check
