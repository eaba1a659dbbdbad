// The accesses by which SIMT threads tell each other things (api/SIMT-API/原子操作).
#include <cstring>

#include "ascsim/isa/scalar.h"
#include "sim/machine/core.h"
#include "sim/machine/functions/threads.h"
#include "sim/machine/run.h"
#include "sim/numeric/map.h"

namespace ascsim::isa {
namespace {

using Manner = FunctionWatcher::Manner;

uint64_t updated(ThreadAtomic op, uint64_t old, DType type, uint32_t lanes, uint64_t value, uint64_t expected) {
  static constexpr MapOp kOps[] = {MapOp::add,     MapOp::sub,    MapOp::max,    MapOp::min,
                                   MapOp::bit_and, MapOp::bit_or, MapOp::bit_xor};
  if (op == ThreadAtomic::exchange) return value;
  if (op == ThreadAtomic::compare_exchange) return old == expected ? value : old;
  if (op == ThreadAtomic::inc) return old >= value ? 0 : old + 1;
  if (op == ThreadAtomic::dec) return old == 0 || old > value ? value : old - 1;
  if (op == ThreadAtomic::add && !is_float(type)) return old + value;
  MapRun run = {};
  run.a = run.dst = reinterpret_cast<uint8_t*>(&old);
  run.b = reinterpret_cast<const uint8_t*>(&value);
  run.count = lanes;
  run.op = kOps[static_cast<int>(op)];
  run.type = run.source_type = type;
  numeric::routine_for(run)(run);
  return old;
}

// A warp's 32-bit atomics whose results are not used reach a line together, as long as their words differ. The others
// go one by one (the example atomic_add_perf).
void count_global_atomic(machine::RunningFunction& running, uintptr_t address, bool goes_with_warp) {
  constexpr uintptr_t kLineBytes = 128;
  if (!goes_with_warp) {
    ++running.thread_work.atomics;
    return;
  }
  auto& [warp, line, words] = running.last_reduction;
  const uint32_t word = 1U << address % kLineBytes / 4;
  if (warp != thread_rank() / kWarpLanes || line != address / kLineBytes || (words & word) != 0 ||
      running.thread_work.reductions == 0) {
    running.last_reduction = {thread_rank() / kWarpLanes, address / kLineBytes, 0};
    ++running.thread_work.reductions;
  }
  words |= word;
}

[[gnu::always_inline]] inline uint64_t update(ThreadAtomic op, void* at, DType type, uint32_t lanes, uint64_t value,
                                              uint64_t expected, bool is_read, const char* api, Site site) {
  machine::Core& core = machine::current_core();
  const bool is_thread = core.function.kind == FunctionState::Kind::threads;
  const uint32_t bytes = lanes * bits_of(type) / 8;
  const auto bits = reinterpret_cast<uintptr_t>(at);
  if (bits % bytes != 0) trap(Rule::alignment, site, "the address of %s is not a multiple of %u", api, bytes);
  // Only the core whose turn it is makes atomics, so they land in one order on any number of threads (scheduler.h).
  if (!is_thread) {
    announce_uncached(api, raw_address(Space::gm, at), type, ScalarUse::atomic, site);
  } else if (bits >> 32 != reinterpret_cast<uintptr_t>(core.memory[static_cast<int>(Space::ub)]) >> 32) {
    core.run->scheduler.wait_for_turn(core);
    count_global_atomic(core.running, bits, !is_read && bytes == 4);
  } else {
    ++core.running.thread_work.lines;  // In shared memory each lane takes a turn.
  }
  if (is_thread && must_announce())
    core.running.scalar_access(reinterpret_cast<uintptr_t>(__builtin_return_address(0)) + site.line, at, bytes,
                               Manner::atomic, api, site);
  uint64_t old = 0;
  std::memcpy(&old, at, bytes);
  const uint64_t now = updated(op, old, type, lanes, value, expected);
  std::memcpy(at, &now, bytes);
  if (is_thread) now == old ? core.running.threads->note_poll(at, bytes) : core.running.threads->note_progress();
  return old;
}

}  // namespace

uint64_t update_atomically(ThreadAtomic op, void* at, DType type, uint32_t lanes, uint64_t value, uint64_t expected,
                           const char* api, Site site) {
  return update(op, at, type, lanes, value, expected, true, api, site);
}

uint64_t update_atomically_unread(ThreadAtomic op, void* at, DType type, uint32_t lanes, uint64_t value,
                                  uint64_t expected, const char* api, Site site) {
  return update(op, at, type, lanes, value, expected, false, api, site);
}

void announce_coherent(const void* at, uint32_t bytes, bool store, const char* api, Site site) {
  machine::Core& core = machine::current_core();
  if (core.function.kind != FunctionState::Kind::threads)
    trap(Rule::device_dialect, site, "%s is called outside SIMT code", api);
  store ? core.running.threads->note_progress() : core.running.threads->note_poll(at, bytes);
  if (!must_announce()) return;
  core.running.scalar_access(reinterpret_cast<uintptr_t>(__builtin_return_address(0)) + site.line, at, bytes,
                             store ? Manner::coherent_store : Manner::coherent_load, api, site);
}

}  // namespace ascsim::isa
