// Threads that outlive a launch, so that a small one does not pay for starting them.
#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "sim/machine/waiting.h"

namespace ascsim::machine {

class ThreadPool {
 public:
  ~ThreadPool();

  // Calls task(0) on this thread, and offers 1 to count - 1 to the pool. What no thread has begun by the time that
  // task(0) returns is dropped.
  void share(uint32_t count, const std::function<void(uint32_t)>& task);

 private:
  void serve();

  Mutex mutex_;
  Condition offered_, finished_;
  const std::function<void(uint32_t)>* task_ = nullptr;
  uint32_t next_ = 0, count_ = 0, busy_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

// How many threads the process may run at once.
uint32_t available_threads();

}  // namespace ascsim::machine
