// Most instructions of SIMT code go through memory at even distances, thread after thread. Once two threads have shown
// those distances, the rest of their row is checked ahead and then goes by unannounced (isa::ThreadWindow).
#pragma once

#include "sim/machine/functions/access_log.h"

namespace ascsim::machine {

class ThreadWindows {
 public:
  isa::ThreadWindow* begin(isa::FunctionWatcher* watcher) {
    watcher_ = watcher;
    return windows_.data();
  }

  // For an access of the running thread that lies in the series' memory. True if a new window has taken it.
  bool take(Series& series, uint32_t instruction, const uint8_t* at, uint32_t bytes);
  // Closing a window tells its series and the watcher of the accesses that it has admitted.
  void close_own(uint32_t instruction) { close(instruction % isa::ThreadWindow::kCount); }
  void close_near(const uint8_t* at, uint64_t bytes, bool store);
  void close_all();

 private:
  struct Open {
    Series* series;
    isa::ThreadWalk walk;
    const uint8_t* end;
    uint32_t instruction = 0;
    bool lasted = false;  // Then the instruction starts with the same distances in the next block.
  };

  void close(uint32_t index);
  template <typename Condition>
  void close_if(Condition&& condition);

  isa::FunctionWatcher* watcher_ = nullptr;
  uint64_t open_bits_ = 0;
  std::array<isa::ThreadWindow, isa::ThreadWindow::kCount> windows_;
  std::array<Open, isa::ThreadWindow::kCount> open_;
};

}  // namespace ascsim::machine
