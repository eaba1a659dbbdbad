#include "sim/machine/pipes.h"

#include <cstring>

#include "ascsim/isa/footprint.h"
#include "sim/isa/auto_sync.h"
#include "sim/isa/cube_walk.h"
#include "sim/machine/deadlock.h"
#include "sim/machine/event_ids.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::machine {

__thread const isa::Record* executing_record = nullptr;

ParkedRecord::ParkedRecord(const isa::Record& record, size_t size, Executor executor)
    : execute(executor), storage_(isa::divide_up(size, sizeof(uint64_t))) {
  std::memcpy(storage_.data(), &record, size);
}

namespace {

using isa::Kind;
using isa::Pipe;
using isa::Record;

const isa::Flag& flag_of(const Record& record) { return static_cast<const isa::Flag&>(record); }

bool is_set(const Core& core, const isa::Flag& wait) {
  if (wait.token < isa::kQueueTokens) return core.pipes.flags[wait.token] > 0;
  const auto& source = core.pipes.queues[static_cast<int>(wait.from)];
  return source.empty() || source.front().record().sequence > wait.set_sequence;
}

bool try_crossing(Core& core, const isa::Crossing& crossing) {
  publish_global_writes(core);
  const Scheduler::Lock lock = core.run->scheduler.lock();
  if (crossing.kind == Kind::await) return core.run->channels.try_take(core, crossing);
  core.run->channels.claim_signal(core, crossing);
  return true;
}

// The unit flag orders Mmad and Fixpipe with no flag call: each waits for the other's earlier use of the same bytes.
bool waits_on_unit_flag(const Core& core, const Record& record) {
  const bool is_mmad = record.kind == Kind::mmad;
  const auto& queue = core.pipes.queues[static_cast<int>(is_mmad ? Pipe::fix : Pipe::cube)];
  if (queue.empty() || !isa::uses_unit_flag(record)) return false;
  const auto [begin, end] = isa::result_span(record);
  for (const ParkedRecord& parked : queue) {
    if (parked.record().sequence > record.sequence) break;
    if (!isa::uses_unit_flag(parked.record())) continue;
    const auto [other_begin, other_end] = isa::result_span(parked.record());
    if (begin < other_end && other_begin < end) return true;
  }
  return false;
}

// Executes the record, unless it is a wait that cannot pass yet.
bool try_execute(Core& core, const Record& record, Executor execute) {
  if (record.kind == Kind::wait) {
    if (!is_set(core, flag_of(record))) return false;
  } else if (record.kind == Kind::signal || record.kind == Kind::await) {
    if (!try_crossing(core, static_cast<const isa::Crossing&>(record))) return false;
  } else if (record.kind == Kind::mmad || record.kind == Kind::fixpipe) {
    if (waits_on_unit_flag(core, record)) return false;
  }
  executing(record, [&] {
    core.listener->executing(record);
    execute(record);
  });
  return true;
}

// Runs the parked pipes as far as they can go.
void pump(Core& core) {
  for (bool moved = core.pipes.parked != 0; std::exchange(moved, false);) {
    for (int pipe = 0; pipe < isa::kPipes; ++pipe) {
      auto& queue = core.pipes.queues[pipe];
      for (; !queue.empty() && try_execute(core, queue.front().record(), queue.front().execute); moved = true) {
        queue.pop_front();
      }
      if (queue.empty()) core.pipes.parked &= ~(1U << pipe);
    }
  }
  core.choose_path();
}

bool depends_on_other_cores(const Core& core, const Record* scalar_wait) {
  if (scalar_wait != nullptr && scalar_wait->kind == Kind::await) return true;
  for (const auto& queue : core.pipes.queues) {
    if (!queue.empty() && queue.front().record().kind == Kind::await) return true;
  }
  return false;
}

// Holds up the scalar unit until done(). It waits either in `scalar_wait` or for the parked pipes in `pipes`.
// Returns whether the core slept.
template <typename Done>
bool stall(Core& core, const Record* scalar_wait, uint32_t pipes, isa::Site site, Done&& done) {
  Run& run = *core.run;
  bool slept = false;
  for (uint64_t seen = ~uint64_t{0};;) {
    pump(core);
    if (done()) return slept;
    if (!depends_on_other_cores(core, scalar_wait)) report_deadlock(core, scalar_wait, pipes, site);
    publish_global_writes(core);
    Scheduler::Lock lock = run.scheduler.lock();
    // A round that completed since the last attempt may have been ours.
    const bool sleeps = seen == run.channels.completions();
    slept |= sleeps;
    const bool stuck = sleeps && run.scheduler.sleep(core, lock) == Scheduler::Wake::stuck;
    seen = run.channels.completions();
    lock.unlock();
    if (stuck) report_deadlock(core, scalar_wait, pipes, site);
  }
}

void park(Core& core, const Record& record, size_t size, Executor execute) {
  core.postponed.catch_up();
  auto& queue = core.pipes.queues[static_cast<int>(record.pipe)];
  queue.emplace_back(record, size, execute);
  core.pipes.parked |= Pipes::bit(record.pipe);
  core.choose_path();
  if (queue.size() >= Pipes::kQueueDepth) {
    stall(core, nullptr, Pipes::bit(record.pipe), record.site, [&] { return queue.size() < Pipes::kQueueDepth; });
  }
}

void issue_to_scalar_unit(Core& core, const Record& record, Executor execute) {
  core.postponed.catch_up();
  if (record.pipe == Pipe::all) drain(core, ~0U, record.site);
  const auto done = [&] { return try_execute(core, record, execute); };
  const bool slept = !done() && stall(core, &record, 0, record.site, done);
  // A block's cores leave a barrier between blocks in the order they came, whichever block was last. Otherwise the
  // order in which a cube core serves them would depend on the threads.
  if (record.kind == Kind::await && !slept && core.block_cores > 1 &&
      static_cast<const isa::Crossing&>(record).channel.senders > core.block_cores) {
    core.run->scheduler.follow_woken(core);
  }
  // After such a wait the kernel may follow a raw pointer to what it has stored.
  if (record.pipe == Pipe::all || (record.kind == Kind::wait && flag_of(record).from >= Pipe::mte3)) {
    publish_global_writes(core);
    core.choose_path();
  }
}

void count_flag(Core& core, Kind kind, uint32_t token) { core.pipes.flags[token] += kind == Kind::set ? 1 : -1; }

void execute_flag(const Record& record) {
  if (flag_of(record).token < isa::kQueueTokens) count_flag(current_core(), record.kind, flag_of(record).token);
}

uint32_t user_token(Pipe from, Pipe to, int32_t event_id, const char* api, isa::Site site) {
  // 同步控制/核内同步/核内同步能力概述.md
  if (ASCSIM_UNLIKELY(from == Pipe::all || to == Pipe::all || (from == Pipe::scalar && to == Pipe::scalar))) {
    isa::trap(isa::Rule::parameter_range, site,
              "%s needs two pipes: there is no flag for PIPE_ALL, or from PIPE_S to itself\n"
              "PipeBarrier<PIPE_ALL>() waits for every pipe, and the scalar unit keeps its own order",
              api);
  }
  const uint32_t ids = current_core().soc.event_ids;
  if (ASCSIM_UNLIKELY(static_cast<uint32_t>(event_id) >= ids)) {
    isa::error(isa::Rule::flag_misuse, site, "the event id of %s is %d, and must be from 0 to %u", api, event_id,
               ids - 1);
  }
  return (static_cast<int>(from) * isa::kPipes + static_cast<int>(to)) * isa::kEventIds + event_id % isa::kEventIds;
}

// As try_announce(), for a flag or a barrier. After one that holds up the scalar unit, the kernel may look at anything.
template <typename MakeRecord>
[[gnu::always_inline]] inline bool try_pass(Core& core, bool holds_scalar_unit, MakeRecord&& make_record) {
  if (!holds_scalar_unit) return try_announce(core, make_record);
  core.postponed.catch_up();
  return is_unrecorded();
}

template <Kind kKind>
void issue_user_flag(const char* api, Pipe from, Pipe to, int32_t event_id, isa::Site site) {
  Core& core = current_core();
  const uint32_t token = user_token(from, to, event_id, api, site);
  const auto flag = [&] {
    isa::Flag record = make_flag(api, kKind, from, to, token, site);
    // No queue has a flag with the scalar unit.
    if (core.buffers.queues.size() != 0 && from != Pipe::scalar && to != Pipe::scalar)
      record.same_id = check_event_id(core, record);
    return record;
  };
  const bool parks = kKind == Kind::wait && core.pipes.flags[token] == 0;
  if (!parks && try_pass(core, kKind == Kind::wait && to == Pipe::scalar, flag)) return count_flag(core, kKind, token);
  issue_flag(flag());
}

// 同步控制/核内同步/Lock.md
Pipes::Mutex& mutex_of(const char* api, Pipe pipe, uint32_t id, isa::Site site) {
  if (!isa::features().mutexes)
    isa::error(isa::Rule::unsupported_type, site, "%s has no %s", current_core().soc.name.c_str(), api);
  if (pipe == Pipe::all) isa::trap(isa::Rule::parameter_range, site, "%s takes one pipe, and not PIPE_ALL", api);
  if (id >= isa::kMutexes) {
    isa::trap(isa::Rule::parameter_range, site, "the id of %s is %u, and must be below %u", api, id, isa::kMutexes);
  }
  return current_core().pipes.mutexes[id];
}

}  // namespace

void issue_in_full(const Record& record, size_t size, Executor execute) {
  Core& core = current_core();
  core.stamp(record);
  if (ASCSIM_UNLIKELY(core.run->stopping.load(std::memory_order_relaxed))) core.run->stop(core, &record);
  if (record.pipe == Pipe::scalar || record.pipe == Pipe::all) {
    issue_to_scalar_unit(core, record, execute);
  } else if ((core.pipes.parked & Pipes::bit(record.pipe)) != 0 || !try_execute(core, record, execute)) {
    park(core, record, size, execute);
  }
  if (core.pipes.parked != 0 && record.kind == Kind::set) pump(core);
}

void issue_flag(const isa::Flag& flag) { issue_in_full(flag, sizeof(flag), execute_flag); }

void drain(Core& core, uint32_t pipes, isa::Site site) {
  if ((core.pipes.parked & pipes) == 0) return;
  stall(core, nullptr, pipes, site, [&] { return (core.pipes.parked & pipes) == 0; });
}

void drain_conflicts(Core& core, const isa::Address& at, uint32_t bytes, bool write, isa::Site site) {
  const isa::AutoSync auto_sync(core.run->launch.kernel, core);
  isa::Footprint footprint;
  for (auto& queue : core.pipes.queues) {
    uint64_t last = 0;
    Pipe pipe = Pipe::scalar;
    for (const ParkedRecord& parked : queue) {
      footprint.clear();
      isa::footprint(parked.record(), core, footprint);
      for (const isa::Access& access : footprint) {
        if (auto_sync.orders(parked.record().pipe, Pipe::scalar, at.is_raw() || access.base.is_raw()) &&
            (write || isa::writes(access.use)) && at.ptr < access.first() + access.pattern.extent() &&
            access.first() < at.ptr + bytes) {
          last = parked.record().sequence;
          pipe = parked.record().pipe;
        }
      }
    }
    if (last == 0) continue;
    stall(core, nullptr, Pipes::bit(pipe), site,
          [&] { return queue.empty() || queue.front().record().sequence > last; });
  }
}

}  // namespace ascsim::machine

namespace ascsim::isa {

void set_flag(Pipe from, Pipe to, int32_t event_id, Site site) {
  machine::issue_user_flag<Kind::set>("SetFlag", from, to, event_id, site);
}

void wait_flag(Pipe from, Pipe to, int32_t event_id, Site site) {
  machine::issue_user_flag<Kind::wait>("WaitFlag", from, to, event_id, site);
}

void barrier(Pipe pipe, Site site) {
  const auto record = [&] { return Barrier{{Kind::barrier, pipe, Unit::both, {}, {}, false, "PipeBarrier", site}}; };
  if (machine::try_pass(machine::current_core(), pipe == Pipe::all, record)) return;
  machine::issue_in_full(record(), sizeof(Barrier), machine::no_effect<Record>);
}

void lock_mutex(Pipe pipe, uint32_t id, Site site) {
  auto& mutex = machine::mutex_of("Mutex::Lock", pipe, id, site);
  if (mutex.locked) {
    return error(Rule::flag_misuse, site, "mutex %u is locked again before its Unlock on %s", id,
                 name_of(mutex.last_holder));
  }
  if (pipe == Pipe::scalar) machine::current_core().postponed.catch_up();
  if (mutex.used && !machine::is_unrecorded()) {
    machine::issue_flag(machine::make_flag("Mutex::Lock", Kind::wait, mutex.last_holder, pipe, kMutexTokens + id, site,
                                           mutex.unlock_sequence));
  }
  mutex.used = true;
  mutex.last_holder = pipe;
  mutex.locked = true;
}

void unlock_mutex(Pipe pipe, uint32_t id, Site site) {
  auto& mutex = machine::mutex_of("Mutex::Unlock", pipe, id, site);
  if (!mutex.locked || mutex.last_holder != pipe) {
    error(Rule::flag_misuse, site, "%s unlocks mutex %u, which it has not locked", name_of(pipe), id);
    if (!mutex.locked) return;
  }
  mutex.locked = false;
  if (machine::is_unrecorded()) return;
  const Flag unlock = machine::make_flag("Mutex::Unlock", Kind::set, pipe, pipe, kMutexTokens + id, site);
  machine::issue_flag(unlock);
  mutex.unlock_sequence = unlock.sequence;
}

}  // namespace ascsim::isa
