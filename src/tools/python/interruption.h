// Ctrl-C during a call. Python only notes the signal and acts when it next runs, which an endless kernel would prevent.
#pragma once

#include <csignal>

#include "tools/python/caller.h"

namespace ascsim::python {

// While it lives, SIGINT also cancels the running kernel. Only the main thread handles signals.
class CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(bool on_main_thread) {
    if (!on_main_thread) return;
    sigaction(SIGINT, nullptr, &pythons);
    active_ = pythons.sa_handler != SIG_DFL && pythons.sa_handler != SIG_IGN;
    if (!active_) return;
    struct sigaction ours = pythons;
    ours.sa_sigaction = handle;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &ours, nullptr);
  }
  ~CancelOnInterrupt() {
    if (!active_) return;
    sigaction(SIGINT, &pythons, nullptr);
    Caller::resume();
  }
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;

 private:
  static void handle(int signal, siginfo_t* info, void* context) {
    Caller::cancel();
    (pythons.sa_flags & SA_SIGINFO) != 0 ? pythons.sa_sigaction(signal, info, context) : pythons.sa_handler(signal);
  }

  static inline struct sigaction pythons {};
  bool active_ = false;
};

}  // namespace ascsim::python
