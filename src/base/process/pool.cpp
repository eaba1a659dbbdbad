#include "base/process/pool.h"

#include <poll.h>

#include <algorithm>
#include <deque>
#include <memory>

namespace ascsim::process {
namespace {

constexpr int kPollMilliseconds = 200, kClearingMilliseconds = 2000;

volatile std::sig_atomic_t interruption = 0;

void handle_interruptions(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

// A process that takes one batch. Its group holds the compilers and kernels that it starts.
struct Worker {
  Worker(const Tasks& work, const std::vector<size_t>& batch, size_t slot)
      : tasks(batch.begin(), batch.end()), child({.own_group = true}, [&] {
          handle_interruptions(SIG_DFL);
          for (const size_t task : batch) {
            if (dprintf(results.far_end(), "%s\n", work.attempt(task, slot).c_str()) < 0) break;
          }
        }) {
    results.close_far_end();
  }
  ~Worker() {
    child.end();
    // A keeper (contain.h) outlives the group, and holds the pipe until it has cleared up.
    pollfd hang_up = {results.near_end(), 0, 0};
    poll(&hang_up, 1, kClearingMilliseconds);
  }

  // False once the process has ended.
  bool deliver(const Tasks& work) {
    const bool running = results.read();
    std::string& text = results.text;
    for (size_t stop = 0; (stop = text.find('\n')) != std::string::npos; text.erase(0, stop + 1)) {
      if (tasks.empty()) continue;
      work.deliver(tasks.front(), std::string_view(text).substr(0, stop));
      tasks.pop_front();
    }
    return running;
  }

  std::deque<size_t> tasks;  // Not delivered yet.
  Pipe results;
  Child child;
};

}  // namespace

Interruption::Interruption() {
  interruption = 0;
  handle_interruptions([](int signal) { interruption = signal; });
}

Interruption::~Interruption() { handle_interruptions(SIG_DFL); }

int Interruption::received() { return interruption; }

void run_in_pool(const Tasks& work, size_t slots) {
  std::deque<std::vector<size_t>> waiting(work.batches.begin(), work.batches.end());
  std::vector<std::unique_ptr<Worker>> workers(slots);
  while (interruption == 0 && !work.enough()) {
    std::vector<pollfd> pipes;
    for (size_t slot = 0; slot < slots; ++slot) {
      if (!workers[slot] && !waiting.empty()) {
        if (work.prepare) std::ranges::for_each(waiting.front(), work.prepare);
        workers[slot] = std::make_unique<Worker>(work, waiting.front(), slot);
        waiting.pop_front();
      }
      if (workers[slot]) pipes.push_back({workers[slot]->results.near_end(), POLLIN, 0});
    }
    if (pipes.empty()) return;
    if (poll(pipes.data(), pipes.size(), kPollMilliseconds) <= 0) continue;
    for (std::unique_ptr<Worker>& worker : workers) {
      if (!worker || worker->deliver(work)) continue;
      if (const std::deque<size_t>& left = worker->tasks; !left.empty() && interruption == 0) {
        work.lose(left.front(), worker->child.end());
        if (left.size() > 1) waiting.emplace_front(left.begin() + 1, left.end());
      }
      worker.reset();
    }
  }
}

}  // namespace ascsim::process
