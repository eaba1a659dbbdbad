// What advisers share: finding steps, and replaying the launch with some of them changed.
#pragma once

#include <functional>

#include "sim/timing/advice/advice.h"

namespace ascsim::timing {

using StepFilter = std::function<bool(const Step&)>;

// The steps that pass a filter.
struct Selection {
  const Step* costliest = nullptr;  // Null if there are none.
  uint64_t uses = 0, most_on_a_core = 0;
  uint64_t amount = 0;  // Step::amount, of all uses.
};
Selection select(const Evidence& evidence, const StepFilter& filter);

// The microseconds saved when `change` has been applied to every step.
double gain_of(const Evidence& evidence, const std::function<void(PricedStep&, const CoreTrace&)>& change);
// A change: the step is no longer there.
void remove_step(PricedStep& priced);

// Whether a gain is large enough to mention.
bool matters(const Evidence& evidence, double gain_us);
// Empty unless the gain matters.
std::optional<Advice> advice_at(const Evidence& evidence, const char* kind, const Step& step, double gain_us,
                                std::string message);

using Adviser = std::optional<Advice>(const Evidence&);
// pipeline.cpp
Adviser single_buffer, small_tiles, short_bursts, bank_conflicts, bypass_l2, reloads;
// balance.cpp
Adviser idle_cores, uneven_cores;
// idioms.cpp
Adviser member_pipe, needless_copy, main_and_tail, add_after_matmul, slow_reduction, scalar_loop;

}  // namespace ascsim::timing
