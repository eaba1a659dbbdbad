#include "sim/machine/global_access.h"

#include "ascsim/isa/movement.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"
#include "sim/numeric/bytes.h"
#include "sim/numeric/digest.h"
#include "sim/numeric/map_stream.h"

namespace ascsim::machine {

// By this thread, in this launch. Like every initial-exec thread-local, it must not be local to its file: the gold
// linker gives those the wrong place, and they overwrite their neighbours.
__thread uint64_t stored_bytes __attribute__((tls_model("initial-exec")));

namespace {

// Output beyond this, for each thread of a launch, would leave the host's caches before anybody read it.
constexpr uint64_t kCachedOutputBytes = 4 << 20;
constexpr uint64_t kDeferredBytes = 24 << 20;  // For a whole launch.
constexpr uint64_t kPolledSpan = 16 << 10;
constexpr uint32_t kQuantaPerYield = 512;

// Another thread may be writing there, which does no harm, for the value is dropped.
[[gnu::no_sanitize_thread]] void probe(const volatile uint8_t* address) { static_cast<void>(*address); }

void apply(const GlobalTraffic::Deferred& atomic, const uint8_t* src) {
  numeric::combine(atomic.dst, src, atomic.bytes, atomic.op, atomic.type);
  if (atomic.saturates) numeric::map_routines.saturate(atomic.dst, atomic.bytes / 2, atomic.type);
}

void apply_deferred(Core& core) {
  GlobalTraffic& traffic = core.traffic;
  if (traffic.deferred.empty()) return;
  core.run->scheduler.wait_for_turn(core);
  const uint8_t* src = traffic.deferred_data.data();
  for (const GlobalTraffic::Deferred& atomic : traffic.deferred) {
    apply(atomic, src);
    src += atomic.bytes;
  }
  core.run->deferred_bytes -= traffic.deferred_data.size() + traffic.deferred.size() * sizeof(GlobalTraffic::Deferred);
  traffic.deferred = {};
  traffic.deferred_data = std::vector<uint8_t>();
  traffic.deferred_begin = ~uintptr_t{0};
  traffic.deferred_end = 0;
}

void apply_deferred_within(Core& core, const uint8_t* begin, uint64_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(begin);
  if (address < core.traffic.deferred_end && address + bytes > core.traffic.deferred_begin) apply_deferred(core);
}

// Lets other cores run now and then, since the read may be waiting for one of them.
[[gnu::noinline]] void end_quantum(Core& core) {
  GlobalTraffic& traffic = core.traffic;
  const bool polling = !traffic.busy && traffic.highest - traffic.lowest <= kPolledSpan;
  traffic.reads_left = GlobalTraffic::kQuantum;
  traffic.busy = false;
  traffic.lowest = ~uintptr_t{0};
  traffic.highest = 0;
  if (polling || ++traffic.quanta % kQuantaPerYield == 0) {
    publish_global_writes(core);
    core.run->scheduler.yield(core, polling);
  }
}

[[gnu::noinline]] void load_with_care(Core& core, uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  before_global_read(src, bytes);
  core.postponed.load(dst, src, bytes);
}

// Whether the store should go past the host's caches.
bool note_store(Core& core, uint64_t bytes) {
  core.traffic.busy = true;
  return (stored_bytes += bytes) > kCachedOutputBytes && !is_reference();
}

[[gnu::always_inline]] inline void store(Core& core, uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  if (core.traffic.digest != nullptr) *core.traffic.digest += numeric::digest_of(dst, src, bytes);
  (note_store(core, bytes) ? numeric::stream_bytes : numeric::copy_bytes)(dst, src, bytes);
}

[[gnu::always_inline]] inline void load_burst(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  Core& core = current_core();
  GlobalTraffic& traffic = core.traffic;
  if (ASCSIM_UNLIKELY(bytes > Postponed::kShortBytes || traffic.reads_left == 1 || core.postponed.any() ||
                      traffic.deferred_end != 0)) {
    return load_with_care(core, dst, src, bytes);
  }
  traffic.note_read(src, bytes);
  numeric::copy_bytes(dst, src, bytes);
}

[[gnu::always_inline]] inline void store_burst(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  Core& core = current_core();
  if (core.postponed.any()) return core.postponed.store(dst, src, bytes);
  if (ASCSIM_UNLIKELY(core.traffic.deferred_end != 0)) return store_global(dst, src, bytes);
  store(core, dst, src, bytes);
}

using Burst = void (*)(uint8_t* dst, const uint8_t* src, uint64_t bytes);

template <Burst move>
[[gnu::always_inline]] inline void execute_tile(const isa::Copy& copy) {
  move(copy.dst.ptr, copy.src.ptr, copy.bytes);
}

// `used` keeps g++ from spreading `call` over the stack, which would turn the jump here into a call.
template <isa::Pipe kPipe, Burst move>
[[gnu::noinline, gnu::used]] void issue_tile(isa::Address dst, isa::Address src, uint64_t bytes,
                                             const isa::Record& call) {
  isa::Copy copy({isa::Kind::copy, kPipe, isa::Unit::vector, call.type, isa::DType::none, false, call.api}, dst, src,
                 bytes);
  copy.site.file = call.site.file;
  copy.site.line = call.site.line;
  if (is_reference()) return isa::issue(copy);
  issue_as_is<execute_tile<move>>(current_core(), copy);
}

template <isa::Pipe kPipe, Burst move>
[[gnu::always_inline]] inline void move_tile(isa::Address dst, isa::Address src, uint64_t bytes,
                                             const isa::Record& call) {
  if (!is_unrecorded() || !current_core().has(isa::Unit::vector)) return issue_tile<kPipe, move>(dst, src, bytes, call);
  executing(call, [&] { move(dst.ptr, src.ptr, bytes); });
}

}  // namespace

void reset_store_history() { stored_bytes = 0; }

void publish_global_writes(Core& core) {
  core.postponed.catch_up();
  apply_deferred(core);
  if (stored_bytes > kCachedOutputBytes) numeric::finish_streaming();
}

void before_global_read() { apply_deferred(current_core()); }

void before_global_read(const uint8_t* src, uint64_t extent) {
  Core& core = current_core();
  apply_deferred_within(core, src, extent);
  core.traffic.note_read(src, extent);
  if (core.traffic.reads_left == 0) end_quantum(core);
}
[[gnu::noinline]] void store_global(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  Core& core = current_core();
  apply_deferred_within(core, dst, bytes);
  store(core, dst, src, bytes);
}

void store_global(const isa::MapRun& run, numeric::MapRoutine routine) {
  Core& core = current_core();
  const uint64_t bytes = numeric::bytes_of(run.count, run.type);
  apply_deferred_within(core, run.dst, bytes);
  (note_store(core, bytes) ? numeric::stream_map : numeric::map_from_memory)(run, routine, core.traffic.digest);
}

void combine_global(uint8_t* dst, const uint8_t* src, uint64_t bytes, isa::AtomicOp op, isa::DType type) {
  Core& core = current_core();
  GlobalTraffic& traffic = core.traffic;
  traffic.busy = true;
  if (bytes == 0) return;
  // 附录/原子操作类接口边界值汇总.md
  const GlobalTraffic::Deferred atomic = {dst, bytes, op, type,
                                          core.overflow.floats_saturate && numeric::can_saturate(type)};
  if (!core.run->scheduler.has_turn(core) && core.run->deferred_bytes < kDeferredBytes) {
    // A bad address should fault now, while its line is known.
    probe(dst);
    probe(dst + bytes - 1);
    core.run->deferred_bytes += bytes + sizeof(GlobalTraffic::Deferred);
    traffic.deferred.push_back(atomic);
    traffic.deferred_data.insert(traffic.deferred_data.end(), src, src + bytes);
    traffic.deferred_begin = std::min(traffic.deferred_begin, reinterpret_cast<uintptr_t>(dst));
    traffic.deferred_end = std::max(traffic.deferred_end, reinterpret_cast<uintptr_t>(dst + bytes));
    // Scalar loads must now take the path that knows of them.
    core.choose_path();
    return;
  }
  core.run->scheduler.wait_for_turn(core);
  apply_deferred(core);
  apply(atomic, src);
}

}  // namespace ascsim::machine

namespace ascsim::isa {

[[gnu::flatten]] void load_tile(Address dst, Address src, uint64_t bytes, const Record& call) {
  machine::move_tile<Pipe::mte2, machine::load_burst>(dst, src, bytes, call);
}

[[gnu::flatten]] void store_tile(Address dst, Address src, uint64_t bytes, const Record& call) {
  machine::move_tile<Pipe::mte3, machine::store_burst>(dst, src, bytes, call);
}

}  // namespace ascsim::isa
