// The scalar unit. Its loads and stores happen in the kernel's own code; here they wait, and tell the listeners.
#include "ascsim/isa/scalar.h"

#include "machine/core.h"
#include "machine/global_access.h"
#include "machine/run.h"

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

}  // namespace

void announce(Address at, uint32_t bytes, ScalarUse use, Site site) {
  machine::Core& core = machine::current_core();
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
