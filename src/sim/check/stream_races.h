// Races among the host and its streams (guide/编程指南/编译与运行/异步执行.md).
//
// Tasks run as they are submitted, and their order on a card is a matter of clocks, as between pipes. A stream's
// accesses are kept until the host has waited for them: whatever it submits afterwards comes later.
#pragma once

#include <set>
#include <span>

#include "sim/check/global_log.h"
#include "sim/check/touch_index.h"

namespace ascsim::check {

// How many tasks of each stream have ended.
using StreamClock = std::map<int32_t, uint64_t>;
// In the place of a stream's id. All of the host's threads count as one.
inline constexpr int32_t kHost = -1;

// A launch or a queued copy, or what the host does itself.
struct Task {
  std::string name;  // "aclrtMemcpy", "the kernel add"
  int32_t stream;
  uint64_t number;             // In its stream, from 1.
  std::vector<void*> callers;  // Empty for the host, whose calls are still under way when they are reported.

  findings::Location location() const;
};

// Calls must take turns.
class StreamRaces {
 public:
  struct Access : Touch {
    uint64_t allocation = 0;  // Its number; 0 for the host's memory.
    std::shared_ptr<Scattered> scattered;
    std::shared_ptr<const Task> task;
  };

  // What has ended once the stream's tasks so far have.
  StreamClock end_of(int32_t stream);
  void wait(int32_t waiter, const StreamClock& clock);
  bool host_has_waited_for(const Task& task) const;

  // The accesses that follow are this task's.
  const std::shared_ptr<const Task>& begin(int32_t stream, std::string name);
  void use(Access access);
  void use_in_launch(std::span<const GlobalTouch> touches);

  // A release under a task is reported only when the program goes on: as an error if it does anything but release more,
  // and as a warning if it gives up its streams, for then no result is left to spoil.
  void settle_releases(findings::Severity severity);

  const Task* current() const { return task_.get(); }
  // The starts of the allocations that the current task wrote, if it is a launch.
  const std::vector<const uint8_t*>& written() const { return written_; }

 private:
  struct Stream {
    uint64_t submitted = 0, awaited = 0;  // The second by the host.
    StreamClock after;                    // Of other streams, before its next task.
  };
  struct Pending {
    TouchIndex<Access> reads, writes;
  };

  void report(const Access& access, const Access& earlier);

  std::map<int32_t, Stream> streams_;
  std::map<int32_t, Pending> pending_;
  std::shared_ptr<const Task> task_;
  std::set<const Task*> reported_;  // The rivals of that task.
  std::vector<const uint8_t*> written_;
  std::vector<findings::Finding> early_releases_;
};

}  // namespace ascsim::check
