// Loads and stores through pointers, and the kernel's own arithmetic.
#include "ascsim/isa/compiled.h"
#include "ascsim/isa/rules.h"
#include "ascsim/isa/scalar.h"
#include "ascsim/isa/vector_function.h"
#include "sim/machine/core.h"
#include "sim/machine/functions/threads.h"
#include "sim/machine/global_access.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::isa {

namespace {

// False outside a vector function.
[[gnu::always_inline]] inline bool announce_in_function(machine::Core& core, const void* instruction,
                                                        const void* pointer, uint64_t bytes, PointerUse use,
                                                        Site site) {
  if (ASCSIM_LIKELY(core.function.kind == FunctionState::Kind::none)) return false;
  const bool store = stores(use);
  const char* const api = store ? "pointer store" : "pointer load";
  if (is_volatile(use) && core.function.kind == FunctionState::Kind::threads) {
    // The lanes of a warp execute each instruction together (AI-Core-SIMT编程/线程架构.md), and the compiler keeps
    // volatile accesses where they are. So these order a warp's use of shared memory with no barrier.
    if (whereabouts_of(pointer) == Whereabouts::unified) core.running.threads->meet_for_access(store);
    announce_coherent(pointer, bytes, store, api, site);
  } else if (must_announce() && bytes != 0) {
    core.running.scalar_access(reinterpret_cast<uintptr_t>(instruction), pointer, bytes,
                               store ? FunctionWatcher::Manner::store : FunctionWatcher::Manner::load, api, site);
  }
  return true;
}

// Of the SSBuffer. A volatile load may be waiting for another core, which therefore gets to run.
void announce_shared(const Address& at, uint64_t bytes, PointerUse use, Site site) {
  const char* const api = stores(use) ? "pointer store" : "pointer load";
  if (const uint32_t capacity = core().capacity[static_cast<int>(Space::ssbuf)]; at.offset() + bytes > capacity) {
    trap(Rule::local_bounds, site,
         "this %s reaches byte %llu of the SSBuffer, of which this core may use %u\n"
         "the cores of a __mix__ kernel share all of it, and any other core has a third",
         api, static_cast<unsigned long long>(at.offset() + bytes - 1), capacity);
  }
  if (use == PointerUse::volatile_load) machine::before_global_read(at.ptr, bytes);
  const ScalarUse kind = stores(use) ? ScalarUse::store : ScalarUse::load;
  machine::issue_with<machine::no_effect<ScalarAccess>>(
      ScalarAccess{{Kind::scalar_access, Pipe::scalar, Unit::both, {}, {}, false, api, site},
                   at,
                   static_cast<uint32_t>(bytes),
                   kind,
                   is_volatile(use)});
}

}  // namespace

void announce_pointer(Space space, const void* pointer, uint64_t bytes, PointerUse use, Site site) {
  machine::Core& core = machine::current_core();
  if (announce_in_function(core, __builtin_return_address(0), pointer, bytes, use, site)) return;
  Address at = {static_cast<uint8_t*>(const_cast<void*>(pointer)), kUnknownRoom, kRawPointer, space, 0};
  for (size_t i = 0; i < std::min<size_t>(core.references_made, core.references.size()); ++i) {
    if (core.references[i].ptr == pointer) at = core.references[i];
  }
  if (ASCSIM_UNLIKELY(space == Space::ssbuf)) return announce_shared(at, bytes, use, site);
  if (use == PointerUse::volatile_load && space == Space::gm) {
    machine::before_global_read(at.ptr, bytes);
    core.next_read_polls = true;
  }
  if (bytes == 0 || !must_announce()) return;
  announce(at, static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX)),
           stores(use) ? ScalarUse::store : ScalarUse::load, site);
}

void note_reference(Address element) {
  machine::Core& core = machine::current_core();
  core.references[core.references_made++ % core.references.size()] = element;
  if (core.references_made == 1) core.choose_path();
}

void announce_plain_pointer(const void* pointer, uint64_t bytes, PointerUse use, Site site) {
  machine::Core& core = machine::current_core();
  if (announce_in_function(core, __builtin_return_address(0), pointer, bytes, use, site)) return;
  for (int space = 1; space < kSpaces; ++space) {
    if (reinterpret_cast<uintptr_t>(pointer) >> 32 != reinterpret_cast<uintptr_t>(core.memory[space]) >> 32) continue;
    return announce_pointer(static_cast<Space>(space), pointer, bytes, use, site);
  }
  // An overrun stays in the allocation's last page for a while, and then faults.
  constexpr uintptr_t kPageBytes = 4096;
  const auto* const page = static_cast<const char*>(pointer) - reinterpret_cast<uintptr_t>(pointer) % kPageBytes;
  if (core.run->allocation_of(pointer) || core.run->allocation_of(page))
    announce_pointer(Space::gm, pointer, bytes, use, site);
}

void report_wrap(const char* operation, uint32_t bits, Site site) {
  if (machine::is_unrecorded()) return;
  error(Rule::parameter_range, site,
        "this %s does not fit in %u bits, and then serves as an offset, a length or a count\n"
        "compute it in a wider type, or split the work into smaller pieces",
        operation, bits);
}

void report_division_by_zero(bool used, Site site) {
  if (used) trap(Rule::crash, site, "the kernel divided an integer by zero");
  warning(Rule::crash, site, "the kernel divided an integer by zero, and keeps a result that means nothing");
}

}  // namespace ascsim::isa
