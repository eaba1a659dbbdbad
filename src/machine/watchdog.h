// Ends a launch whose time is up. Its thread starts with the first deadline.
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
  void patrol();

  std::mutex mutex_;
  std::condition_variable changed_;
  Run* run_ = nullptr;
  std::vector<pthread_t> threads_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace ascsim::machine
