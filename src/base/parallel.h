#pragma once

#include <cstddef>
#include <functional>

namespace ascsim {

// On as many threads as ASCSIM_THREADS says, or one a processor. Rethrows the failure with the lowest number.
void in_parallel(size_t count, const std::function<void(size_t)>& step);

}  // namespace ascsim
