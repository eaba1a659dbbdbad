// Ends a launch whose time is up, or that is cancelled. Its thread starts when it is first needed.
#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace ascsim::machine {

class Run;

class Watchdog {
 public:
  ~Watchdog();

  // Null ends the watch.
  void watch(Run* run);
  // The calling thread runs cores of the watched launch.
  void enrol_thread();
  // Brings the deadline forward to that, at the latest.
  void expire_in(double seconds);

 private:
  void wake();
  void patrol();

  std::mutex mutex_;
  std::condition_variable changed_;
  Run* run_ = nullptr;
  std::vector<pthread_t> threads_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool polling_ = false;  // For a cancellation. It outlasts a launch, so that a quick series wakes the thread once.
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace ascsim::machine
