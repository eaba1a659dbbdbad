// A mutex and a condition that spin for a moment before they sleep. Sleeping and being woken take tens of
// microseconds, which is longer than a small block runs.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace ascsim::machine {

// False if `done` has not held within the time that a sleep would cost.
template <typename Done>
bool spin_until(Done done) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kSpinTime(50);
  for (const Clock::time_point end = Clock::now() + kSpinTime; !done();) {
    if (Clock::now() > end) return false;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return true;
}

class Mutex {
 public:
  void lock() {
    if (!mutex_.try_lock() && !spin_until([&] { return mutex_.try_lock(); })) mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  friend class Condition;
  std::mutex mutex_;
};

class Condition {
 public:
  // Until the next notify_all().
  void wait(std::unique_lock<Mutex>& lock) {
    const auto notified = [this, seen = notices_.load()] { return notices_.load() != seen; };
    lock.unlock();
    spin_until(notified);
    lock.lock();
    std::unique_lock plain(lock.mutex()->mutex_, std::adopt_lock);
    sleepers_.wait(plain, notified);
    plain.release();
  }
  // The caller must hold the mutex, or a waiter could miss the notice as it falls asleep.
  void notify_all() {
    ++notices_;
    sleepers_.notify_all();
  }

 private:
  std::atomic<uint32_t> notices_ = 0;
  std::condition_variable sleepers_;
};

}  // namespace ascsim::machine
