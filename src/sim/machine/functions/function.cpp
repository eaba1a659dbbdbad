#include "sim/machine/functions/function.h"

#include <dlfcn.h>

#include "sim/machine/functions/threads.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"
#include "sim/numeric/digest.h"

namespace ascsim::machine {
namespace {

using isa::Space;
using isa::Use;

constexpr uint64_t kLineBytes = 128, kPageBytes = 4096;

template <typename Instruction>
void announce_record(Core& core, const Instruction& record) {
  issue_as_is<no_effect<Instruction>>(core, record);
}

}  // namespace

RunningFunction::RunningFunction(Core& core) : core_(core) {}
RunningFunction::~RunningFunction() = default;

void RunningFunction::begin_block() {
  core_.function = {};
  depth = 0;
  threads.reset();
  log_.clear();
  open_stores.clear();
}

isa::Record RunningFunction::record(isa::Kind kind, const isa::Source& source) const {
  return {kind, isa::Pipe::vector, isa::Unit::vector, {}, {}, false, source.api, source.site};
}

void RunningFunction::begin(Kind kind, isa::Site site) {
  source_ = {kind == Kind::threads ? "SIMT function" : "vector function", site};
  core_.postponed.disable();
  drain(core_, Pipes::bit(isa::Pipe::vector), site);
  if (kind == Kind::threads) before_global_read();
  core_.function.kind = kind;
  core_.function.work = {};
  thread_work = {};
  core_.choose_path();
  announce_record(core_, isa::VectorFunction{record(isa::Kind::vector_function, source_), true, {}, {}});
  instructions_before_ = core_.scalar_instructions;
  watcher = nullptr;
  for (const auto& listener : core_.listeners.all) {
    if (isa::FunctionWatcher* const offered = listener->function_watcher()) watcher = offered;
  }
}

void RunningFunction::end() {
  for (const OpenStore& store : std::exchange(open_stores, {})) report_open_store(store);
  // The scalar unit did not execute these.
  thread_work.instructions = core_.scalar_instructions - instructions_before_;
  core_.scalar_instructions = instructions_before_;
  publish();
  announce_record(
      core_, isa::VectorFunction{record(isa::Kind::vector_function, source_), false, core_.function.work, thread_work});
  log_.clear();
  core_.function.kind = Kind::none;
  core_.choose_path();
}

void RunningFunction::report_open_store(const OpenStore& store) const {
  isa::error(isa::Rule::unreset_state, store.call.site,
             "the last bytes of this %s stay in its side register, and never reach the Unified Buffer\n"
             "call StoreUnAlignPost after the last store of each unbroken run",
             store.call.api);
}

void RunningFunction::publish(const Series& series, const Series::Piece& piece, bool signals) {
  const isa::Address at = {const_cast<uint8_t*>(piece.first), isa::kUnknownRoom, isa::kRawPointer, series.space, 0};
  announce_record(core_, isa::FunctionAccess{record(isa::Kind::function_access, series.source), at, piece.pattern,
                                             series.use, signals});
  if (series.space != Space::gm || signals || !series.holds(piece.first, piece.pattern.extent())) return;
  piece.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
    thread_work.lines += isa::divide_up(bytes, kLineBytes);
    if (series.use == Use::write && core_.traffic.digest != nullptr)
      *core_.traffic.digest += numeric::digest_of(piece.first + offset, piece.first + offset, bytes);
  });
}

void RunningFunction::publish(Series& series) {
  for (const Series::Piece& piece : series.take()) publish(series, piece);
}

// Stores come first, since a load may have read what they wrote.
void RunningFunction::publish() {
  if (threads != nullptr) threads->windows.close_all();
  for (const bool stores : {true, false}) {
    for (Series& series : log_.all()) {
      if ((series.use == Use::write) == stores) publish(series);
    }
  }
}

bool RunningFunction::find_memory(Series& series, const uint8_t* at, uint64_t bytes) {
  const auto lies_in = [&](Space space, const uint8_t* begin, uint64_t length, bool is_watched = true) {
    if (series.is_watched && (series.low != begin || !is_watched))
      series.use == Use::write ? publish(series) : publish();
    series.space = space;
    series.low = begin;
    series.high = begin + length;
    series.is_watched = is_watched;
    if (series.holds(at, bytes) || !is_watched) return true;
    publish(series, {at, isa::Pattern(bytes)});
    return false;
  };
  const auto bits = reinterpret_cast<uintptr_t>(at);
  const uint8_t* const unified = core_.memory[static_cast<int>(Space::ub)];
  if (bits >> 32 == reinterpret_cast<uintptr_t>(unified) >> 32) {
    const uint32_t capacity = core_.capacity[static_cast<int>(Space::ub)];
    const uint32_t declared = owns_all_memory ? std::min(isa::pipe_arena(Space::ub).next, capacity) : capacity;
    if (declared < capacity && at + bytes > unified + declared) {
      isa::error(isa::Rule::local_bounds, series.source.site,
                 "%s reaches byte %td of the block's shared memory, which has %u\n"
                 "the rest of the Unified Buffer is the cache: check the index, or ask for more in <<<>>>",
                 series.source.api, at - unified, declared);
    }
    return lies_in(Space::ub, unified, declared);
  }
  const uint8_t* const page = at - bits % kPageBytes;
  // A thread's own variables lie just above this frame.
  if (bits - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < Fiber::kStackBytes && !Mapping::is_global(at))
    return lies_in(Space::gm, page, kPageBytes, false);
  if (const auto allocation = core_.run->allocation_of(at))
    return lies_in(Space::gm, allocation->begin, allocation->bytes);
  Dl_info program;
  const bool is_private =
      core_.fiber.holds(at) || (threads != nullptr && threads->holds(at)) || dladdr(at, &program) != 0;
  return lies_in(Space::gm, page, is_private ? kPageBytes : 0, !is_private);
}

void RunningFunction::scalar_access(uintptr_t instruction, const void* pointer, uint64_t bytes, Manner manner,
                                    const char* api, isa::Site site) {
  static constexpr Use kUses[] = {Use::read, Use::write, Use::read, Use::write, Use::atomic};
  const auto* const at = static_cast<const uint8_t*>(pointer);
  Series& series = log_.series_of(instruction, api, site, kUses[static_cast<int>(manner)]);
  if (ASCSIM_UNLIKELY(!series.holds(at, bytes)) && !find_memory(series, at, bytes)) return;
  if (series.is_watched) note_access(series, at, bytes, manner);
}

void RunningFunction::thread_access(uint32_t instruction, const void* pointer, uint64_t bytes, bool store,
                                    isa::Site site) {
  const auto* const at = static_cast<const uint8_t*>(pointer);
  Series& series =
      log_.series_of(instruction, store ? "pointer store" : "pointer load", site, store ? Use::write : Use::read);
  threads->windows.close_own(instruction);
  if (ASCSIM_UNLIKELY(series.is_crowded())) publish();
  if ((ASCSIM_UNLIKELY(!series.holds(at, bytes)) && !find_memory(series, at, bytes)) || !series.is_watched) return;
  const bool may_open = !is_reference() && !threads->is_scheduling() && fenced_thread == kNoThread;
  if (may_open && threads->windows.take(series, instruction, at, static_cast<uint32_t>(bytes))) return;
  note_access(series, at, bytes, store ? Manner::store : Manner::load);
}

void RunningFunction::note_access(Series& series, const uint8_t* at, uint64_t bytes, Manner manner) {
  if (threads != nullptr) threads->windows.close_near(at, bytes, isa::writes(series.use));
  // A thread's first store after its fence is the flag that tells of the earlier ones.
  if (ASCSIM_UNLIKELY(fenced_thread != kNoThread) && manner == Manner::store && fenced_thread == isa::thread_rank()) {
    manner = Manner::coherent_store;
    fenced_thread = kNoThread;
  }
  // An atomic can tell of other stores only after some thread has fenced them.
  if (ASCSIM_UNLIKELY(manner >= Manner::coherent_load) && series.space == Space::gm &&
      core_.run->has_fenced.load(std::memory_order_relaxed)) {
    publish();
    publish(series, {at, isa::Pattern(bytes)}, true);
  } else {
    series.add(at, bytes);
    if (ASCSIM_UNLIKELY(series.is_crowded())) publish();
  }
  if (watcher == nullptr) return;
  const isa::FunctionWatcher::Touch touch = {series.source, at, static_cast<uint32_t>(bytes)};
  if (core_.function.kind == Kind::threads)
    return watcher->thread_touches(touch, series.space, manner, isa::thread_rank());
  if (series.space != Space::ub || bytes > isa::kRepeatBytes) return;
  isa::reg::Taint taint = {};
  if (series.use == Use::read) return watcher->register_loads(touch, nullptr, 0, taint);
  watcher->register_stores(touch, nullptr, isa::reg::first_elements(bytes, 1), taint);
}

Series& RunningFunction::register_series(const void* reg, const uint8_t* at, uint32_t bytes, Use use,
                                         const isa::reg::Call& call) {
  if (ASCSIM_UNLIKELY(core_.function.kind != Kind::registers)) {
    isa::trap(isa::Rule::device_dialect, call.site,
              "%s is called outside a vector function\nmark the function __simd_vf__, and start it with asc_vf_call",
              call.api);
  }
  const uintptr_t key = reinterpret_cast<uintptr_t>(reg) ^ uintptr_t { static_cast<uint32_t>(call.site.line) } << 44;
  Series& series = log_.series_of(key, call.api, call.site, use);
  if (ASCSIM_UNLIKELY(!series.holds(at, bytes))) {
    series.low = core_.memory[static_cast<int>(Space::ub)];
    series.high = series.low + core_.capacity[static_cast<int>(Space::ub)];
    if (!series.holds(at, bytes)) {
      isa::trap(isa::Rule::local_bounds, call.site,
                "%s reaches %u bytes at offset %td, and the Unified Buffer has %td\ncheck the address, and any indices",
                call.api, bytes, at - series.low, series.high - series.low);
    }
  }
  return series;
}

void RunningFunction::register_load(const void* to, const uint8_t* at, uint32_t bytes, uint32_t used, uint32_t first,
                                    isa::reg::Taint& taint, const isa::reg::Call& call) {
  Series& series = register_series(to, at, bytes, Use::read, call);
  if (used != 0) series.add(at, bytes, bytes - used);
  if (watcher != nullptr) watcher->register_loads({series.source, at, bytes}, to, first, taint);
}

void RunningFunction::register_store(const void* from, const uint8_t* at, const isa::reg::Bits& written,
                                     const isa::reg::Taint& taint, const isa::reg::Call& call) {
  uint32_t end = 0;
  for (uint32_t word = 0; word < 4; ++word) {
    if (written.words[word] != 0) end = 64 * word + std::bit_width(written.words[word]);
  }
  if (end == 0) return;
  Series& series = register_series(from, at, end, Use::write, call);
  for (uint32_t word = 0; word < 4; ++word) {
    for (uint64_t left = written.words[word]; left != 0; left &= left + (left & -left)) {
      const int first = std::countr_zero(left);
      series.add(at + 64 * word + first, std::countr_one(left >> first));
    }
  }
  if (watcher != nullptr) watcher->register_stores({series.source, at, end}, from, written, taint);
}

}  // namespace ascsim::machine

namespace ascsim::isa {

void begin_register_function(Site site) {
  machine::Core& core = machine::current_core();
  if (core.running.depth++ == 0) core.running.begin(FunctionState::Kind::registers, site);
}

void end_register_function() {
  machine::Core& core = machine::current_core();
  if (--core.running.depth == 0) core.running.end();
}

}  // namespace ascsim::isa
