// An operator's call, as the timing reports name it.
#pragma once

#include "project/operator.h"
#include "tools/report/summary.h"

namespace ascsim::report {

ProfiledLaunch launch_of(timing::Profile profile, const op::Operator& op, const op::Call& call, std::string label);

}  // namespace ascsim::report
