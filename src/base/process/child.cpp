#include "base/process/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <utility>

namespace ascsim::process {
namespace {

constexpr uint64_t kMostOutputBytes = 16 << 20;
// For systems that cannot tell poll() of a child's end.
constexpr int kBlindMilliseconds = 2, kLongestPollMilliseconds = 1000;

[[noreturn]] void fail(std::string_view what, int error = errno) {
  throw MachineFault(fmt::format("cannot {}: {}", what, std::strerror(error)));
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

// In the child. After vfork it shares our memory, so this makes system calls and nothing else.
void set_up(const Child::Setup& setup, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, setup.orphan_signal);
  if (setup.orphan_signal != 0 && getppid() != parent) _exit(128 + setup.orphan_signal);  // It died before the prctl.
  for (int theirs = 0; theirs < std::ssize(setup.descriptors); ++theirs) {
    const int ours = setup.descriptors[theirs];
    if (ours == -1) continue;
    dup2(ours == Child::kNothing ? open("/dev/null", O_RDONLY | O_CLOEXEC) : ours, theirs);
    fcntl(theirs, F_SETFD, 0);
  }
}

// If the program cannot run, the child writes errno to the file `failure`. Where vfork is only a fork, as under qemu or
// the thread sanitizer, that may come too late, and the status 127 tells.
[[gnu::noinline]] pid_t start(const Child::Setup& setup, const char* program, char** argv, char** envp, int failure) {
  const pid_t parent = getpid(), child = vfork();
  if (child != 0) return child;
  set_up(setup, parent);
  if (setup.directory.empty() || chdir(setup.directory.c_str()) == 0) execve(program, argv, envp);
  const int error = errno;
  _exit(write(failure, &error, sizeof(error)) < 0 ? 126 : 127);
}

// An exception is left to std::terminate, which keeps the stack of the throw.
[[noreturn]] void be_fork(const Child::Setup& setup, pid_t parent, const std::function<void()>& body) noexcept {
  set_up(setup, parent);
  set_variables(setup.environment);
  body();
  _exit(0);
}

void add_children(pid_t parent, std::vector<pid_t>& list) {
  std::error_code gone;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", parent), gone); !gone && task != fs::end(task);
       task.increment(gone)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) list.push_back(child);
  }
}

// A process group would take the terminal away from the child, so this follows the family tree.
void kill_family(pid_t root) {
  std::vector<pid_t> family = {root};
  for (size_t i = 0; i < family.size(); ++i) {
    kill(family[i], SIGSTOP);
    add_children(family[i], family);
  }
  for (const pid_t member : family) kill(member, SIGKILL);
}

}  // namespace

Pipe::Pipe(size_t kept_bytes) : kept_bytes_(kept_bytes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail("make a pipe");
  near_.reset(ends[0]);
  far_.reset(ends[1]);
  fcntl(near_end(), F_SETFL, O_NONBLOCK);
}

bool Pipe::read() {
  // As much as the pipe holds, and no more: a writer that never pauses must not keep us here.
  for (int left = fcntl(near_end(), F_GETPIPE_SZ); left > 0;) {
    char buffer[1 << 16];
    const ssize_t count = ::read(near_end(), buffer, sizeof(buffer));
    if (count <= 0) return count < 0;
    text.append(buffer, count);
    text.erase(0, text.size() - std::min(text.size(), kept_bytes_));
    left -= static_cast<int>(count);
  }
  return true;
}

Child::Child(const std::vector<std::string>& arguments, const Setup& setup) : own_group_(false) {
  const std::string& name = arguments.at(0);
  const auto path = setup.environment.find("PATH");
  const fs::path program =
      contains(name, "/") ? fs::path(name) : find_program(name, path == setup.environment.end() ? "" : path->second);
  if (program.empty()) {
    throw MachineFault(fmt::format("cannot run {}: it is not in PATH{}", name,
                                   find_program("./" + name).empty() ? "" : "; write ./" + name));
  }
  const std::vector<std::string> environment = environment_with(setup.environment);
  const MemoryFile failure;
  id_ = start(setup, program.c_str(), pointers_to(arguments).data(), pointers_to(environment).data(), failure.get());
  int error = errno;
  if (id_ > 0 && pread(failure.get(), &error, sizeof(error), 0) <= 0) return;
  if (id_ > 0) reap(0);
  fail("run " + name, error);
}

Child::Child(const Setup& setup, const std::function<void()>& body) : own_group_(setup.own_group) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) fail("start a process");
  // In both processes, so that the group exists whichever runs first.
  if (own_group_) setpgid(id_, id_);
  if (id_ == 0) be_fork(setup, parent, body);
}

bool Child::reap(int options) {
  int status = 0;
  pid_t ended = 0;
  while (!status_ && (ended = waitpid(id_, &status, options)) < 0 && errno == EINTR) continue;
  if (ended > 0) {
    status_ = WIFSIGNALED(status) ? Status{128 + WTERMSIG(status), WTERMSIG(status)} : Status{WEXITSTATUS(status), 0};
  }
  return ended >= 0;
}

std::optional<Status> Child::wait(double seconds, std::initializer_list<Pipe*> pipes) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point began = Clock::now();
  const Descriptor ending(static_cast<int>(syscall(SYS_pidfd_open, id_, 0)));
  std::vector<pollfd> watched = {{ending.get(), POLLIN, 0}};
  for (const Pipe* pipe : pipes) watched.push_back({pipe->near_end(), POLLIN, 0});
  for (;;) {
    if (!reap(seconds == 0 && pipes.size() == 0 ? 0 : WNOHANG)) fail("wait for a child process");
    for (Pipe* pipe : pipes) pipe->read();
    const double left = seconds - std::chrono::duration<double>(Clock::now() - began).count();
    if (status_ || (seconds > 0 && left <= 0)) return status_;
    const int longest = ending.get() < 0 ? kBlindMilliseconds : kLongestPollMilliseconds;
    poll(watched.data(), watched.size(),
         seconds > 0 ? static_cast<int>(std::min<double>(1000 * left + 1, longest)) : longest);
  }
}

Status Child::end() {
  // A group may outlive its first process, and keeps its number meanwhile.
  if (std::exchange(own_group_, false)) {
    kill(-id_, SIGKILL);
  } else if (reap(WNOHANG) && !status_) {
    kill_family(id_);
  }
  reap(0);
  return status_.value_or(Status{});
}

Exit run(const Process& process) {
  std::optional<MemoryFile> output;
  Child::Setup setup = {process.environment, process.directory};
  if (process.capture) setup.descriptors = {Child::kNothing, output.emplace().get(), output->get(), -1};
  Child child(process.arguments, setup);
  const bool timed_out = !child.wait(process.timeout_seconds);
  return {child.end(), timed_out, output ? output->read(kMostOutputBytes) : ""};
}

std::vector<pid_t> descendants_of(pid_t root) {
  std::vector<pid_t> family;
  add_children(root, family);
  for (size_t i = 0; i < family.size(); ++i) add_children(family[i], family);
  return family;
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace ascsim::process
