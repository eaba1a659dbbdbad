#include "sim/machine/functions/threads.h"

#include <bit>

#include "ascsim/isa/thread_frames.h"
#include "base/per_thread.h"
#include "sim/machine/core.h"
#include "sim/machine/global_access.h"
#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

namespace context = boost::context::detail;
using isa::kWarpLanes;

// A thread has 1152 bytes on the chip. Here its calls of the library need room too. The odd size spreads the stacks
// over the host's cache, and they have no guards because a process may have only so many mappings.
constexpr uint64_t kThreadStackBytes = (256 << 10) + 4096 + 320, kStacksAtOnce = 64;
// A read of the same bytes as the last counts for more.
constexpr uint32_t kPollsBeforePause = 256, kRepeatedPoll = 32;
constexpr std::chrono::seconds kLongestPolling(3);
// Static and dynamic memory must leave 32 KiB to the cache (AI-Core-SIMT编程/内存层级.md).
constexpr uint32_t kMostSharedBytes = 216 << 10;

uint32_t lane_bit(uint32_t rank) { return 1U << rank % kWarpLanes; }

std::span<const uint32_t> steps_of(const isa::ThreadPlace& place) {
  return {place.steps, std::min(place.depth, isa::ThreadPlace::kMostSteps)};
}

std::vector<std::unique_ptr<Threads>>& idle_threads() {
  static auto& idle = *new PerThread<std::vector<std::unique_ptr<Threads>>>;
  return idle.get();
}

Threads& running_threads(const char* api, isa::Site site) {
  Core& core = current_core();
  if (ASCSIM_UNLIKELY(core.function.kind != isa::FunctionState::Kind::threads)) {
    isa::trap(isa::Rule::device_dialect, site,
              "%s is called outside SIMT code\nmark the function __simt_vf__, and start it with asc_vf_call and a dim3",
              api);
  }
  return *core.running.threads;
}

void report_missing_threads(isa::Site barrier, uint32_t arrived, uint32_t count) {
  isa::error(isa::Rule::thread_race, barrier,
             "only %u of %u threads reach this barrier, so the block may hang\n"
             "every thread must reach it: take it out of the branch, and let no thread return before it",
             arrived, count);
}

void report_other_barrier(isa::Site barrier, uint32_t thread, int first_line) {
  isa::error(isa::Rule::thread_race, barrier,
             "thread %u waits at this barrier while others wait at the one on line %d\nall must reach the same one",
             thread, first_line);
}

}  // namespace

void Threads::run(Core& core, void (*body)(const void*), const void* arguments) {
  core_ = &core;
  body_ = body;
  arguments_ = arguments;
  count_ = core.function.threads.volume();
  warps_ = isa::divide_up(count_, kWarpLanes);
  is_scheduling_ = false;
  polled_ = nullptr;
  note_progress();
  core.function.thread = {};
  core.function.row_end = core.function.threads.x;
  core.function.place = places_.data();
  core.function.windows = windows.begin(core.running.watcher);
  places_[0].depth = 0;
  body(arguments);
  windows.close_all();
}

void Threads::start_scheduling() {
  is_scheduling_ = true;
  windows.close_all();
  isa::FunctionState& function = core_->function;
  function.row_end = 0;
  running_ = isa::thread_rank();
  places_[running_] = places_[0];
  for (uint32_t warp = 0; warp < warps_; ++warp)
    warp_[warp].ready = warp_[warp].meeting = warp_[warp].waiting = warp_[warp].polling = warp_[warp].meetings = 0;
  isa::Extent index = function.thread;
  for (uint32_t rank = running_; rank < count_; ++rank) {
    threads_[rank] = {nullptr, nullptr, index};
    warp_[rank / kWarpLanes].ready |= lane_bit(rank);
    if (++index.x < function.threads.x) continue;
    index = index.y + 1 < function.threads.y ? isa::Extent{0, index.y + 1, index.z} : isa::Extent{0, 0, index.z + 1};
  }
  barriers_.clear();
  become(running_);
}

void Threads::become(uint32_t rank) {
  running_ = rank;
  next_warp_ = rank / kWarpLanes;
  warp_[rank / kWarpLanes].ready &= ~lane_bit(rank);
  core_->function.thread = threads_[rank].index;
  core_->function.place = &places_[rank];
}

// The lanes that are furthest behind go on first, so that they rejoin the others where the paths do.
bool Threads::release_meeting(uint32_t number) {
  Warp& warp = warp_[number];
  if (warp.meeting == 0) return false;
  const uint32_t first = number * kWarpLanes;
  std::span<const uint32_t> least;
  warp.met.lanes = 0;
  for (uint32_t left = warp.meeting; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    const std::span<const uint32_t> steps = steps_of(places_[first + lane]);
    warp.met.values[lane] = values_[first + lane];
    if (warp.met.lanes != 0 && std::ranges::equal(steps, least)) {
      warp.met.lanes |= 1U << lane;
    } else if (warp.met.lanes == 0 || std::ranges::lexicographical_compare(steps, least)) {
      least = steps;
      warp.met.lanes = 1U << lane;
    }
  }
  warp.meeting &= ~warp.met.lanes;
  warp.ready |= warp.met.lanes;
  ++warp.meetings;
  if (core_->running.watcher != nullptr) core_->running.watcher->warps_met(number, 1);
  return true;
}

void Threads::release(size_t barrier) {
  const uint32_t first = barriers_[barrier].first / kWarpLanes;
  const uint32_t count = isa::divide_up(barriers_[barrier].count, kWarpLanes);
  barriers_.erase(barriers_.begin() + static_cast<ptrdiff_t>(barrier));
  for (uint32_t warp = first; warp < first + count; ++warp) warp_[warp].ready |= std::exchange(warp_[warp].waiting, 0);
  next_warp_ = first;
  note_release(first, count);
}

void Threads::note_release(uint32_t first_warp, uint32_t warps) {
  windows.close_all();
  note_progress();
  core_->running.thread_work.barriers += warps;
  if (core_->running.watcher != nullptr) core_->running.watcher->warps_met(first_warp, warps);
}

// Every thread that could run has only polled shared memory, which no other core can change.
void Threads::refuse_endless_polls() {
  const auto now = std::chrono::steady_clock::now();
  if (!stuck_since_) stuck_since_ = now;
  if (now - *stuck_since_ < kLongestPolling) return;
  isa::trap(isa::Rule::deadlock, core_->running.site(),
            "the threads of this SIMT function wait for a value in shared memory that none of them stores\n"
            "if the kernel's own code stores it after asc_vf_call, ascsim does not implement that: here the kernel "
            "goes on only once the function has ended");
}

uint32_t Threads::choose() {
  while (true) {
    for (uint32_t tried = 0, warp = next_warp_; tried < warps_; ++tried, warp = warp + 1 == warps_ ? 0 : warp + 1) {
      if (warp_[warp].ready != 0 || release_meeting(warp))
        return warp * kWarpLanes + std::countr_zero(warp_[warp].ready);
    }
    uint32_t polling = 0;
    for (uint32_t each = 0; each < warps_; ++each) polling |= warp_[each].ready = std::exchange(warp_[each].polling, 0);
    if (polling != 0) {
      refuse_endless_polls();
      continue;
    }
    if (barriers_.empty()) return count_;
    report_missing_threads(barriers_[0].site, barriers_[0].arrived, barriers_[0].count);
    release(0);
  }
}

uint8_t* Threads::take_stack() {
  if (free_stacks_.empty()) {
    const Mapping& memory = stack_memory_.emplace_back(Mapping::stack(kStacksAtOnce * kThreadStackBytes));
    if (!memory) throw std::bad_alloc();
    for (uint64_t i = 0; i < kStacksAtOnce; ++i) free_stacks_.push_back(memory.data() + (i + 1) * kThreadStackBytes);
  }
  uint8_t* const top = free_stacks_.back();
  free_stacks_.pop_back();
  return top;
}

bool Threads::holds(const void* address) const {
  if (address >= frames.data() && address < frames.data() + frames.size()) return true;
  return std::ranges::any_of(stack_memory_, [&](const Mapping& memory) {
    return address >= memory.data() && address < memory.data() + kStacksAtOnce * kThreadStackBytes;
  });
}

// Whoever is resumed stores the context that the switch came from.
void Threads::switch_to(Context next, Context* own) {
  switching_from_ = own;
  const Context from = context::jump_fcontext(next, this).fctx;
  *switching_from_ = from;
}

void Threads::enter(context::transfer_t from) {
  auto& self = *static_cast<Threads*>(from.data);
  *self.switching_from_ = from.fctx;
  self.body_(self.arguments_);
}

void Threads::pause(uint32_t Warp::*set) {
  const uint32_t own = running_;
  if (set != nullptr) warp_[own / kWarpLanes].*set |= lane_bit(own);
  become(choose());
  if (running_ == own) return;
  Thread& next = threads_[running_];
  if (next.context == nullptr) {
    next.stack = take_stack();
    next.context = context::make_fcontext(next.stack, kThreadStackBytes, enter);
    places_[running_].depth = 0;
  }
  switch_to(next.context, &threads_[own].context);
}

bool Threads::finish() {
  isa::FunctionState& function = core_->function;
  if (!is_scheduling_) {
    function.place->depth = function.thread.x = 0;
    if (++function.thread.y < function.threads.y) return true;
    function.thread.y = 0;
    return ++function.thread.z < function.threads.z;
  }
  note_progress();
  uint8_t* const stack = threads_[running_].stack;
  const uint32_t next = choose();
  if (next == count_ && stack == nullptr) return false;
  if (next != count_) {
    become(next);
    if (threads_[next].context == nullptr) {
      threads_[next].stack = stack;
      function.place->depth = 0;
      return true;
    }
  }
  // Only the core's own stack is ever resumed from here.
  if (stack != nullptr) free_stacks_.push_back(stack);
  static thread_local Context dropped;
  switch_to(next == count_ ? core_context_ : threads_[next].context, stack == nullptr ? &core_context_ : &dropped);
  return false;
}

void Threads::wait_for(uint32_t first, uint32_t count, isa::Site site) {
  if (!is_scheduling_) start_scheduling();
  count = std::min(count, count_ - first);
  size_t index = 0;
  while (index < barriers_.size() && (barriers_[index].first != first || barriers_[index].count != count)) ++index;
  if (index == barriers_.size()) barriers_.push_back({first, count, 0, site});
  Barrier& barrier = barriers_[index];
  if (ASCSIM_UNLIKELY(barrier.site.line != site.line)) report_other_barrier(site, running_, barrier.site.line);
  warp_[running_ / kWarpLanes].waiting |= lane_bit(running_);
  if (++barrier.arrived == count) release(index);
  pause(nullptr);
}

const isa::Meeting& Threads::meet(uint64_t value) {
  if (!is_scheduling_) start_scheduling();
  values_[running_] = value;
  pause(&Warp::meeting);
  return warp_[running_ / kWarpLanes].met;
}

void Threads::meet_for_access(bool store) {
  meet(0);
  uint32_t& meetings = warp_[running_ / kWarpLanes].meetings;
  if (store) meetings = 0;
  if (!store && meetings % kPollsBeforePause == 0) pause(&Warp::polling);
}

void Threads::note_poll(const void* at, uint32_t bytes) {
  const uint32_t rank = isa::thread_rank();
  if (std::exchange(poller_, rank) != rank) polls_ = 0;
  const bool repeats = std::exchange(polled_, at) == at && polls_ != 0;
  if (isa::whereabouts_of(at) == isa::Whereabouts::global) {
    note_progress();  // The scheduler finds deadlocks between cores.
    if (repeats) before_global_read(static_cast<const uint8_t*>(at), bytes);
  }
  if ((polls_ += repeats ? kRepeatedPoll : 1) < kPollsBeforePause) return;
  polls_ = 0;
  if (!is_scheduling_) start_scheduling();
  pause(&Warp::polling);
}

}  // namespace ascsim::machine

namespace ascsim::isa {

using machine::current_core;
using machine::running_threads;

void run_threads(Extent threads, Extent blocks, void (*body)(const void*), const void* arguments, Site site) {
  machine::Core& core = current_core();
  machine::RunningFunction& running = core.running;
  if (!core.has(Unit::vector)) return;
  if (core.function.kind != FunctionState::Kind::none)
    trap(Rule::device_dialect, site, "a vector function cannot start SIMT threads\nstart them from the kernel");
  core.function.threads = threads;
  if (threads.volume() == 0 || threads.volume() > kMaxThreads) refuse_thread_count(kMaxThreads, site);
  running.owns_all_memory = blocks.volume() != 0;
  if (!running.owns_all_memory) blocks = {core.blocks * core.sub_blocks, 1, 1};
  const uint32_t block = core.block * core.sub_blocks + core.sub_block;
  core.function.blocks = blocks;
  core.function.block = {block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y};

  auto& idle = machine::idle_threads();
  if (idle.empty()) idle.push_back(std::make_unique<machine::Threads>());
  running.threads = std::move(idle.back());
  idle.pop_back();
  ++running.depth;
  running.begin(FunctionState::Kind::threads, site);
  running.thread_work.threads = threads.volume();
  running.threads->run(core, body, arguments);
  running.end();
  --running.depth;
  running.owns_all_memory = false;
  running.fenced_thread = machine::RunningFunction::kNoThread;
  idle.push_back(std::move(running.threads));

  const uint32_t most = machine::kMostSharedBytes + core.run->launch.kernel.released_ub;
  if (const uint32_t taken = pipe_arena(Space::ub).next; taken > most) {
    error(Rule::local_overflow, site,
          "the kernel takes %u bytes of the Unified Buffer, and with SIMT threads it may take %u\n"
          "they need 32 KiB of it as their cache",
          taken, most);
  }
}

uint8_t* thread_frames(uint64_t bytes) {
  const uint64_t count = core().function.threads.volume();
  std::vector<uint8_t>& memory = current_core().running.threads->frames;
  memory.resize(std::max(memory.size(), count * bytes + kFrameAlignment));
  uint8_t* const frames = memory.data() + -reinterpret_cast<uintptr_t>(memory.data()) % kFrameAlignment;
  for (uint64_t i = 0; i < count; ++i) *reinterpret_cast<uint32_t*>(frames + i * bytes) = 0;
  return frames;
}

uint8_t* next_round(uint8_t* frames, uint64_t bytes, const char* file) {
  FunctionState& function = core().function;
  const auto count = static_cast<uint32_t>(function.threads.volume());
  const bool is_watched = must_announce();
  uint32_t arrived = 0;
  int first_line = 0;
  for (uint32_t i = 0; i < count && (is_watched || arrived == 0); ++i) {
    const uint32_t barrier = *reinterpret_cast<uint32_t*>(frames + i * bytes);
    if (barrier == kThreadEnded) continue;
    const auto line = static_cast<int>(barrier / kMostBarriers);
    if (arrived++ == 0) first_line = line;
    if (ASCSIM_UNLIKELY(line != first_line)) machine::report_other_barrier(Site::here(file, line), i, first_line);
  }
  if (arrived == 0) {
    function.thread = {function.threads.x - 1, function.threads.y - 1, function.threads.z - 1};
    return nullptr;
  }
  if (is_watched && arrived < count) machine::report_missing_threads(Site::here(file, first_line), arrived, count);
  current_core().running.threads->note_release(0, divide_up(count, kWarpLanes));
  function.thread = {};
  return frames;
}

void announce_thread_access(uint32_t instruction, const void* pointer, uint64_t bytes, bool store, Site site) {
  if (bytes != 0) current_core().running.thread_access(instruction, pointer, bytes, store, site);
}

bool schedule_next_thread() { return current_core().running.threads->finish(); }

void refuse_thread_count(uint32_t limit, Site site) {
  trap(Rule::parameter_range, site,
       "a block has %llu threads, and this function takes from 1 to %u\n"
       "__launch_bounds__ sets that limit, up to %u",
       static_cast<unsigned long long>(core().function.threads.volume()), limit, kMaxThreads);
}

void check_thread_argument(const void* pointer, Site site) {
  if (!current_core().fiber.holds(pointer)) return;
  error(Rule::global_bounds, site,
        "an argument of this SIMT function points to a variable of its caller, which threads cannot reach\n"
        "pass the value, or keep it in the Unified Buffer");
}

Whereabouts whereabouts_of(const void* pointer) {
  const machine::Core& core = current_core();
  const auto unified = reinterpret_cast<uintptr_t>(core.memory[static_cast<int>(Space::ub)]);
  if (reinterpret_cast<uintptr_t>(pointer) >> 32 == unified >> 32) return Whereabouts::unified;
  const bool is_local =
      core.fiber.holds(pointer) || (core.running.threads != nullptr && core.running.threads->holds(pointer));
  return is_local ? Whereabouts::local : Whereabouts::global;
}

void wait_for_threads(uint32_t first, uint32_t count, const char* api, Site site) {
  running_threads(api, site).wait_for(first, count, site);
}

const Meeting& meet_warp(uint64_t value, const char* api, Site site) { return running_threads(api, site).meet(value); }

void fence_thread(bool for_other_cores, Site site) {
  running_threads("asc_threadfence", site).windows.close_all();
  machine::Core& core = current_core();
  core.running.fenced_thread = thread_rank();
  if (for_other_cores) core.run->has_fenced = true;
  if (core.running.watcher != nullptr) core.running.watcher->thread_fenced(thread_rank());
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

}  // namespace ascsim::isa
