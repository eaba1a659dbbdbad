// Follows a wrong element back through a launch's history.
#pragma once

#include "project/operator.h"
#include "sim/findings/findings.h"
#include "tools/test/history.h"

namespace ascsim::test {

// A note for each line that had a part in the element, from the store back to the inputs, with its caller. Then
// the lines that work out their arguments, and one for the first instruction that made an infinity or a NaN, or else
// that lost most digits. `call` still has its device memory.
std::vector<findings::Note> origin_of(const History& history, const op::Operator& op, const op::Call& call,
                                      const op::Tensor& output, uint64_t offset);

}  // namespace ascsim::test
