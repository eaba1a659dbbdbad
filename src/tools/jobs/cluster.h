// Runs tasks (task.h) on a Ray cluster. python/ascsim/cluster.py is the other end, and has the protocol.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/process/python.h"

namespace ascsim::jobs {

struct RemoteWork {
  size_t count = 0;
  // Called just before a task is sent. Nothing if the caller has settled it otherwise.
  std::function<std::optional<std::string>(size_t task)> pack;
  // Once for each task, with what `ascsim work` printed. That of a lost worker runs again elsewhere.
  std::function<void(size_t task, std::string_view result)> deliver;
  // In place of that, if it lost one worker after another.
  std::function<void(size_t task, std::string_view reason)> lose;
  // Asked several times a second. Once it is true, or after an interruption, the rest are dropped.
  std::function<bool()> enough;
};

// Its functions throw Error if the cluster cannot be reached, or a worker cannot run ascsim.
class Cluster {
 public:
  // Connects. At most `jobs` tasks are under way at once; 0 leaves that to the cluster's size.
  Cluster(const std::string& address, size_t jobs);
  ~Cluster();
  Cluster(const Cluster&) = delete;

  // How many tasks run at once.
  size_t slots() const;
  void run(const RemoteWork& work);

 private:
  struct Message {
    std::string kind;
    uint64_t number = 0;
    std::string body = {};
  };

  void send(const Message& message) const;
  // Nothing after a short wait, or for a message that this has dealt with.
  std::optional<Message> receive();

  process::PythonProcess relay_;
  size_t jobs_;
  std::optional<size_t> processors_;
  uint64_t next_number_ = 0;
  std::string received_;
};

}  // namespace ascsim::jobs
