// One of our Python scripts, running beside this process.
#pragma once

#include "base/process/child.h"

namespace ascsim::process {

// The script has the other end of socket() as its descriptor 3. If we die, it sees that hang up, and clears up.
class PythonProcess {
 public:
  // `script` is a name in python/ascsim. Throws Error if Python cannot be started.
  explicit PythonProcess(const std::string& script, const std::vector<std::string>& arguments = {});

  int socket() const { return socket_.get(); }
  // False if the script has gone, or the socket's time limit has passed.
  bool send(std::string_view bytes) const;
  Status wait() { return child_->wait().value_or(Status()); }

 private:
  std::optional<Child> child_;
  Descriptor socket_;
};

}  // namespace ascsim::process
