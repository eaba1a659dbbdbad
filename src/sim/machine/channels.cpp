#include "sim/machine/channels.h"

#include <algorithm>

#include "sim/machine/cross_core_ids.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

using isa::Channel;
using isa::Pipe;
using isa::Unit;

constexpr size_t kCounterLimit = 15;

// The channel behind a hardware flag (同步控制/核间同步/CrossCoreSetFlag(ISASI).md), for signals that `from` sends.
// In mode 4, `vector_index` picks the vector core.
Channel flag_channel(const Core& core, uint32_t mode, Unit from, uint32_t id, uint32_t vector_index) {
  const isa::CoreMix mix = core.run->mix;
  const bool from_cube = from == Unit::cube;
  const auto index = static_cast<uint16_t>(id % kFlagsPerCore | from_cube << 4 | vector_index << 5);
  const uint32_t vectors = std::max<uint32_t>(mix.vectors, 1);
  switch (mode) {
    case 0: {
      const uint32_t peers = core.blocks * (from_cube ? 1 : vectors);
      return {isa::library_key(0, 0, index), peers, peers};
    }
    case 1:
      return {isa::library_key(1, core.block, index), vectors, vectors};
    case 2:
      return {isa::library_key(2, core.block, index), from_cube ? 1 : vectors, from_cube ? vectors : 1};
    default:
      return {isa::library_key(4, core.block, index), 1, 1};
  }
}

Unit other_unit(const Core& core) { return core.unit == Unit::cube ? Unit::vector : Unit::cube; }

// Modes 0, 1 and 2 share one counter for each flag, so a wait takes whichever of them completes.
template <typename Visit>
void for_each_candidate(const Core& core, const isa::Crossing& await, Visit&& visit) {
  if (await.flag_id < 0) return visit(await.channel);
  visit(flag_channel(core, 0, core.unit, await.flag_id, 0));
  if (core.unit == Unit::vector) visit(flag_channel(core, 1, core.unit, await.flag_id, 0));
  visit(flag_channel(core, 2, other_unit(core), await.flag_id, 0));
}

uint32_t pair_index(const Core& core, uint32_t id) {
  return core.unit == Unit::cube ? id / kFlagsPerCore % 2 : core.sub_block;
}

void execute_signal(const isa::Record& record) {
  Core& core = current_core();
  Scheduler::Lock lock = core.run->scheduler.lock();
  const size_t backlog = core.run->channels.deliver(core, static_cast<const isa::Crossing&>(record));
  lock.unlock();
  core.has_signalled = true;
  // On the chip the receivers run meanwhile. Letting them also bounds what listeners must remember.
  if (backlog >= kCounterLimit) core.run->scheduler.step_aside(core);
}

void issue_crossing(const char* api, isa::Kind kind, Pipe pipe, const Channel& channel, int32_t flag_id,
                    isa::Site site) {
  isa::Crossing crossing{{kind, pipe, Unit::both}, channel, 0, flag_id};
  crossing.api = api;
  crossing.site = site;
  issue_in_full(crossing, sizeof(crossing), kind == isa::Kind::signal ? execute_signal : no_effect<isa::Record>);
}

}  // namespace

uint64_t& Channels::Counts::of(const Core& core, uint32_t players) {
  const uint32_t index = players == 1 ? 0 : core.physical;
  if (index >= counts_.size()) counts_.resize(index + 1);
  return counts_[index];
}

Channels::Round& Channels::State::round(uint64_t number) {
  // A core that was not counted among the players joins the oldest round that is still open.
  const uint64_t index = number > first_round ? number - first_round : 0;
  if (index >= rounds.size()) rounds.resize(index + 1);
  return rounds[index];
}

void Channels::claim_signal(Core& core, const isa::Crossing& signal) {
  State& state = states_[signal.channel.key];
  uint64_t& count = state.signalled.of(core, signal.channel.senders);
  count = std::max(count, state.first_round);
  signal.round = count++;
}

size_t Channels::deliver(Core& core, const isa::Crossing& signal) {
  Scheduler& scheduler = core.run->scheduler;
  State& state = states_[signal.channel.key];
  Round& round = state.round(signal.round);
  round.epoch = std::max(round.epoch, scheduler.epoch(core));
  if (++round.arrived != signal.channel.senders) return 0;
  round.completion = ++completions_;
  for (Core* waiter : state.waiters) scheduler.wake(*waiter, round.epoch + 1);
  state.waiters.clear();
  return state.rounds.size();
}

bool Channels::try_take(Core& core, const isa::Crossing& await) {
  Channel chosen{};
  uint64_t earliest = ~uint64_t{0};
  for_each_candidate(core, await, [&](const Channel& channel) {
    State& state = states_[channel.key];
    const uint64_t completion = state.round(state.taken.of(core, channel.receivers)).completion;
    if (completion != 0 && completion < earliest) {
      earliest = completion;
      chosen = channel;
    }
  });
  for_each_candidate(core, await, [&](const Channel& channel) {
    std::vector<Core*>& waiters = states_[channel.key].waiters;
    std::erase(waiters, &core);
    if (chosen.senders == 0) waiters.push_back(&core);
  });
  if (chosen.senders == 0) return false;

  State& state = states_[chosen.key];
  uint64_t& count = state.taken.of(core, chosen.receivers);
  count = std::max(count, state.first_round);
  await.channel = chosen;
  await.round = count++;
  Round& round = state.round(await.round);
  core.run->scheduler.advance(core, round.epoch + 1);
  ++round.taken;
  for (; !state.rounds.empty() && state.rounds.front().taken >= chosen.receivers; ++state.first_round) {
    state.rounds.pop_front();
  }
  return true;
}

Channels::Progress Channels::progress(const Core& core, const isa::Crossing& await) {
  Progress best;
  for_each_candidate(core, await, [&](const Channel& channel) {
    State& state = states_[channel.key];
    const uint32_t arrived = state.round(state.taken.of(core, channel.receivers)).arrived;
    if (arrived > best.arrived) best = {arrived, channel.senders};
  });
  return best;
}

}  // namespace ascsim::machine

namespace ascsim::isa {

void signal(const char* api, Pipe pipe, const Channel& channel, Site site) {
  machine::issue_crossing(api, Kind::signal, pipe, channel, -1, site);
}

void await(const char* api, Pipe pipe, const Channel& channel, Site site) {
  machine::issue_crossing(api, Kind::await, pipe, channel, -1, site);
}

void cross_core_set(uint32_t mode, Pipe pipe, uint32_t flag_id, Site site) {
  const machine::Core& core = machine::current_core();
  machine::check_cross_core_flag(core, true, mode, flag_id, site);
  const uint32_t vector_index = mode == 4 ? machine::pair_index(core, flag_id) : 0;
  machine::issue_crossing("CrossCoreSetFlag", Kind::signal, pipe,
                          machine::flag_channel(core, mode, core.unit, flag_id, vector_index),
                          static_cast<int32_t>(flag_id), site);
}

void cross_core_wait(uint32_t mode, Pipe pipe, uint32_t flag_id, Site site) {
  const machine::Core& core = machine::current_core();
  if (!core.soc.cross_core_wait_on_pipe) {
    mode = 0;
    pipe = Pipe::scalar;
  }
  if (pipe == Pipe::all) {
    error(Rule::parameter_range, site,
          "CrossCoreWaitFlag does not take PIPE_ALL\nits default, PIPE_S, holds up every pipe");
  }
  machine::check_cross_core_flag(core, false, mode, flag_id, site);
  const Channel pair =
      machine::flag_channel(core, 4, machine::other_unit(core), flag_id, machine::pair_index(core, flag_id));
  machine::issue_crossing("CrossCoreWaitFlag", Kind::await, pipe, pair, mode == 4 ? -1 : static_cast<int32_t>(flag_id),
                          site);
}

}  // namespace ascsim::isa
