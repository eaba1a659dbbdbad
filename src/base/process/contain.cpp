#include "base/process/contain.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <thread>

namespace ascsim::process {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Cause = Ending::Cause;

constexpr double kWatchSeconds = 0.025;
constexpr int kOrphanSignal = SIGUSR1;
constexpr auto kLongestClearing = 10s;  // A process that waits for a device may not die.
constexpr Limits kLeastBeforeStart = {600, uint64_t{4} << 30};
constexpr uint64_t kLargestFile = 1 << 30, kMostPostedBytes = 16 << 20;
constexpr size_t kKeptOutputBytes = 2048;

// In memory that the three processes share. The keeper fills it in when the work is dead.
struct Board {
  std::atomic<bool> started;
  Cause cause;
  Status status;
  double seconds;
  char output[kKeptOutputBytes + 1];
};

// The sum of the lines "NAME: N kB" of /proc/PROCESS/FILE.
uint64_t bytes_in(const std::vector<pid_t>& processes, const char* file,
                  std::initializer_list<std::string_view> names) {
  uint64_t total = 0;
  for (const pid_t process : processes) {
    std::ifstream lines(fmt::format("/proc/{}/{}", process, file));
    for (std::string line; std::getline(lines, line);) {
      for (const std::string_view name : names) {
        if (line.starts_with(name)) total += std::strtoull(line.c_str() + name.size(), nullptr, 10) << 10;
      }
    }
  }
  return total;
}

// The quick figure counts a shared page for every process that has it; the exact one walks their page tables.
bool use_more_than(const std::vector<pid_t>& processes, uint64_t bytes) {
  if (bytes == 0 || bytes_in(processes, "status", {"VmRSS:", "VmSwap:"}) <= bytes) return false;
  const uint64_t exact = bytes_in(processes, "smaps_rollup", {"Pss:", "SwapPss:"});
  return exact > bytes || access("/proc/self/smaps_rollup", R_OK) != 0;
}

void close_descriptors_except(int kept) {
  std::vector<int> open;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd", unreadable)) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && descriptor != kept) close(descriptor);
  }
}

volatile std::sig_atomic_t orphaned = 0;

void limit_self(const Limits& limits) {
  // If the machine runs short first, this is what the system ends.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  rlimit inherited = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &inherited);
  const uint64_t largest = std::min<uint64_t>(std::max(limits.memory_bytes, kLargestFile), inherited.rlim_cur);
  const rlimit no_core = {0, 0}, file_size = {largest, largest};
  setrlimit(RLIMIT_CORE, &no_core);
  if (limits.memory_bytes != 0) setrlimit(RLIMIT_FSIZE, &file_size);
}

// Those that still run. The keeper has adopted the orphans among them, and so must bury the ones that have ended.
std::vector<pid_t> family_of(const Child& worker) {
  std::vector<pid_t> family = descendants_of(getpid());
  std::erase_if(family, [&](pid_t member) { return member != worker.id() && waitpid(member, nullptr, WNOHANG) > 0; });
  return family;
}

// Returns when the worker has ended or passed a limit, or the caller has died.
Cause watch(Child& worker, Pipe& output, const Limits& limits, Board& board) {
  bool started = false;
  for (Clock::time_point start = Clock::now();;) {
    const bool ended = worker.wait(kWatchSeconds, {&output}).has_value();
    if (!started && (started = board.started)) start = Clock::now();
    board.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (ended || orphaned != 0) return Cause::ended;

    const Limits least = started ? Limits() : kLeastBeforeStart;
    if (limits.seconds > 0 && board.seconds > std::max(limits.seconds, least.seconds)) return Cause::time;
    const std::vector<pid_t> family = family_of(worker);
    if (family.size() > kMostProcesses) return Cause::processes;
    if (limits.memory_bytes != 0 && use_more_than(family, std::max(limits.memory_bytes, least.memory_bytes))) {
      return Cause::memory;
    }
  }
}

void keep(const Limits& limits, Environment environment, Board& board, const std::function<void()>& work) {
  // What ends every process of the caller's name must leave the keeper time to clear up.
  prctl(PR_SET_NAME, "keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(kOrphanSignal, [](int /*signal*/) { orphaned = 1; });
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  const TemporaryFolder scratch;
  environment["TMPDIR"] = scratch.path();
  Pipe output(kKeptOutputBytes);
  Child worker({.environment = environment,
                .descriptors = {Child::kNothing, output.far_end(), output.far_end(), -1},
                .own_group = true},
               [&] {
                 prctl(PR_SET_NAME, "ascsim");
                 for (const int signal : {SIGINT, SIGTERM, kOrphanSignal}) std::signal(signal, SIG_DFL);
                 limit_self(limits);
                 work();
               });
  board.cause = watch(worker, output, limits, board);
  kill(-worker.id(), SIGKILL);
  board.status =
      worker.wait(std::chrono::duration<double>(kLongestClearing).count()).value_or(Status{.signal = SIGKILL});
  for (const auto deadline = Clock::now() + kLongestClearing; Clock::now() < deadline;) {
    const std::vector<pid_t> family = family_of(worker);
    if (family.empty() && waitpid(-1, nullptr, WNOHANG) < 0) break;
    for (const pid_t member : family) kill(member, SIGKILL);
    std::this_thread::sleep_for(1ms);
  }
  output.read();
  output.text.copy(board.output, kKeptOutputBytes);
}

}  // namespace

void Inside::post(const std::string& line) const { dprintf(posts_, "%s\n", line.c_str()); }

Ending contain(const Limits& limits, Environment environment, const std::function<void(const Inside&)>& work) {
  const std::shared_ptr<Board> board = share<Board>();
  const MemoryFile posts;
  // A group of its own lets the keeper outlive the caller's. In a session of its own, the system would disregard the
  // caller's niceness.
  Child keeper({.own_group = true, .orphan_signal = kOrphanSignal}, [&] {
    try {
      keep(limits, std::move(environment), *board, [&] {
        close_descriptors_except(posts.get());
        work(Inside(posts.get(), board->started));
      });
    } catch (const std::exception& error) {
      std::strncpy(board->output, error.what(), kKeptOutputBytes);
      _exit(1);
    }
  });
  const Status status = *keeper.wait();
  if (!status.ok() && status.signal == 0) throw MachineFault(board->output);

  std::string posted = posts.read(kMostPostedBytes);
  posted.resize(posted.rfind('\n') + 1);
  return {board->cause, status.ok() ? board->status : status, board->seconds, split(posted, '\n'), board->output};
}

}  // namespace ascsim::process
