// The scalar unit. Its loads and stores happen in the kernel's own code; here they wait, and tell the listeners.
#include "ascsim/isa/scalar.h"

#include "ascsim/isa/rules.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::isa {
namespace {

constexpr const char* kApis[] = {"GetValue", "SetValue", "operator()", "AtomicAdd", "GetPhyAddr"};
constexpr const char* kPointerUses[] = {"pointer load", "pointer store"};

void execute_cache_op(const CacheOp& op) {
  if (op.at.space == Space::gm) machine::before_global_read(op.at.ptr, 1);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

[[gnu::noinline]] void wait_for_writers(machine::Core& core, const ScalarAccess& access) {
  machine::drain_conflicts(core, access.at, access.bytes, access.use != ScalarUse::load, access.site);
  if (access.at.space == Space::gm) machine::before_global_read();
}

[[gnu::noinline]] void announce_in_full(Address at, uint32_t bytes, ScalarUse use, Site site) {
  machine::Core& core = machine::current_core();
  if (ASCSIM_UNLIKELY(core.function.kind != FunctionState::Kind::none) && use != ScalarUse::escape) {
    const auto manner = use == ScalarUse::load ? FunctionWatcher::Manner::load : FunctionWatcher::Manner::store;
    return core.running.scalar_access(site.line * kMaxBuffers + at.buffer, at.ptr, bytes, manner,
                                      kApis[static_cast<int>(use)], site);
  }
  if (core.postponed.enabled()) {
    if (use == ScalarUse::escape) core.postponed.disable();
    if (use != ScalarUse::load || at.space != Space::gm) core.postponed.catch_up();
    core.postponed.note_scalar_access();
    if (machine::is_unrecorded()) return;
  }
  const bool through_pointer = at.is_raw() && use <= ScalarUse::store;
  const char* const api = through_pointer ? kPointerUses[static_cast<int>(use)] : kApis[static_cast<int>(use)];
  // 数据结构/LocalTensor/SetValue.md
  if (ASCSIM_UNLIKELY(at.space > Space::ub) && !at.is_raw() && use <= ScalarUse::reference) {
    error(Rule::parameter_range, site,
          "%s works only on the Unified Buffer, and this tensor lies in the %s\n"
          "work on the values in the Unified Buffer or in global memory, and copy them",
          api, name_of(at.space));
  }
  const ScalarAccess access{
      {Kind::scalar_access, Pipe::scalar, Unit::both, {}, {}, false, api, site}, at, bytes, use, false};
  if (ASCSIM_UNLIKELY(core.pipes.parked != 0 || !core.traffic.deferred.empty()) && use != ScalarUse::escape) {
    wait_for_writers(core, access);
  }
  machine::issue_as_is<machine::no_effect<ScalarAccess>>(core, access);
}

// Whether the only listener has a window open on these bytes.
[[gnu::always_inline]] inline bool is_admitted(const Address& at, uint32_t bytes, ScalarUse use, Site site) {
  const bool store = use == ScalarUse::store;
  return running_path == Path::abridged && use <= ScalarUse::reference &&
         machine::current_core().shortcuts->window(store, at.buffer).admit(at, bytes, store, site.line);
}

// Offsets wrap at 32 bits, as LocalTensor's do.
template <ScalarUse kUse>
[[gnu::noinline]] void announce_at(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  tensor.ptr += offset;
  tensor.room = offset < static_cast<int32_t>(tensor.room) ? tensor.room - offset : 0;
  announce_in_full(tensor, bytes, kUse, site);
}

template <ScalarUse kUse>
[[gnu::always_inline]] inline void announce_element(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  if (ASCSIM_LIKELY(uint64_t{static_cast<uint32_t>(offset)} + bytes <= tensor.room &&
                    is_admitted({tensor.ptr + offset, bytes, tensor.buffer, {}, 0}, bytes, kUse, site))) {
    return;
  }
  announce_at<kUse>(tensor, offset, bytes, site);
}

}  // namespace

void announce(Address at, uint32_t bytes, ScalarUse use, Site site) {
  if (!is_admitted(at, bytes, use, site)) announce_in_full(at, bytes, use, site);
}

void announce_load(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  announce_element<ScalarUse::load>(tensor, offset, bytes, site);
}

void announce_store(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  announce_element<ScalarUse::store>(tensor, offset, bytes, site);
}

void announce_uncached(const char* api, Address at, DType type, ScalarUse use, Site site) {
  machine::Core& core = machine::current_core();
  const ScalarAccess access{
      {Kind::scalar_access, Pipe::scalar, Unit::both, type, {}, false, api, site}, at, bits_of(type) / 8, use, true};
  machine::executing_record = &access;
  if (use != ScalarUse::store) machine::before_global_read(at.ptr, access.bytes);
  if (use != ScalarUse::load) machine::publish_global_writes(core);
  // An atomic returns the old value, so it cannot be deferred, and waits for this core's turn (scheduler.h).
  if (use == ScalarUse::atomic) core.run->scheduler.wait_for_turn(core);
  machine::executing_record = nullptr;
  machine::issue_with<machine::no_effect<ScalarAccess>>(access);
}

void issue(const CacheOp& op) { machine::issue_with<execute_cache_op>(op); }

void note_hint(const char* name) {
  if (running_core == nullptr) return;
  for (const auto& listener : machine::current_core().listeners.all) listener->hinted(name);
}

void issue(const ReadRegister& read) {
  machine::drain(machine::current_core(), machine::Pipes::bit(read.from), read.site);
  machine::issue_with<machine::no_effect<ReadRegister>>(read);
}

}  // namespace ascsim::isa
