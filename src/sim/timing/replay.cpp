// Only global memory makes the order between cores matter. So each core works out every time that it can, until each
// of its pipes waits for memory, a flag or another core; then the earliest waiting transfer of the chip is served.
#include "sim/timing/replay.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <queue>
#include <unordered_set>

#include "sim/timing/tally.h"

namespace ascsim::timing {
namespace {

constexpr uint32_t kRing = 64;     // At least the depth of a pipe's queue.
constexpr uint32_t kKeptSets = 8;  // Of one token. A correct kernel has one outstanding.
constexpr size_t kLineBytes = 64;

struct Entry {
  const PricedStep* priced;
  double time;                 // Of its issue, and later of its start.
  uint32_t nth_wait, nth_set;  // On its tokens, from 1.
  double ready = 0;            // When its pipe came to it.
};

struct PipeState {
  std::array<Entry, kRing> ring;
  uint64_t head = 0, tail = 0;
  double free = 0;  // It can start the next instruction.
  double done = 0;  // Everything that it started has finished.
  const uint64_t* arguments = nullptr;
  bool awaits_memory = false;

  Entry& front() { return ring[head % kRing]; }
};

struct Token {
  struct Set {
    uint32_t nth = 0;
    double time = 0;
  };
  uint32_t sets = 0, waits = 0;  // Issued.
  std::array<Set, kKeptSets> latest = {};
};

struct CoreClock {
  uint32_t number = 0;
  size_t block = 0;  // Index into the trace's blocks.
  const uint32_t *next = nullptr, *end = nullptr;
  const PricedStep* steps = nullptr;
  ByPipe<PipeState> pipes;
  uint32_t queued = 0;  // A bit for each pipe that has entries.
  std::vector<Token> tokens;
  double block_start = 0;
  bool finished = false;
};

struct Round {
  uint32_t signals = 0, waits = 0;
  double time = 0;
  std::vector<uint32_t> waiting_cores;
};

struct Transfer {
  double start;
  uint32_t core, pipe;
  auto operator<=>(const Transfer&) const = default;
};

class Replay {
 public:
  Replay(const Trace& trace, const Pricing& pricing, const Machine& machine, Caches& caches, Tally* tally)
      : trace_(trace),
        machine_(machine),
        tally_(tally),
        depth_(std::min(static_cast<uint32_t>(machine.costs.sync.queue_depth), kRing)),
        memory_(machine, caches.l2),
        cores_(trace.cores.size()),
        start_us_(start_up_us(trace, machine, caches.has_code)) {
    for (uint32_t number = 0; number < cores_.size(); ++number) {
      cores_[number].number = number;
      cores_[number].steps = pricing[number].data();
    }
  }

  double run() {
    for (CoreClock& core : cores_) {
      begin_block(core, 0);
      woken_.push_back(core.number);
    }
    do {
      while (!woken_.empty() || !transfers_.empty()) {
        if (woken_.empty()) serve_transfer();
        CoreClock& core = cores_[woken_.back()];
        woken_.pop_back();
        advance(core);
      }
    } while (break_deadlock());
    return machine_.to_us(end_);
  }

 private:
  void begin_block(CoreClock& core, double earliest) {
    const CoreTrace& trace = trace_.cores[core.number];
    core.finished = core.block == trace.blocks.size();
    if (core.finished) return;
    const BlockTrace& block = trace.blocks[core.block];
    const Costs::Launch& launch = machine_.costs.launch;
    core.block_start = std::max(earliest, machine_.to_cycles(launch.overhead_us + launch.dispatch_us * block.block));
    const double warm_up = core.block == 0 ? start_us_ : 0;
    core.next = block.steps.data();
    core.end = core.next + block.steps.size();
    core.tokens.assign(trace.tokens, {});
    for (int index = 0; index < isa::kPipes; ++index) {
      PipeState& pipe = core.pipes[index];
      pipe.head = pipe.tail = 0;
      pipe.free = pipe.done = core.block_start + machine_.to_cycles(warm_up);
      pipe.arguments = block.arguments[index].data();
    }
  }

  void end_block(CoreClock& core) {
    double end = 0;
    for (const PipeState& pipe : core.pipes) end = std::max({end, pipe.free, pipe.done});
    if (tally_ != nullptr) tally_->block_ended(core.number, core.block, core.block_start, end);
    end_ = std::max(end_, end);
    ++core.block;
    begin_block(core, end + machine_.to_cycles(machine_.costs.launch.next_block_us));
  }

  void advance(CoreClock& core) {
    for (bool moved = true; moved && !core.finished;) {
      moved = false;
      for (uint32_t pipes = core.queued; pipes != 0; pipes &= pipes - 1) {
        const int index = std::countr_zero(pipes);
        while ((core.queued >> index & 1) != 0 && try_start(core, index, false)) moved = true;
      }
      while (try_issue(core)) moved = true;
      if (core.next == core.end && core.queued == 0) {
        end_block(core);
        moved = true;
      }
    }
  }

  // The scalar unit's next step.
  bool try_issue(CoreClock& core) {
    if (core.next == core.end) return false;
    const PricedStep& priced = core.steps[*core.next];
    const Step& step = priced.step;
    const int index = static_cast<int>(step.pipe);
    PipeState& pipe = core.pipes[index];
    if ((core.queued & (step.drains | 1U << kScalar)) != 0 || pipe.tail - pipe.head >= depth_) return false;

    double& clock = core.pipes[kScalar].free;
    for (uint32_t pipes = step.drains & ~(1U << kScalar); pipes != 0; pipes &= pipes - 1) {
      clock = std::max(clock, core.pipes[std::countr_zero(pipes)].done + machine_.costs.sync.flag);
    }
    if (pipe.tail >= depth_) clock = std::max(clock, pipe.ring[(pipe.tail - depth_) % kRing].time);
    if (tally_ != nullptr) tally_->issued(core.number, *core.next, clock, clock + priced.price.issue);
    clock += priced.price.issue;
    ++core.next;
    if (pipe.head == pipe.tail && step.action >= Action::vector && !step.is_global() && step.waits == kNoToken &&
        step.sets == kNoToken) {
      // Most steps wait for nothing but their pipe, and need not be queued.
      const double ready = std::max(clock, pipe.free);
      const double start = step.has(Step::kDependent) ? std::max(ready, pipe.done) : ready;
      pipe.ring[pipe.tail++ % kRing].time = start;
      ++pipe.head;
      work(core, pipe, priced, start, {start + priced.price.hold, start + priced.price.hold + priced.price.latency, 0});
      return true;
    }
    pipe.ring[pipe.tail++ % kRing] = {&priced, clock, step.waits != kNoToken ? ++core.tokens[step.waits].waits : 0,
                                      step.sets != kNoToken ? ++core.tokens[step.sets].sets : 0};
    core.queued |= 1U << index;
    if (pipe.tail - pipe.head == 1) try_start(core, index, false);
    return true;
  }

  // Starts the pipe's oldest entry, unless what it waits for has no time yet.
  [[gnu::always_inline]] bool try_start(CoreClock& core, int index, bool forced) {
    PipeState& pipe = core.pipes[index];
    if (pipe.awaits_memory) return false;
    Entry& entry = pipe.front();
    const auto& [step, price, slack] = *entry.priced;
    double start = entry.ready = std::max(entry.time, pipe.free);
    if (entry.nth_wait > slack) {
      const uint32_t nth = entry.nth_wait - slack;
      const Token::Set& set = core.tokens[step.waits].latest[nth % kKeptSets];
      if (set.nth < nth && !forced) return false;
      // Under the unit flag, an instruction follows the other piece by piece, and ends just after it.
      start = std::max(start, set.time - price.hold);
    }
    if (step.action == Action::await && !await(core, pipe, start, forced)) return false;
    if (step.action == Action::barrier || step.has(Step::kDependent)) start = std::max(start, pipe.done);
    entry.time = start;

    if (step.is_global()) {
      pipe.awaits_memory = true;
      transfers_.push({start, core.number, static_cast<uint32_t>(index)});
      return false;
    }
    if (step.action >= Action::vector) {
      finish_work(core, index, {start + price.hold, start + price.hold + price.latency, 0});
    } else {
      pipe.free = start + price.hold;
      pipe.done = std::max(pipe.done, pipe.free);
      if (step.action == Action::skipped_transfer) ++pipe.arguments;
      if (step.action == Action::signal) signal(pipe, pipe.done + price.latency);
      retire(core, index, pipe.done + price.latency);
    }
    return true;
  }

  [[gnu::always_inline]] void work(const CoreClock& core, PipeState& pipe, const PricedStep& priced, double began,
                                   const MemorySystem::Service& service) {
    if (tally_ != nullptr) {
      tally_->worked(core.number, &priced - core.steps, std::max(began, pipe.done),
                     std::max(service.finished, pipe.done), service.missed);
    }
    pipe.free = service.released;
    pipe.done = std::max(pipe.done, service.finished);
  }

  void finish_work(CoreClock& core, int index, const MemorySystem::Service& service) {
    PipeState& pipe = core.pipes[index];
    const Entry& entry = pipe.front();
    // Under the unit flag Fixpipe stalls inside its instruction, and the vendor's profiler counts that as busy.
    work(core, pipe, *entry.priced, index == static_cast<int>(isa::Pipe::fix) ? entry.ready : entry.time, service);
    retire(core, index, service.released);
  }

  static void retire(CoreClock& core, int index, double set_time) {
    PipeState& pipe = core.pipes[index];
    const Entry& entry = pipe.front();
    if (entry.nth_set != 0)
      core.tokens[entry.priced->step.sets].latest[entry.nth_set % kKeptSets] = {entry.nth_set, set_time};
    if (++pipe.head == pipe.tail) core.queued &= ~(1U << index);
  }

  void serve_transfer() {
    const Transfer transfer = transfers_.top();
    transfers_.pop();
    CoreClock& core = cores_[transfer.core];
    PipeState& pipe = core.pipes[transfer.pipe];
    const PricedStep& priced = *pipe.front().priced;
    // Many cores take turns, so the host's own prefetcher sees no pattern in their traces.
    __builtin_prefetch(pipe.arguments + kLineBytes / sizeof(*pipe.arguments));
    __builtin_prefetch(core.next + 2 * kLineBytes / sizeof(*core.next));
    const MemorySystem::Service service = memory_.serve(priced.step, priced.price, *pipe.arguments++, transfer.start);
    pipe.awaits_memory = false;
    finish_work(core, static_cast<int>(transfer.pipe), service);
    woken_.push_back(transfer.core);
  }

  void signal(PipeState& pipe, double time) {
    Round& round = rounds_[{pipe.arguments[0], pipe.arguments[1]}];
    pipe.arguments += 2;
    round.time = std::max(round.time, time);
    if (++round.signals < pipe.front().priced->step.count) return;
    woken_.insert(woken_.end(), round.waiting_cores.begin(), round.waiting_cores.end());
    round.waiting_cores.clear();
  }

  bool await(const CoreClock& core, PipeState& pipe, double& start, bool forced) {
    const Step& step = pipe.front().priced->step;
    const auto found = rounds_.try_emplace({pipe.arguments[0], pipe.arguments[1]}).first;
    Round& round = found->second;
    if (round.signals < step.count && !forced) {
      if (std::ranges::find(round.waiting_cores, core.number) == round.waiting_cores.end()) {
        round.waiting_cores.push_back(core.number);
      }
      return false;
    }
    pipe.arguments += 2;
    start = std::max(start, round.time);
    if (++round.waits >= step.outer) rounds_.erase(found);
    return true;
  }

  // The run completed, but the model's queues are shorter than the machine's. The oldest wait is let through.
  bool break_deadlock() {
    std::optional<Transfer> oldest;
    for (CoreClock& core : cores_) {
      for (uint32_t pipes = core.queued; pipes != 0; pipes &= pipes - 1) {
        const auto index = static_cast<uint32_t>(std::countr_zero(pipes));
        const Transfer wait = {core.pipes[index].front().time, core.number, index};
        if (!oldest || wait < *oldest) oldest = wait;
      }
    }
    if (!oldest) return false;
    try_start(cores_[oldest->core], static_cast<int>(oldest->pipe), true);
    woken_.push_back(oldest->core);
    return true;
  }

  const Trace& trace_;
  const Machine& machine_;
  Tally* const tally_;
  const uint32_t depth_;
  MemorySystem memory_;
  std::vector<CoreClock> cores_;
  const double start_us_;
  std::vector<uint32_t> woken_;
  std::priority_queue<Transfer, std::vector<Transfer>, std::greater<>> transfers_;
  std::map<std::pair<uint64_t, uint64_t>, Round> rounds_;  // By channel and number.
  double end_ = 0;
};

// For how long the step's atomics would hold a line that they all went to.
double line_cycles_of(const Step& step, const Costs& costs) {
  if (step.action != Action::vector || step.variety != static_cast<uint8_t>(VectorClass::threads)) return 0;
  return costs.threads.contention * step.function.counts[Step::Function::kAtomics] +
         costs.threads.reduction_contention * step.function.counts[Step::Function::kReductions];
}

// The atomics on one line take turns, and are taken to be spread evenly over the lines. No core ends before they do.
void add_contention(const Trace& trace, const Costs& costs, Pricing& pricing) {
  std::vector<double> on_core;
  for (const CoreTrace& core : trace.cores) {
    on_core.push_back(std::inner_product(
        core.steps.begin(), core.steps.end(), core.uses.begin(), 0.0, std::plus(),
        [&](const Step& step, uint64_t uses) { return static_cast<double>(uses) * line_cycles_of(step, costs); }));
  }
  const double on_all = std::reduce(on_core.begin(), on_core.end());
  if (on_all == 0) return;
  const auto line = static_cast<uint64_t>(costs.memory.line_bytes);
  std::unordered_set<uint64_t> lines;
  for_each_transfer(trace, [&](const Step& step, uint64_t place) {
    if (!step.has(Step::kAtomic)) return;
    for (uint64_t row = 0; row < step.count; ++row) {
      const uint64_t begin = place + step.row_offset(row / step.rows.count, row % step.rows.count);
      for (uint64_t at = begin / line; at * line < begin + step.rows.bytes; ++at) lines.insert(at);
    }
  });
  const double cycles = on_all / static_cast<double>(std::max<size_t>(lines.size(), 1));
  for (size_t core = 0; core < pricing.size(); ++core) {
    for (PricedStep& priced : pricing[core]) {
      if (const double own = line_cycles_of(priced.step, costs); own > 0)
        priced.price.hold = std::max(priced.price.hold, cycles * own / on_core[core]);
    }
  }
}

}  // namespace

double start_up_us(const Trace& trace, const Machine& machine, bool has_code) {
  const auto cubes =
      std::ranges::count_if(trace.cores, [](const CoreTrace& core) { return core.unit != isa::Unit::vector; });
  const double share_of_chip = cubes > 0 ? static_cast<double>(cubes) / machine.soc.cube_cores
                                         : static_cast<double>(trace.cores.size()) / machine.soc.vector_cores;
  const Costs::Launch& launch = machine.costs.launch;
  return launch.start_us + (has_code ? 0 : launch.cold_us + launch.full_start_us * share_of_chip);
}

Pricing price_all(const Trace& trace, const Machine& machine) {
  Pricing pricing;
  for (const CoreTrace& core : trace.cores) {
    std::vector<PricedStep>& priced = pricing.emplace_back();
    priced.reserve(core.steps.size());
    for (const Step& step : core.steps) {
      priced.push_back({step, price_of(step, core, machine)});
      // Fused instructions hand their results on in registers.
      if (is_fused(step, machine.costs)) priced.back().step.traits &= ~Step::kDependent;
    }
  }
  add_contention(trace, machine.costs, pricing);
  return pricing;
}

double replay(const Trace& trace, const Pricing& pricing, const Machine& machine, Caches& caches, Tally* tally) {
  caches.l2.prepare(trace);
  const double task_us = Replay(trace, pricing, machine, caches, tally).run();
  caches.has_code = true;
  return task_us;
}

}  // namespace ascsim::timing
