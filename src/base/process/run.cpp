#include "base/process/run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "base/files.h"
#include "base/machine_fault.h"

namespace ascsim::process {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> merged_environment(const Environment& added) {
  std::vector<std::string> rows;
  for (char** row = environ; *row != nullptr; ++row) {
    if (!added.contains(std::string(*row, std::strcspn(*row, "=")))) rows.emplace_back(*row);
  }
  for (const auto& [name, value] : added) rows.push_back(fmt::format("{}={}", name, value));
  return rows;
}

// Between vfork and exec the child shares our memory, so this makes system calls and nothing else. If it cannot run,
// it writes errno to the file `failure`, since emulators and sanitizers make vfork a fork.
[[gnu::noinline]] pid_t start(const Process& process, const char* program, char** argv, char** envp, int output,
                              int failure) {
  const pid_t child = vfork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (output >= 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  const rlimit memory = {process.memory_bytes, process.memory_bytes};
  if (process.memory_bytes != 0) setrlimit(RLIMIT_DATA, &memory);
  if (process.directory.empty() || chdir(process.directory.c_str()) == 0) execve(program, argv, envp);
  const int error = errno;
  _exit(write(failure, &error, sizeof(error)) < 0 ? 126 : 127);
}

void add_children(pid_t parent, std::vector<pid_t>& list) {
  std::error_code gone;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", parent), gone); !gone && task != fs::end(task);
       task.increment(gone)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) list.push_back(child);
  }
}

// A process group would take the terminal away from the child, so follow the family tree instead.
void kill_family(pid_t root) {
  std::vector<pid_t> family = {root};
  for (size_t i = 0; i < family.size(); ++i) {
    kill(family[i], SIGSTOP);
    add_children(family[i], family);
  }
  for (const pid_t member : family) kill(member, SIGKILL);
}

Exit wait_for(pid_t child, double timeout_seconds) {
  using Seconds = std::chrono::duration<double>;
  const auto began = std::chrono::steady_clock::now();
  Exit exit;
  int status = 0;
  for (;;) {
    const pid_t ended = waitpid(child, &status, timeout_seconds > 0 && !exit.timed_out ? WNOHANG : 0);
    if (ended == child) break;
    if (ended < 0 && errno == EINTR) continue;
    if (ended < 0) throw MachineFault(fmt::format("cannot wait for a child process: {}", std::strerror(errno)));
    const double elapsed = Seconds(std::chrono::steady_clock::now() - began).count();
    if (elapsed > timeout_seconds) {
      exit.timed_out = true;
      kill_family(child);
    } else {
      std::this_thread::sleep_for(Seconds(std::clamp(elapsed / 50, 0.0005, 0.02)));
    }
  }
  exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  exit.status = exit.signal != 0 ? 128 + exit.signal : WEXITSTATUS(status);
  return exit;
}

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path, ignored);
}

}  // namespace

size_t usable_processors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set)
                                                      : std::max(1U, std::thread::hardware_concurrency());
}

std::vector<pid_t> descendants_of(pid_t root) {
  std::vector<pid_t> family;
  add_children(root, family);
  for (size_t i = 0; i < family.size(); ++i) add_children(family[i], family);
  return family;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path find_program(const std::string& name, const std::string& search_path) {
  if (name.find('/') != std::string::npos) return is_executable(name) ? fs::absolute(name) : fs::path();
  std::string folders = search_path.empty() ? environment_variable("PATH") : search_path;
  if (folders.empty()) folders = "/usr/local/bin:/usr/bin:/bin";
  for (const std::string& folder : split(folders, ':')) {
    if (is_executable(fs::path(folder) / name)) return fs::absolute(fs::path(folder) / name);
  }
  return {};
}

Exit run(const Process& process) {
  const std::string& name = process.arguments.at(0);
  const auto path = process.environment.find("PATH");
  const fs::path program = name.find('/') != std::string::npos
                               ? fs::path(name)
                               : find_program(name, path == process.environment.end() ? "" : path->second);
  if (program.empty()) {
    throw MachineFault(fmt::format("cannot run {}: it is not in PATH{}", name,
                                   is_executable(name) ? fmt::format("; write ./{}", name) : ""));
  }
  const std::vector<std::string> environment = merged_environment(process.environment);
  std::vector<char*> argv = pointers_to(process.arguments), envp = pointers_to(environment);
  const Descriptor output(process.capture ? memfd_create("output", MFD_CLOEXEC) : -1);

  const Descriptor failure(memfd_create("failure", MFD_CLOEXEC));
  if (failure.get() < 0 || (process.capture && output.get() < 0))
    throw MachineFault(fmt::format("cannot run {}: {}", name, std::strerror(errno)));
  const pid_t child = start(process, program.c_str(), argv.data(), envp.data(), output.get(), failure.get());
  int error = errno;
  Exit exit = child < 0 ? Exit() : wait_for(child, process.timeout_seconds);
  if (child < 0 || pread(failure.get(), &error, sizeof(error), 0) > 0)
    throw MachineFault(fmt::format("cannot run {}: {}", name, std::strerror(error)));
  if (output.get() >= 0) {
    exit.output.resize(std::min<uint64_t>(lseek(output.get(), 0, SEEK_END), kMaxOutputBytes));
    exit.output.resize(std::max<ssize_t>(pread(output.get(), exit.output.data(), exit.output.size(), 0), 0));
  }
  return exit;
}

}  // namespace ascsim::process
