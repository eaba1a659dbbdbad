// Starts, waits for and ends child processes. No shell is involved, so arguments stay text.
// A process that cannot be started is a MachineFault.
#pragma once

#include <sys/mman.h>
#include <sys/types.h>

#include <array>
#include <csignal>
#include <optional>

#include "base/files.h"
#include "base/process/environment.h"

namespace ascsim::process {

// How a process ended.
struct Status {
  int code = 0;  // 128 + signal, if a signal ended it.
  int signal = 0;

  bool ok() const { return code == 0; }
};

// Collects what a child writes to far_end().
class Pipe {
 public:
  // Only so many of the last bytes are kept.
  explicit Pipe(size_t kept_bytes = std::string::npos);

  int far_end() const { return far_.get(); }
  // Afterwards near_end() hangs up when the last process that can write has ended.
  void close_far_end() { far_.reset(); }
  int near_end() const { return near_.get(); }
  // Adds what has come to `text`, without waiting. False once it has hung up.
  bool read();

  std::string text;

 private:
  size_t kept_bytes_;
  Descriptor near_, far_;
};

class Child {
 public:
  static constexpr int kNothing = -2;  // An input that is empty.
  struct Setup {
    Environment environment = {};  // Changes to ours.
    fs::path directory = {};       // Of a program. Empty: ours.
    // Its standard input, output and error, and its descriptor 3. -1 leaves one as it is.
    std::array<int, 4> descriptors = {-1, -1, -1, -1};
    bool own_group = false;       // Of a fork. Then Ctrl-C does not reach it.
    int orphan_signal = SIGKILL;  // What it gets if we die first; 0 for nothing.
  };

  // Thread-safe. The first argument is the program; without a slash it is looked up in PATH.
  Child(const std::vector<std::string>& arguments, const Setup& setup);
  // A copy of this process, which must have no other threads. It exits when `body` returns, and runs no destructor.
  Child(const Setup& setup, const std::function<void()>& body);
  ~Child() { end(); }
  Child(const Child&) = delete;

  pid_t id() const { return id_; }
  // Reads the pipes meanwhile. Nothing if it still runs after so many seconds; 0 is no limit.
  std::optional<Status> wait(double seconds = 0, std::initializer_list<Pipe*> pipes = {});
  // Kills it, unless it has ended, with its own group if it has one and otherwise with its descendants.
  Status end();

 private:
  // False if it is no child of ours, as in a fork of the process that started it.
  bool reap(int options);

  pid_t id_;
  bool own_group_;
  std::optional<Status> status_;
};

// A program that runs to its end.
struct Process {
  std::vector<std::string> arguments;
  Environment environment = {};
  fs::path directory = {};
  bool capture = false;        // Standard output and error go to Exit::output, and input is empty.
  double timeout_seconds = 0;  // Then it is killed with its descendants; 0 is no limit.
};

struct Exit : Status {
  bool timed_out = false;
  std::string output = {};  // The first 16 MiB.
};

Exit run(const Process& process);

// A value that this process shares with its later forks.
template <typename Value>
std::shared_ptr<Value> share() {
  void* const page = mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  return {new (page) Value(), [](Value* value) { munmap(value, sizeof(Value)); }};
}

// The processes below `root` that nobody has waited for, in no order; none if `root` is gone.
std::vector<pid_t> descendants_of(pid_t root);

// For a process that somebody else has started.
void die_with_parent();

}  // namespace ascsim::process
