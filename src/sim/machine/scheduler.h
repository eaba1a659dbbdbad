// Runs the cores of one launch over the host's threads.
//
// A thread takes a whole group (the cores of one block) and keeps it: a started fiber never changes threads.
//
// Atomics must land in an order that no schedule can change. Every core therefore has an epoch, a logical clock that
// advances only with what the core itself does and with the signals that it receives. The turn belongs to the core with
// the lowest (epoch, number) among those that are not asleep; a sleeper always wakes into a later epoch than its waker.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "sim/machine/waiting.h"

namespace ascsim::machine {

struct Core;

class Scheduler {
 public:
  // Why a sleeping or polling core was resumed.
  enum class Wake : uint8_t { normally, stuck };
  using Lock = std::unique_lock<Mutex>;

  Scheduler(std::span<Core* const> cores, uint32_t group_size, uint32_t threads, uint64_t seed);

  uint32_t threads() const { return static_cast<uint32_t>(workers_.size()); }
  // Each thread calls this once. It returns when every core has exited.
  void work(uint32_t thread);

  // Guards the scheduler, and whatever cores sleep on.
  Lock lock() { return Lock(mutex_); }

  // These are for the core itself. sleep() releases the lock meanwhile.
  Wake sleep(Core& core, Lock& lock);
  void yield(Core& core, bool polling);
  // Like yield(), for a moment that depends on the schedule: the epoch stays.
  void step_aside(Core& core);
  // Takes the place that it would have, had it slept and just been woken.
  void follow_woken(Core& core);
  bool has_turn(Core& core);
  void wait_for_turn(Core& core);

  // These need the lock.
  uint64_t epoch(const Core& core) const;
  void advance(Core& core, uint64_t epoch);
  void wake(Core& core, uint64_t epoch);

 private:
  using Clock = std::chrono::steady_clock;
  enum class State : uint8_t { ready, running, asleep, waiting_for_turn, exited };

  struct Seat {
    State state = State::ready;
    bool stuck = false;
    bool has_turn = false;  // Known to hold; only the core itself uses this.
    uint32_t turn_asked = 0;
    uint32_t thread = 0;
    uint64_t epoch = 0;
    Clock::time_point polling_since, last_poll;
  };
  struct Worker {
    std::deque<uint32_t> woken, yielded;
    uint32_t live_cores = 0;
    bool idle = false;
  };

  bool pick(uint32_t thread, uint32_t& number);
  void run_core(uint32_t number, Lock& lock);
  void suspend(Core& core, State state, Lock& lock);
  void make_ready(uint32_t number);
  uint32_t turn_holder() const;
  void pass_turn();
  void wake_all_if_stuck();
  bool everyone_polls(Clock::time_point now) const;

  std::span<Core* const> cores_;
  uint32_t group_size_;
  std::vector<uint32_t> unstarted_groups_;  // The next is at the back.
  uint32_t cores_per_thread_;
  std::vector<Seat> seats_;
  std::vector<Worker> workers_;
  uint32_t live_, asleep_ = 0, waiting_for_turn_ = 0;
  Clock::time_point last_progress_;
  bool progressed_ = true;
  Mutex mutex_;
  Condition work_arrived_;
};

}  // namespace ascsim::machine
