#include "tools/test/isolate.h"

#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <iostream>
#include <utility>

#include "base/json/value.h"

namespace ascsim::test {
namespace {

constexpr size_t kKeptOutputBytes = 8192;
constexpr double kGraceSeconds = 2;  // For a child past its limit to say where it was, before it is killed.

// What a dying child leaves for its parent. The parent has the same code at the same addresses, and can look up
// lines safely, which a signal handler cannot.
struct LastWords {
  bool returned;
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
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  start_timer(ITIMER_PROF, limit.cpu_seconds);
  start_timer(ITIMER_REAL, limit.wall_seconds);
}

struct Channel {
  Channel() {
    if (pipe2(ends, O_CLOEXEC) != 0) throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  }
  Channel(const Channel&) = delete;
  ~Channel() {
    for (const int end : ends) close(end);
  }

  int ends[2];
  std::string text;
};

enum : uint8_t { kResult, kOutput, kErrors };
using Channels = std::array<Channel, 3>;

// An exception is left to std::terminate, which keeps the stack of the throw.
[[noreturn]] void be_child(Channels& channels, const TimeLimit& limit,
                           const std::function<std::string()>& work) noexcept {
  dup2(channels[kOutput].ends[1], STDOUT_FILENO);
  dup2(channels[kErrors].ends[1], STDERR_FILENO);
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  guard(limit);
  const std::string result = work();
  std::cout.flush();
  std::FILE* const pipe = fdopen(channels[kResult].ends[1], "w");
  last_words->returned = std::fwrite(result.data(), 1, result.size(), pipe) == result.size();
  std::fflush(nullptr);
  _exit(0);
}

bool has_ended(pid_t child) {
  siginfo_t info = {};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

// False if the time ran out before the child closed them all. A process that it forked may keep them open.
bool drain(Channels& channels, pid_t child, double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  std::array<pollfd, 3> watched;
  for (size_t i = 0; i < watched.size(); ++i) {
    close(std::exchange(channels[i].ends[1], -1));
    watched[i] = {channels[i].ends[0], POLLIN, 0};
  }
  for (size_t open = watched.size(); open > 0;) {
    if (seconds > 0 && std::chrono::duration<double>(Clock::now() - start).count() > seconds + kGraceSeconds)
      return false;
    const int ready = poll(watched.data(), watched.size(), 200);
    if (ready == 0 && has_ended(child) && poll(watched.data(), watched.size(), 0) == 0) return true;
    if (ready <= 0) continue;
    for (size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents == 0) continue;
      char buffer[16384];
      const ssize_t count = read(watched[i].fd, buffer, sizeof(buffer));
      std::string& text = channels[i].text;
      if (count > 0) text.append(buffer, count);
      if (i != kResult && text.size() > kKeptOutputBytes) text.erase(0, text.size() - kKeptOutputBytes);
      if (count == 0 || (count < 0 && errno != EINTR)) {
        watched[i].fd = -1;
        --open;
      }
    }
  }
  return true;
}

std::string cause_of(const LastWords& words, int status, const TimeLimit& limit) {
  const int signal = words.signal != 0 ? words.signal : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  switch (signal) {
    case 0:
      return fmt::format("called exit({})", WEXITSTATUS(status));
    case SIGPROF:
    case SIGALRM:
      return fmt::format("was still running after {:g} s", signal == SIGPROF ? limit.cpu_seconds : limit.wall_seconds);
    case SIGFPE:
      return "divided an integer by zero";
    case SIGSEGV:
    case SIGBUS:
      return words.signal != 0 && words.address < 4096 ? "used a null pointer" : "touched memory that it does not own";
    case SIGILL:
    case SIGTRAP:
      return "hit a trap: a certain division by zero or null pointer, or the end of a function with no return";
    case SIGABRT:
      return "aborted";
    case SIGKILL:
      return "was killed, most likely for want of memory";
    default:
      return fmt::format("died: {}", strsignal(signal));
  }
}

findings::Location last_user_line(const LastWords& words) {
  std::vector<void*> frames(words.frames, words.frames + words.depth);
  // After the handler and the C library's trampoline comes the instruction itself, which is no return address.
  if (words.signal != 0 && frames.size() > 2) frames[2] = static_cast<char*>(frames[2]) + 1;
  return findings::user_line(frames);
}

}  // namespace

Isolated run_isolated(std::string_view what, const TimeLimit& limit, const std::function<std::string()>& work) {
  // The page is shared, so processes that were forked from one and run side by side each need their own.
  static pid_t owner = 0;
  if (std::exchange(owner, getpid()) != getpid()) {
    void* const page = mmap(nullptr, sizeof(LastWords), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) throw std::bad_alloc();
    last_words = static_cast<LastWords*>(page);
    record_stack();  // The first call loads the unwinder, which a signal handler must not.
  }
  *last_words = {};
  Channels channels;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) be_child(channels, limit, work);

  const bool in_time = drain(channels, child, limit.wall_seconds);
  if (!in_time) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  Isolated isolated = {std::nullopt, std::move(channels[kResult].text), std::move(channels[kOutput].text),
                       channels[kErrors].text};
  if (last_words->returned && status == 0) return isolated;
  if (!in_time) last_words->signal = SIGALRM;
  findings::Finding& failure = isolated.failure.emplace();
  failure.rule = last_words->signal == SIGALRM || last_words->signal == SIGPROF ? isa::Rule::timeout : isa::Rule::crash;
  failure.severity = findings::Severity::error;
  failure.location = last_user_line(*last_words);
  failure.message = fmt::format("{} {}", what, cause_of(*last_words, status, limit));
  const std::vector<std::string> lines = split_list(channels[kErrors].text, '\n');
  for (size_t i = lines.size() - std::min<size_t>(lines.size(), 4); i < lines.size(); ++i) {
    if (!lines[i].empty()) failure.notes.push_back({{}, lines[i]});
  }
  return isolated;
}

}  // namespace ascsim::test
