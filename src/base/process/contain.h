// Runs work that may do anything, with all the processes that it starts, under limits of time and memory.
//
// A keeper process stands between the caller and the work. It adopts orphans, so that none escapes the limits, and it
// ends them all when the work returns, passes a limit, or the caller dies, even of SIGKILL. This guards against
// accidents, and not against malice.
#pragma once

#include <atomic>

#include "base/process/child.h"

namespace ascsim::process {

inline constexpr size_t kMostProcesses = 256;

// 0 is no limit.
struct Limits {
  double seconds = 0;  // By the clock.
  // In use by all the processes together. The emulator reserves far more address space than it touches, so this is
  // measured, 40 times a second, and is no resource limit.
  uint64_t memory_bytes = 0;
};

// The work's side.
class Inside {
 public:
  Inside(int posts, std::atomic<bool>& started) : posts_(posts), started_(started) {}

  // Until then the limits are at least 10 minutes and 4 GiB, for preparations that are not the work's own.
  void start_limits() const { started_ = true; }
  // One line, without its end. It reaches the caller however the work ends.
  void post(const std::string& line) const;

 private:
  int posts_;
  std::atomic<bool>& started_;
};

struct Ending {
  enum class Cause : uint8_t { ended, time, memory, processes };

  Cause cause = Cause::ended;
  Status status = {};  // If it ended by itself.
  double seconds = 0;  // Since start_limits().
  std::vector<std::string> posts = {};
  std::string output = {};  // The end of its standard output and error.
};

// The work has no input, and a TMPDIR that is removed afterwards. The calling process must have no other threads.
Ending contain(const Limits& limits, Environment environment, const std::function<void(const Inside&)>& work);

}  // namespace ascsim::process
