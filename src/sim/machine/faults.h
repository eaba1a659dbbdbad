// Turns the signals that a kernel causes into findings. Signals from other code go to their earlier handlers.
#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <utility>
#include <vector>

namespace ascsim::machine {

// While it lives the signals are ours, even if a crash reporter has taken them since the last launch.
class FaultSignals {
 public:
  FaultSignals();
  ~FaultSignals();
  FaultSignals(const FaultSignals&) = delete;
  FaultSignals& operator=(const FaultSignals&) = delete;

 private:
  std::vector<std::pair<int, struct sigaction>> displaced_;
};

// From now on a fault outside a kernel goes to this function first, with the interrupted instruction and its callers.
// If that returns true, the instruction is repeated.
using HostFault = bool (*)(const void* address, const std::function<std::vector<void*>()>& callers);
void catch_host_faults(HostFault handler);

// On every thread that is about to run cores.
void catch_faults_on_this_thread();

// On a thread whose core a signal handler has dropped, and which therefore never left that handler.
void recover_from_signal();

// Asks the core on that thread to stop. It does if it is in the kernel's own code, or else at its next API call.
void interrupt(pthread_t thread);

}  // namespace ascsim::machine
