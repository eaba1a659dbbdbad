#include "base/parallel.h"

#include <atomic>
#include <thread>
#include <vector>

#include "base/process/environment.h"

namespace ascsim {

size_t wanted_threads() {
  const size_t chosen = std::strtoull(process::variable("ASCSIM_THREADS").c_str(), nullptr, 10);
  return chosen != 0 ? chosen : process::usable_processors();
}

void in_parallel(size_t count, const std::function<void(size_t)>& step) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      try {
        step(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };
  {
    const size_t threads = std::min(count, wanted_threads());
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace ascsim
