#include "sim/machine/thread_pool.h"

#include <sched.h>

#include <system_error>

namespace ascsim::machine {

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    offered_.notify_all();
  }
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::share(uint32_t count, const std::function<void(uint32_t)>& task) {
  if (count <= 1) return task(0);
  std::unique_lock lock(mutex_);
  try {
    while (threads_.size() + 1 < count) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    count = threads_.size() + 1;  // The machine gives no more, and any number does the work.
  }
  task_ = &task;
  next_ = 1;
  count_ = count;
  offered_.notify_all();
  lock.unlock();
  task(0);
  lock.lock();
  count_ = 0;
  while (busy_ > 0) finished_.wait(lock);
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    while (!closing_ && next_ >= count_) offered_.wait(lock);
    if (closing_) return;
    const uint32_t index = next_++;
    ++busy_;
    lock.unlock();
    (*task_)(index);
    lock.lock();
    if (--busy_ == 0) finished_.notify_all();
  }
}

uint32_t available_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace ascsim::machine
