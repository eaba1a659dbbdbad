#include "base/process/python.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cstring>

#include "base/installation.h"

namespace ascsim::process {

PythonProcess::PythonProcess(const std::string& script, const std::vector<std::string>& arguments) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw MachineFault(fmt::format("cannot make a socket: {}", std::strerror(errno)));
  }
  socket_.reset(ends[0]);
  const Descriptor theirs(ends[1]);
  std::vector<std::string> words = {python_program(), "-B", installation() / "share/ascsim/python/ascsim" / script};
  append(words, arguments);
  if (find_program(words[0]).empty()) {
    throw Error(fmt::format("{} cannot be started: install it, or name another in ASCSIM_PYTHON", words[0]));
  }
  child_.emplace(words, Child::Setup{.descriptors = {-1, -1, -1, theirs.get()}, .orphan_signal = 0});
}

bool PythonProcess::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace ascsim::process
