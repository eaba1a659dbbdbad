#include "sim/machine/watchdog.h"

#include "sim/machine/faults.h"
#include "sim/machine/run.h"

namespace ascsim::machine {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval(20);

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(Run* run) {
  const std::lock_guard lock(mutex_);
  run_ = run;
  threads_.clear();
  deadline_.reset();
  if (run != nullptr && run->options.cancelled != nullptr && !std::exchange(polling_, true)) wake();
}

void Watchdog::enrol_thread() {
  const std::lock_guard lock(mutex_);
  threads_.push_back(pthread_self());
}

void Watchdog::expire_in(double seconds) {
  constexpr double kYear = 365 * 24 * 3600;
  const std::lock_guard lock(mutex_);
  const auto deadline = Clock::now() + std::chrono::microseconds(static_cast<int64_t>(std::min(seconds, kYear) * 1e6));
  deadline_ = std::min(deadline, deadline_.value_or(deadline));
  if (!polling_) wake();
}

void Watchdog::wake() {
  if (!thread_.joinable()) thread_ = std::thread([this] { patrol(); });
  changed_.notify_one();
}

void Watchdog::patrol() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    polling_ = run_ != nullptr && run_->options.cancelled != nullptr;
    if (polling_ && *run_->options.cancelled) deadline_ = Clock::now();
    if (!deadline_ || Clock::now() < *deadline_) {
      if (polling_) {
        changed_.wait_for(lock, kPollInterval);
      } else if (deadline_) {
        changed_.wait_until(lock, Clock::time_point(*deadline_));
      } else {
        changed_.wait(lock);
      }
    } else {
      run_->stopping = true;
      // A core can be dropped only inside the kernel's own code, so this repeats until it lands there.
      for (const pthread_t thread : threads_) interrupt(thread);
      changed_.wait_for(lock, std::chrono::milliseconds(1));
    }
  }
}

}  // namespace ascsim::machine
