// One of our Python scripts, running beside this process.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace ascsim::process {

// The script has the other end of socket() as its descriptor 3.
class PythonProcess {
 public:
  PythonProcess() = default;
  PythonProcess(const PythonProcess&) = delete;
  ~PythonProcess() { stop(); }

  // `script` is a name in python/ascsim. Returns why it cannot be started, or nothing.
  std::string start(const std::string& script, const std::vector<std::string>& arguments = {});
  void stop();

  bool running() const { return process_ != 0; }
  int socket() const { return socket_; }

 private:
  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace ascsim::process
