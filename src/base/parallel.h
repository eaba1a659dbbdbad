#pragma once

#include <cstddef>
#include <functional>

namespace ascsim {

// As many as ASCSIM_THREADS says, or one a processor.
size_t wanted_threads();

// On that many threads. Rethrows the failure with the lowest number.
void in_parallel(size_t count, const std::function<void(size_t)>& step);

}  // namespace ascsim
