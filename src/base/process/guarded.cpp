#include "base/process/guarded.h"

#include <execinfo.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <iostream>

namespace ascsim::process {
namespace {

constexpr size_t kKeptTailBytes = 8192;
constexpr double kGraceSeconds = 2;  // For a child past its limit to say where it was, before it is killed.

// What a dying child leaves for its parent. The parent has the same code at the same addresses, and can look up
// lines safely, which a signal handler cannot.
struct LastWords {
  bool returned;
  int write_error;
  int signal;
  uintptr_t address;
  int depth;
  void* frames[64];
};

LastWords* last_words = nullptr;

[[gnu::always_inline]] inline void record_stack() {
  last_words->depth = backtrace(last_words->frames, std::size(last_words->frames));
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  last_words->signal = signal;
  last_words->address = reinterpret_cast<uintptr_t>(info->si_addr);
  record_stack();
  _exit(1);
}

void start_timer(int which, double seconds) {
  itimerval timer{};
  timer.it_value = {static_cast<time_t>(seconds), static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6)};
  setitimer(which, &timer, nullptr);
}

void guard(const TimeLimit& limit) {
  static char handler_stack[1 << 16];
  const stack_t stack = {handler_stack, 0, sizeof(handler_stack)};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM, SIGPROF}) {
    sigaction(signal, &action, nullptr);
  }
  // The first handler to run, so that the parent's own do not.
  on_exit(
      [](int status, void* /*unused*/) {
        record_stack();
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  start_timer(ITIMER_PROF, limit.cpu_seconds);
  start_timer(ITIMER_REAL, limit.wall_seconds);
}

}  // namespace

Guarded run_guarded(const TimeLimit& limit, const Environment& environment, const std::function<std::string()>& work) {
  const std::shared_ptr<LastWords> words = share<LastWords>();
  backtrace(words->frames, 1);  // The first call loads the unwinder, which a signal handler must not.
  const MemoryFile result;
  Pipe output(kKeptTailBytes), errors(kKeptTailBytes);
  Child child({.environment = environment, .descriptors = {-1, output.far_end(), errors.far_end(), -1}}, [&] {
    last_words = words.get();
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    guard(limit);
    if (!result.write(work())) words->write_error = errno;
    std::cout.flush();
    std::fflush(nullptr);
    words->returned = true;
  });
  const bool in_time =
      child.wait(limit.wall_seconds > 0 ? limit.wall_seconds + kGraceSeconds : 0, {&output, &errors}).has_value();

  Guarded ended = {std::nullopt, std::move(output.text), std::move(errors.text), child.end()};
  if (words->write_error != 0) throw MachineFault(std::string("cannot keep a result: ") + strerror(words->write_error));
  if (words->returned && ended.status.ok()) ended.result = result.read(UINT64_MAX);
  if (words->signal != 0 || !in_time) ended.status.signal = in_time ? words->signal : SIGALRM;
  ended.at_null = words->signal != 0 && words->address < 4096;
  ended.stack.assign(words->frames, words->frames + words->depth);
  // After the handler and the C library's trampoline comes the instruction itself, which is no return address.
  if (words->signal != 0 && ended.stack.size() > 2) ended.stack[2] = static_cast<char*>(ended.stack[2]) + 1;
  return ended;
}

}  // namespace ascsim::process
