// Races between cores on global memory. Each block keeps a compressed log, and the logs are compared when the launch
// ends, so the findings do not depend on the schedule.
#pragma once

#include <span>

#include "sim/check/global_log.h"

namespace ascsim::check {

void find_core_races(std::span<GlobalTouch> touches, const isa::Kernel& kernel);

}  // namespace ascsim::check
