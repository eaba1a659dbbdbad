#include "sim/machine/scheduler.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "sim/machine/core.h"
#include "sim/machine/deadlock.h"
#include "sim/machine/faults.h"

namespace ascsim::machine {
namespace {

// When every core has done nothing but poll for this long, none will ever stop.
constexpr auto kPollingLimit = std::chrono::seconds(3);
constexpr auto kPollingGap = std::chrono::milliseconds(500);

}  // namespace

Scheduler::Scheduler(std::span<Core* const> cores, uint32_t group_size, uint32_t threads, uint64_t seed)
    : cores_(cores),
      group_size_(group_size),
      unstarted_groups_(cores.size() / group_size),
      seats_(cores.size()),
      workers_(std::min<size_t>(threads, unstarted_groups_.size())),
      live_(cores.size()) {
  std::iota(unstarted_groups_.rbegin(), unstarted_groups_.rend(), 0);
  if (seed != 0) std::shuffle(unstarted_groups_.begin(), unstarted_groups_.end(), std::mt19937_64(seed));
  // Otherwise the first thread would take every group of a kernel that opens with a barrier.
  cores_per_thread_ = isa::divide_up(unstarted_groups_.size(), workers_.size()) * group_size;
}

void Scheduler::work(uint32_t thread) {
  reset_store_history();
  Lock held = lock();
  while (live_ > 0) {
    if (uint32_t number = 0; pick(thread, number)) {
      run_core(number, held);
    } else {
      workers_[thread].idle = true;
      work_arrived_.wait(held);
      workers_[thread].idle = false;
    }
  }
  work_arrived_.notify_all();
}

bool Scheduler::pick(uint32_t thread, uint32_t& number) {
  Worker& worker = workers_[thread];
  if (worker.woken.empty() && !unstarted_groups_.empty() && worker.live_cores < cores_per_thread_) {
    const uint32_t first = unstarted_groups_.back() * group_size_;
    unstarted_groups_.pop_back();
    for (uint32_t member = first; member < first + group_size_; ++member) {
      seats_[member].thread = thread;
      worker.woken.push_back(member);
    }
    worker.live_cores += group_size_;
  }
  std::deque<uint32_t>& queue = worker.woken.empty() ? worker.yielded : worker.woken;
  if (queue.empty()) return false;
  number = queue.front();
  queue.pop_front();
  return true;
}

void Scheduler::run_core(uint32_t number, Lock& lock) {
  Core& core = *cores_[number];
  Seat& seat = seats_[number];
  seat.state = State::running;
  lock.unlock();
  isa::running_core = &core;
  core.choose_path();
  core.fiber.resume();
  isa::running_core = nullptr;
  isa::running_path = isa::Path::direct;
  executing_record = nullptr;
  if (core.dropped_by_signal) recover_from_signal();
  lock.lock();
  // A core that merely suspends changes its state first.
  if (seat.state == State::running) {
    seat.state = State::exited;
    --live_;
    --workers_[seat.thread].live_cores;
    progressed_ = true;
  }
  pass_turn();
  wake_all_if_stuck();
}

void Scheduler::suspend(Core& core, State state, Lock& lock) {
  seats_[core.physical].state = state;
  const isa::Record* const executing = executing_record;
  lock.unlock();
  core.fiber.suspend();
  lock.lock();
  executing_record = executing;
}

void Scheduler::make_ready(uint32_t number) {
  seats_[number].state = State::ready;
  Worker& worker = workers_[seats_[number].thread];
  worker.woken.push_back(number);
  if (worker.idle) work_arrived_.notify_all();
}

Scheduler::Wake Scheduler::sleep(Core& core, Lock& lock) {
  Seat& seat = seats_[core.physical];
  seat.has_turn = false;
  ++asleep_;
  progressed_ = true;
  suspend(core, State::asleep, lock);
  return seat.stuck ? Wake::stuck : Wake::normally;
}

void Scheduler::wake(Core& core, uint64_t epoch) {
  Seat& seat = seats_[core.physical];
  if (seat.state != State::asleep) return;
  seat.epoch = std::max(seat.epoch, epoch);
  --asleep_;
  make_ready(core.physical);
}

void Scheduler::wake_all_if_stuck() {
  if (live_ == 0 || asleep_ < live_) return;
  for (Core* core : cores_) {
    seats_[core->physical].stuck = true;
    wake(*core, 0);
  }
}

bool Scheduler::everyone_polls(Clock::time_point now) const {
  return now - last_progress_ > kPollingLimit && std::ranges::all_of(seats_, [&](const Seat& seat) {
           return seat.state == State::exited || seat.state == State::asleep ||
                  (now - seat.polling_since > kPollingLimit && now - seat.last_poll < kPollingGap);
         });
}

void Scheduler::yield(Core& core, bool polling) {
  Lock held = lock();
  Seat& seat = seats_[core.physical];
  if (polling && !seat.stuck) {
    const Clock::time_point now = Clock::now();
    if (std::exchange(progressed_, false)) last_progress_ = now;
    if (now - seat.last_poll > kPollingGap) seat.polling_since = now;
    seat.last_poll = now;
    if (everyone_polls(now)) {
      for (Seat& each : seats_) each.stuck = true;
    }
  }
  progressed_ |= !polling;
  if (seat.stuck) {
    held.unlock();
    report_endless_poll(core);
  }
  advance(core, seat.epoch + 1);
  workers_[seat.thread].yielded.push_back(core.physical);
  suspend(core, State::ready, held);
}

void Scheduler::step_aside(Core& core) {
  Lock held = lock();
  workers_[seats_[core.physical].thread].yielded.push_back(core.physical);
  suspend(core, State::ready, held);
}

void Scheduler::follow_woken(Core& core) {
  Lock held = lock();
  workers_[seats_[core.physical].thread].woken.push_back(core.physical);
  suspend(core, State::ready, held);
}

uint64_t Scheduler::epoch(const Core& core) const { return seats_[core.physical].epoch; }

void Scheduler::advance(Core& core, uint64_t epoch) {
  Seat& seat = seats_[core.physical];
  if (epoch <= seat.epoch) return;
  seat.epoch = epoch;
  seat.has_turn = false;
  pass_turn();
}

uint32_t Scheduler::turn_holder() const {
  uint32_t holder = 0;
  uint64_t lowest = ~uint64_t{0};
  for (uint32_t number = 0; number < seats_.size(); ++number) {
    const Seat& seat = seats_[number];
    if (seat.state != State::exited && seat.state != State::asleep && seat.epoch < lowest) {
      lowest = seat.epoch;
      holder = number;
    }
  }
  return holder;
}

void Scheduler::pass_turn() {
  if (waiting_for_turn_ == 0) return;
  const uint32_t holder = turn_holder();
  if (seats_[holder].state != State::waiting_for_turn) return;
  --waiting_for_turn_;
  make_ready(holder);
}

bool Scheduler::has_turn(Core& core) {
  Seat& seat = seats_[core.physical];
  // A late "yes" costs only buffering, so most calls skip the lock.
  if (!seat.has_turn && seat.turn_asked++ % 64 == 0) {
    const Lock held = lock();
    seat.has_turn = turn_holder() == core.physical;
  }
  return seat.has_turn;
}

void Scheduler::wait_for_turn(Core& core) {
  Seat& seat = seats_[core.physical];
  if (seat.has_turn) return;
  Lock held = lock();
  while (turn_holder() != core.physical) {
    ++waiting_for_turn_;
    suspend(core, State::waiting_for_turn, held);
  }
  seat.has_turn = true;
}

}  // namespace ascsim::machine
