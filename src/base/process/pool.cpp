#include "base/process/pool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <deque>

namespace ascsim::process {
namespace {

constexpr int kPollMilliseconds = 200, kClearingMilliseconds = 2000;

volatile std::sig_atomic_t interruption = 0;

void handle_interruptions(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

struct Worker {
  pid_t process = 0;  // Also its group, which holds the compilers and kernels that it starts. 0 if the slot is free.
  int pipe = -1;
  std::deque<size_t> tasks;  // Not delivered yet.
  std::string text;
};

class Pool {
 public:
  Pool(const Tasks& work, size_t slots)
      : work_(work), waiting_(work.batches.begin(), work.batches.end()), workers_(slots) {}
  Pool(const Pool&) = delete;
  ~Pool() {
    for (Worker& worker : workers_) {
      if (worker.process != 0) end(worker);
    }
  }

  void run() {
    while (interruption == 0 && !work_.enough()) {
      std::vector<pollfd> pipes;
      bool busy = false;
      for (size_t slot = 0; slot < workers_.size(); ++slot) {
        if (workers_[slot].process == 0 && !waiting_.empty()) start(slot);
        pipes.push_back({workers_[slot].pipe, POLLIN, 0});
        busy |= workers_[slot].process != 0;
      }
      if (!busy) return;
      if (poll(pipes.data(), pipes.size(), kPollMilliseconds) <= 0) continue;
      for (size_t slot = 0; slot < workers_.size(); ++slot) {
        if (pipes[slot].revents != 0) receive(workers_[slot]);
      }
    }
  }

 private:
  void start(size_t slot) {
    for (const size_t task : waiting_.front()) {
      if (work_.prepare) work_.prepare(task);
    }
    int ends[2];
    std::fflush(nullptr);
    const pid_t process = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (process < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
    setpgid(process, process);
    if (process == 0) serve(waiting_.front(), slot, ends[1]);
    close(ends[1]);
    workers_[slot] = {process, ends[0], {waiting_.front().begin(), waiting_.front().end()}, {}};
    waiting_.pop_front();
  }

  [[noreturn]] void serve(const std::vector<size_t>& batch, size_t slot, int pipe) const noexcept {
    handle_interruptions(SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const size_t task : batch) {
      if (dprintf(pipe, "%s\n", work_.attempt(task, slot).c_str()) < 0) break;
    }
    _exit(0);
  }

  void receive(Worker& worker) {
    char buffer[4096];
    const ssize_t count = read(worker.pipe, buffer, sizeof(buffer));
    if (count < 0 && errno == EINTR) return;
    if (count > 0) worker.text.append(buffer, count);
    for (size_t stop = 0; (stop = worker.text.find('\n')) != std::string::npos; worker.text.erase(0, stop + 1)) {
      if (worker.tasks.empty()) continue;
      work_.deliver(worker.tasks.front(), std::string_view(worker.text).substr(0, stop));
      worker.tasks.pop_front();
    }
    if (count > 0) return;
    const int status = end(worker);
    if (worker.tasks.empty() || interruption != 0) return;
    work_.lose(worker.tasks.front(), status);
    if (worker.tasks.size() > 1) waiting_.emplace_front(worker.tasks.begin() + 1, worker.tasks.end());
  }

  static int end(Worker& worker) {
    int status = 0;
    kill(-worker.process, SIGKILL);
    while (waitpid(worker.process, &status, 0) < 0 && errno == EINTR) continue;
    // A keeper (contain.h) outlives the group, and holds the pipe until it has cleared up.
    pollfd hang_up = {worker.pipe, 0, 0};
    poll(&hang_up, 1, kClearingMilliseconds);
    close(worker.pipe);
    worker.process = 0;
    worker.pipe = -1;
    return status;
  }

  const Tasks& work_;
  std::deque<std::vector<size_t>> waiting_;
  std::vector<Worker> workers_;
};

}  // namespace

Interruption::Interruption() {
  interruption = 0;
  handle_interruptions([](int signal) { interruption = signal; });
}

Interruption::~Interruption() { handle_interruptions(SIG_DFL); }

int Interruption::received() { return interruption; }

void run_in_pool(const Tasks& work, size_t slots) { Pool(work, slots).run(); }

}  // namespace ascsim::process
