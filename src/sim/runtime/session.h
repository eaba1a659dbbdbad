// The one emulated device of this process, with its listeners.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "sim/check/stream_races.h"
#include "sim/findings/results.h"
#include "sim/runtime/settings.h"

namespace ascsim::timing {
class Model;
}

namespace ascsim::runtime {

class HostGuard;

// A copy or a fill that a program asks for.
struct Transfer {
  struct Side {
    uint8_t* begin = nullptr;
    uint64_t pitch = 0;
    std::span<uint8_t> pinned_pages = {};  // Of the host's, which hold nothing else.
    bool is_staged = false;                // The host's, and free again when the call returns.
  };
  Side dst, src;                  // With no source it is a fill.
  uint64_t width, height = 1;     // Bytes, and rows.
  uint32_t value = 0;             // What a fill repeats.
  bool may_be_undefined = false;  // The host takes the source's bytes without relying on them.
};

// Thread-safe. If it has seen an error finding, the process exits with status 1 whatever main() returns.
class Session {
 public:
  // Starts on first use, from the environment; a bad variable ends the process with status 2. The child of a fork()
  // starts afresh.
  static Session& current();
  // Replaces the session, and with it all device memory. Nothing else may be using it.
  static void configure(Settings settings);
  // Null unless current() has been called.
  static Session* if_started();
  // The chip that current() has or would have. It starts nothing.
  static const soc::Soc& chip();

  const Settings& settings() const { return settings_; }
  const soc::Soc& soc() const { return *settings_.soc; }
  machine::Device& device() { return device_; }

  // Each of these prints what it found before it returns.
  machine::Outcome run(const isa::Launch& requested, int32_t stream);
  void transfer(const char* api, int32_t stream, const Transfer& transfer);
  // The program is about to release this memory, of the device or the host.
  void releasing(const char* api, void* begin, uint64_t bytes);
  // The program gives up a stream or the device without asking how its tasks ended.
  void abandon_tasks();
  // Gives an allocation to a new owner: it holds poison, and counts as unwritten. Tasks under way may still use it.
  void renew(void* begin);
  // A finding about a call on the host. The first line of `message` is the finding, and a second one a note.
  void add_finding(isa::Rule rule, findings::Severity severity, findings::Location location, std::string_view message);

  // The order of streams, and what the host may touch. These do nothing unless Settings::checks_host.
  check::StreamClock end_of(int32_t stream);
  void wait(int32_t waiter, const check::StreamClock& clock);
  void keep_from_host(const void* allocation);

  // Launches from now on are timed, if they are not already.
  void start_predicting();
  // The sum of the predictions for a stream's launches, in microseconds.
  double predicted_us(int32_t stream);

  // Reports a program that cannot run as it was built or called. The process will exit with status 2.
  void refuse(std::string_view message);
  bool refused() const { return refused_; }
  // Waits for the launch or copy that another thread may have under way.
  void wait_until_idle();

 private:
  explicit Session(Settings settings);
  ~Session();
  // Hands out the profile of the launch that has just ended, and puts its times in `result`.
  void predict(findings::LaunchResult& result);
  void note_use(uint8_t* begin, const isa::Pattern& pattern, isa::Use use);
  void copy(uint8_t* dst, const uint8_t* src, uint64_t bytes);

  Settings settings_;
  std::unique_ptr<check::StreamRaces> streams_;  // Both or neither.
  std::unique_ptr<HostGuard> host_guard_;
  std::unique_ptr<isa::Listener> checker_;
  std::unique_ptr<timing::Model> model_;
  machine::Device device_;
  std::mutex turn_;  // Held until the findings are printed, so that none prints while its launch still runs.
  size_t adopted_variables_ = 0;
  std::map<int32_t, double> predicted_us_;
  bool launched_last_ = false;  // The program has made no other call since a launch.
  std::atomic<bool> refused_ = false;
};

}  // namespace ascsim::runtime
