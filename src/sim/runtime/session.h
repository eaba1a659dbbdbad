// The one emulated device of this process, with its listeners.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "sim/findings/findings.h"
#include "sim/runtime/settings.h"

namespace ascsim::timing {
class Model;
}

namespace ascsim::runtime {

// Thread-safe. If it has seen an error finding, the process exits with status 1 whatever main() returns.
class Session {
 public:
  // Starts on first use, from the environment; a bad variable ends the process with status 2. The child of a fork()
  // starts afresh.
  static Session& current();
  // Replaces the session, and with it all device memory. Nothing else may be using it.
  static void configure(Settings settings);
  // The chip that current() has or would have. It starts nothing.
  static const soc::Soc& chip();

  const Settings& settings() const { return settings_; }
  const soc::Soc& soc() const { return *settings_.soc; }
  machine::Device& device() { return device_; }

  // Each of these prints what it found before it returns.
  machine::Outcome run(const isa::Launch& requested);
  void copy(void* dst, const void* src, uint64_t bytes, isa::Site site = isa::Site::unknown());
  // A finding about a call on the host. The first line of `message` is the finding, and a second one a note.
  void add_finding(isa::Rule rule, findings::Severity severity, findings::Location location, std::string_view message);

  // Reports a program that cannot run as it was built or called. The process will exit with status 2.
  void refuse(std::string_view message);
  bool refused() const { return refused_; }
  // Waits for the launch or copy that another thread may have under way.
  void wait_until_idle();

 private:
  explicit Session(Settings settings);
  ~Session();
  // Hands out the profile of the launch that has just ended, and returns its time.
  std::optional<double> predict();

  Settings settings_;
  std::unique_ptr<isa::Listener> checker_;
  std::unique_ptr<timing::Model> model_;
  machine::Device device_;
  std::mutex turn_;  // Held until the findings are printed, so that none prints while its launch still runs.
  std::atomic<bool> refused_ = false;
};

}  // namespace ascsim::runtime
