// The scalar unit. Its loads and stores happen in the kernel's own code; here they wait, and tell the listeners.
#include "ascsim/isa/scalar.h"

#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::isa {
namespace {

constexpr const char* kApis[] = {"GetValue", "SetValue", "operator()", "AtomicAdd", "GetPhyAddr"};

void execute_cache_op(const CacheOp& op) {
  if (op.at.space == Space::gm) machine::before_global_read(op.at.ptr, 1);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

[[gnu::noinline]] void wait_for_writers(machine::Core& core, const ScalarAccess& access) {
  if (core.run->launch.kernel.auto_sync) {
    machine::drain_conflicts(core, access.at, access.bytes, access.use != ScalarUse::load, access.site);
  }
  if (access.at.space == Space::gm) machine::before_global_read();
}

[[gnu::noinline]] void announce_in_full(Address at, uint32_t bytes, ScalarUse use, Site site) {
  machine::Core& core = machine::current_core();
  if (core.postponed.enabled()) {
    if (use == ScalarUse::escape) core.postponed.disable();
    if (use != ScalarUse::load || at.space != Space::gm) core.postponed.catch_up();
    core.postponed.note_scalar_access();
    if (running_unrecorded) return;
  }
  const ScalarAccess access{
      {Kind::scalar_access, Pipe::scalar, Unit::both, {}, {}, false, kApis[static_cast<int>(use)], site},
      at,
      bytes,
      use,
      false};
  if (ASCSIM_UNLIKELY(core.pipes.parked != 0 || !core.traffic.deferred.empty()) && use != ScalarUse::escape) {
    wait_for_writers(core, access);
  }
  if (ASCSIM_UNLIKELY(!core.admit(access))) machine::issue_in_full(access, sizeof(access), machine::no_effect<Record>);
}

}  // namespace

void announce(Address at, uint32_t bytes, ScalarUse use, Site site) {
  Shortcuts* const shortcuts = machine::current_core().shortcuts;
  if (shortcuts == nullptr || use > ScalarUse::reference ||
      !shortcuts->window(use == ScalarUse::store, at.buffer).admit(at, bytes)) {
    announce_in_full(at, bytes, use, site);
  }
}

namespace {

// Offsets wrap at 32 bits, as LocalTensor's do.
template <ScalarUse kUse>
[[gnu::noinline]] void announce_at(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  tensor.ptr += offset;
  tensor.room = offset < static_cast<int32_t>(tensor.room) ? tensor.room - offset : 0;
  announce_in_full(tensor, bytes, kUse, site);
}

template <ScalarUse kUse>
[[gnu::always_inline]] inline void announce_element(Address tensor, int32_t offset, uint32_t bytes, Site site) {
  Shortcuts* const shortcuts = machine::current_core().shortcuts;
  if (ASCSIM_LIKELY(shortcuts != nullptr && uint64_t{static_cast<uint32_t>(offset)} + bytes <= tensor.room)) {
    const Address at = {tensor.ptr + offset, bytes, tensor.buffer, {}, 0};
    Window& window = shortcuts->window(kUse == ScalarUse::store, tensor.buffer);
    if (ASCSIM_LIKELY(kUse == ScalarUse::store ? window.admit(at, bytes) : window.holds(at, bytes))) return;
  }
  announce_at<kUse>(tensor, offset, bytes, site);
}

}  // namespace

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
  // An atomic returns what it found, so it needs the turn; the next quantum passes that on.
  if (use == ScalarUse::atomic) core.run->scheduler.wait_for_turn(core);
  machine::executing_record = nullptr;
  machine::issue_with<machine::no_effect<ScalarAccess>>(access);
}

void issue(const CacheOp& op) { machine::issue_with<execute_cache_op>(op); }

void issue(const ReadRegister& read) {
  machine::drain(machine::current_core(), machine::Pipes::bit(read.from), read.site);
  machine::issue_with<machine::no_effect<ReadRegister>>(read);
}

}  // namespace ascsim::isa
