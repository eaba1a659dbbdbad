// Turns the signals that a kernel causes into findings. Signals from other code go to their earlier handlers.
#pragma once

#include <pthread.h>

namespace ascsim::machine {

// On every thread that is about to run cores.
void catch_faults_on_this_thread();

// Asks the core on that thread to stop. It does if it is in the module that holds `kernel_code`, or at its next API.
void interrupt(pthread_t thread, const void* kernel_code);

}  // namespace ascsim::machine
