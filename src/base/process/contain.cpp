#include "base/process/contain.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>

#include "base/files.h"
#include "base/process/run.h"

namespace ascsim::process {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Cause = Ending::Cause;

constexpr auto kWatchInterval = 25ms;
constexpr auto kLongestClearing = 10s;  // A process that waits for a device may not die.
constexpr Limits kLeastBeforeStart = {600, uint64_t{4} << 30};
constexpr uint64_t kLargestFile = 1 << 30, kMostPostedBytes = 16 << 20;
constexpr size_t kKeptOutputBytes = 2048;

// In memory that the three processes share. The keeper fills it in when the work is dead.
struct Board {
  std::atomic<bool> started;
  Cause cause;
  int status;
  double seconds;
  char output[kKeptOutputBytes + 1];
};

[[noreturn]] void fail(const char* what) { throw Error(fmt::format("cannot {}: {}", what, std::strerror(errno))); }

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

class Keeper {
 public:
  Keeper(const Limits& limits, Board& board) : limits_(limits), board_(board) {}

  // `lifeline` hangs up when the caller dies.
  void run(const std::function<void(const Inside&)>& work, int posts, int lifeline) {
    // What ends the caller's group, or every process of its name, must leave the keeper time to clear up.
    // A session of its own would do too, but the scheduler would then disregard the caller's niceness.
    setpgid(0, 0);
    prctl(PR_SET_NAME, "keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0 || (child_ = fork()) < 0) fail("start a process");
    setpgid(child_, child_);
    if (child_ == 0) be_child(work, posts, output[1]);
    close(output[1]);
    fcntl(output_ = output[0], F_SETFL, O_NONBLOCK);

    const Cause cause = watch(lifeline);
    const double seconds = elapsed();
    clear_up();
    board_.cause = cause;
    board_.status = status_;
    board_.seconds = seconds;
    board_.output[text_.copy(board_.output, kKeptOutputBytes)] = 0;
  }

 private:
  [[noreturn]] void be_child(const std::function<void(const Inside&)>& work, int posts, int output) const noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "ascsim");
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close_descriptors_except(posts);
    setenv("TMPDIR", scratch_.path().c_str(), 1);
    // If the machine runs short first, this is what the system ends.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    rlimit inherited = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &inherited);
    const uint64_t largest = std::min<uint64_t>(std::max(limits_.memory_bytes, kLargestFile), inherited.rlim_cur);
    const rlimit no_core = {0, 0}, file_size = {largest, largest};
    setrlimit(RLIMIT_CORE, &no_core);
    if (limits_.memory_bytes != 0) setrlimit(RLIMIT_FSIZE, &file_size);
    work(Inside(posts, board_.started));
    _exit(0);
  }

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  Cause watch(int lifeline) {
    const auto exit = static_cast<int>(syscall(SYS_pidfd_open, child_, 0));  // Without it, the next round notices.
    pollfd watched[] = {{lifeline, POLLIN, 0}, {output_, POLLIN, 0}, {exit, POLLIN, 0}};
    for (Clock::time_point next = Clock::now() + kWatchInterval;;) {
      poll(watched, std::size(watched), kWatchInterval.count());
      if (watched[1].revents != 0 && !read_output()) watched[1].fd = -1;
      if (!started_ && board_.started) {
        started_ = true;
        start_ = Clock::now();
      }
      reap();
      if (ended_ || watched[0].revents != 0) return Cause::ended;
      if (Clock::now() < next) continue;
      if (const Cause cause = limit_passed(); cause != Cause::ended) return cause;
      next = Clock::now() + kWatchInterval / 2;
    }
  }

  Cause limit_passed() const {
    const Limits least = started_ ? Limits() : kLeastBeforeStart;
    if (limits_.seconds > 0 && elapsed() > std::max(limits_.seconds, least.seconds)) return Cause::time;
    const std::vector<pid_t> family = descendants_of(getpid());
    if (family.size() > kMostProcesses) return Cause::processes;
    const uint64_t bytes = limits_.memory_bytes == 0 ? 0 : std::max(limits_.memory_bytes, least.memory_bytes);
    return use_more_than(family, bytes) ? Cause::memory : Cause::ended;
  }

  // False if there was nothing to read.
  bool read_output() {
    char buffer[1 << 16];
    const ssize_t count = read(output_, buffer, sizeof(buffer));
    text_.append(buffer, std::max<ssize_t>(count, 0));
    text_.erase(0, text_.size() - std::min(text_.size(), kKeptOutputBytes));
    return count > 0;
  }

  // False once no child is left.
  bool reap() {
    for (int status = 0;;) {
      const pid_t process = waitpid(-1, &status, WNOHANG);
      if (process <= 0) return process == 0;
      if (process != child_) continue;
      ended_ = true;
      status_ = status;
    }
  }

  void clear_up() {
    kill(-child_, SIGKILL);
    for (const auto deadline = Clock::now() + kLongestClearing; reap() && Clock::now() < deadline;) {
      for (const pid_t process : descendants_of(getpid())) kill(process, SIGKILL);
      std::this_thread::sleep_for(1ms);
    }
    read_output();
  }

  Limits limits_;
  Board& board_;
  TemporaryFolder scratch_;
  Clock::time_point start_ = Clock::now();
  pid_t child_ = 0;
  int output_ = -1, status_ = 0;
  bool started_ = false, ended_ = false;
  std::string text_;
};

}  // namespace

void Inside::post(const std::string& line) const { dprintf(posts_, "%s\n", line.c_str()); }

Ending contain(const Limits& limits, const std::function<void(const Inside&)>& work) {
  void* const page = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  const std::unique_ptr<Board, void (*)(Board*)> board(new (page) Board(),
                                                       [](Board* old) { munmap(old, sizeof(*old)); });
  const Descriptor posts(memfd_create("posts", MFD_CLOEXEC));
  int lifeline[2];
  if (posts.get() < 0 || pipe2(lifeline, O_CLOEXEC) != 0) fail("make a pipe");
  const Descriptor theirs(lifeline[0]), ours(lifeline[1]);

  std::fflush(nullptr);
  const pid_t keeper = fork();
  if (keeper < 0) fail("start a process");
  if (keeper == 0) {
    close(ours.get());
    try {
      Keeper(limits, *board).run(work, posts.get(), theirs.get());
    } catch (const std::exception& error) {
      std::strncpy(board->output, error.what(), kKeptOutputBytes);
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  while (waitpid(keeper, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFEXITED(status) && status != 0) throw Error(board->output);

  std::string posted(std::min<uint64_t>(lseek(posts.get(), 0, SEEK_END), kMostPostedBytes), 0);
  posted.resize(std::max<ssize_t>(pread(posts.get(), posted.data(), posted.size(), 0), 0));
  posted.resize(posted.rfind('\n') + 1);
  return {board->cause, status != 0 ? status : board->status, board->seconds, split(posted, '\n'), board->output};
}

}  // namespace ascsim::process
