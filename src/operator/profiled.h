// An operator's call, as the timing reports name it.
#pragma once

#include "operator/operator.h"
#include "timing/report/summary.h"

namespace ascsim::op {

timing::Launch launch_of(timing::Profile profile, const Operator& op, const Call& call, std::string label);

}  // namespace ascsim::op
