#include "base/process/companion.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "base/installation.h"

namespace ascsim::process {
namespace {

constexpr int kSocket = 3;

}  // namespace

std::string PythonProcess::start(const std::string& script, const std::vector<std::string>& arguments) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return fmt::format("no socket can be made for it ({})", std::strerror(errno));
  }
  std::vector<std::string> words = {python_program(), "-B", installation() / "share/ascsim/python/ascsim" / script};
  append(words, arguments);
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kSocket);
  pid_t process = 0;
  const int error = posix_spawnp(&process, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    return fmt::format("{} cannot be started ({}): install it, or name another in ASCSIM_PYTHON", words[0],
                       std::strerror(error));
  }
  process_ = process;
  socket_ = ends[0];
  return {};
}

void PythonProcess::stop() {
  if (process_ == 0) return;
  close(std::exchange(socket_, -1));
  kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

}  // namespace ascsim::process
