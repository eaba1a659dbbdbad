// What ascsim's compiler calls from device code (src/translator). Whatever it leaves unused is dropped.
#pragma once

#include <utility>

#include "ascsim/api/kernel_operator.h"
#include "ascsim/isa/compiled.h"
#include "ascsim/isa/thread_frames.h"

#define ASCSIM_HOOK extern "C" inline __attribute__((used, always_inline, nodebug))

namespace ascsim::hooks {

using isa::Site;

#if ASCSIM_FEATURE(vector_functions)
__attribute__((always_inline, nodebug)) inline void admit_or_announce(void* pointer, uint64_t bytes,
                                                                      isa::PointerUse use, const char* file, int line,
                                                                      isa::ThreadWindow* windows, uint32_t thread) {
  const uint32_t instruction = isa::announcement_number();
  isa::ThreadWindow& window = windows[instruction % isa::ThreadWindow::kCount];
  // A length that may change is announced each time, which closes the window.
  if (!__builtin_constant_p(bytes) ||
      !window.admit(reinterpret_cast<uintptr_t>(pointer), isa::ThreadWindow::key_of(instruction, thread)))
    isa::announce_thread_access(instruction, pointer, bytes, isa::stores(use), Site::here(file, line));
}
#endif

// Before each access through a pointer, whose space is numbered as in language/qualifiers.h. Returns the host's
// address.
ASCSIM_HOOK void* ascsim_access(void* pointer, uint64_t bytes, uint32_t space, uint32_t use, const char* file,
                                int line) {
  const auto kind = static_cast<isa::PointerUse>(use);
  if (space > 1) pointer = isa::raw_address(static_cast<isa::Space>(space - 1), pointer).ptr;
  if (!isa::must_announce() && !isa::is_volatile(kind)) return pointer;
#if ASCSIM_FEATURE(vector_functions)
  if (!isa::is_volatile(kind) && isa::core().function.kind == isa::FunctionState::Kind::threads) {
    admit_or_announce(pointer, bytes, kind, file, line, isa::core().function.windows, isa::thread_rank());
    return pointer;
  }
#endif
  if (space - 1 == static_cast<uint32_t>(isa::Space::ub)) {
    isa::KeptWindow& kept = *isa::kept_window();
    if (!__builtin_constant_p(bytes + use)) kept.length = 0;
    if (ASCSIM_LIKELY(isa::is_in_window(kept, static_cast<uint8_t*>(pointer), bytes, isa::kRawPointer,
                                        isa::stores(kind), line,
                                        [=] { return isa::core().pointer_windows[isa::stores(kind)]; })))
      return pointer;
  }
  if (space - 1 == static_cast<uint32_t>(isa::Space::gm) && kind <= isa::PointerUse::store && bytes != 0 &&
      isa::is_in_global_window(*isa::kept_window(), reinterpret_cast<uintptr_t>(pointer), bytes, isa::stores(kind),
                               line))
    return pointer;
  if (space == 0) isa::announce_plain_pointer(pointer, bytes, kind, Site::here(file, line));
  if (space != 0)
    isa::announce_pointer(static_cast<isa::Space>(space - 1), pointer, bytes, kind, Site::here(file, line));
  return pointer;
}

ASCSIM_HOOK void ascsim_check_wrap(bool wraps, const char* operation, uint32_t bits, const char* file, int line) {
  if (isa::must_announce() && ASCSIM_UNLIKELY(wraps)) isa::report_wrap(operation, bits, Site::here(file, line));
}

ASCSIM_HOOK void ascsim_check_division(bool by_zero, bool used, const char* file, int line) {
  if (ASCSIM_UNLIKELY(by_zero)) isa::report_division_by_zero(used, Site::here(file, line));
}

ASCSIM_HOOK void ascsim_note_poll() { isa::core().next_read_polls = true; }

// `TPipe pipe;` in a class costs scalar time on the chip.
ASCSIM_HOOK void ascsim_note_member_pipe(const char* file, int line) {
  const isa::ApiScope scope("TPipe member", Site::here(file, line));
}

// The running core's copy of a variable in a local memory. `key` tells it from others.
ASCSIM_HOOK void* ascsim_local_array(const void* key, uint64_t bytes, uint32_t space, const char* file, int line) {
  return isa::static_array(static_cast<isa::Space>(space - 1), key, bytes, Site::here(file, line));
}
// extern __ubuf__ T name[]
ASCSIM_HOOK void* ascsim_dynamic_array(const char* file, int line) {
  return lowering::dynamic_ub(Site::here(file, line));
}
// The running core's copy of a __BLOCK_LOCAL__ variable.
ASCSIM_HOOK void* ascsim_block_variable(const void* first_value, uint64_t bytes) {
  auto* const value = static_cast<char*>(isa::block_local(first_value, bytes + 1));
  if (std::exchange(value[bytes], 1) == 0) __builtin_memcpy(value, first_value, bytes);
  return value;
}

#if ASCSIM_FEATURE(vector_functions)
ASCSIM_HOOK void ascsim_begin_registers(const char* file, int line) {
  isa::begin_register_function(Site::here(file, line));
}
ASCSIM_HOOK void ascsim_end_registers() { isa::end_register_function(); }
ASCSIM_HOOK void ascsim_limit_threads(uint32_t limit, const char* file, int line) {
  const isa::FunctionState& function = isa::core().function;
  if (ASCSIM_UNLIKELY(function.thread.x == 0) && function.threads.volume() > limit)
    isa::refuse_thread_count(limit, Site::here(file, line));
}

// For the copies of SIMT functions that loop over their threads.
ASCSIM_HOOK bool ascsim_is_silent() { return !isa::must_announce(); }
ASCSIM_HOOK void* ascsim_silent_access(void* pointer, uint64_t, uint32_t space, uint32_t, const char*, int) {
  return space > 1 ? isa::raw_address(static_cast<isa::Space>(space - 1), pointer).ptr : pointer;
}
// The same where somebody listens. The last two are read once for the block, and once for the thread.
ASCSIM_HOOK void* ascsim_thread_access(void* pointer, uint64_t bytes, uint32_t space, uint32_t use, const char* file,
                                       int line, isa::ThreadWindow* windows, uint32_t thread) {
  pointer = ascsim_silent_access(pointer, bytes, space, use, file, line);
  admit_or_announce(pointer, bytes, static_cast<isa::PointerUse>(use), file, line, windows, thread);
  return pointer;
}
ASCSIM_HOOK isa::ThreadWindow* ascsim_thread_windows() { return isa::core().function.windows; }
ASCSIM_HOOK uint32_t ascsim_thread_rank() { return isa::thread_rank(); }
ASCSIM_HOOK bool ascsim_next_in_row() {
  isa::FunctionState& function = isa::core().function;
  if (ASCSIM_UNLIKELY(function.thread.x + 1 >= function.row_end)) return false;
  ++function.thread.x;
  function.place->depth = 0;
  return true;
}
// The same for a loop that keeps threadIdx.x in a register.
ASCSIM_HOOK isa::CoreState* ascsim_core() { return isa::running_core; }
ASCSIM_HOOK uint32_t ascsim_row_start() { return isa::core().function.thread.x; }
ASCSIM_HOOK void ascsim_row_reached(isa::CoreState* core, uint32_t x) { core->function.thread.x = x; }
ASCSIM_HOOK uint32_t ascsim_row_end() { return isa::core().function.row_end; }
ASCSIM_HOOK uint8_t* ascsim_first_turn(uint64_t bytes) { return isa::thread_frames(bytes); }
ASCSIM_HOOK uint8_t* ascsim_next_turn(uint8_t* frames, uint8_t* frame, uint64_t bytes, const char* file) {
  isa::Extent &thread = isa::core().function.thread, &threads = isa::core().function.threads;
  if (ASCSIM_LIKELY(++thread.x < threads.x)) return frame + bytes;
  thread.x = 0;
  if (++thread.y < threads.y) return frame + bytes;
  thread.y = 0;
  return ++thread.z < threads.z ? frame + bytes : isa::next_round(frames, bytes, file);
}

// A function's steps of isa::ThreadPlace follow those of its callers, which end at `base`.
ASCSIM_HOOK uint32_t ascsim_place_depth() {
  return isa::core().function.place != nullptr ? isa::core().function.place->depth : 0;
}
ASCSIM_HOOK void ascsim_mark_place(uint32_t base, uint32_t index, uint32_t step) {
  isa::ThreadPlace* const place = isa::core().function.place;
  if (place == nullptr) return;
  if (base + index < isa::ThreadPlace::kMostSteps) place->steps[base + index] = step;
  place->depth = base + index + 1;
}
#endif

// A kernel's arguments lie as the members of a struct would.
template <typename Parameter>
struct Slot {
  Parameter value;
};
template <typename... Parameters>
constexpr uint64_t offset_of(size_t index) {
  const uint64_t sizes[] = {sizeof(Slot<Parameters>)...}, alignments[] = {alignof(Slot<Parameters>)...};
  uint64_t offset = 0;
  for (size_t i = 0; i < index; ++i) offset = isa::round_up(offset + sizes[i], alignments[i + 1]);
  return offset;
}
template <typename... Parameters, size_t... kIndex>
void call(void (*kernel)(Parameters...), [[maybe_unused]] char* arguments, std::index_sequence<kIndex...>) {
  kernel(reinterpret_cast<Slot<Parameters>*>(arguments +
                                             std::integral_constant<uint64_t, offset_of<Parameters...>(kIndex)>::value)
             ->value...);
}

}  // namespace ascsim::hooks

template <typename Kernel, size_t kParameters>
__attribute__((nodebug)) void ascsim_enter(Kernel* kernel, char* arguments) {
#ifdef ASCSIM_SIMT
  do ascsim::hooks::call(kernel, arguments, std::make_index_sequence<kParameters>());
  while (ascsim::isa::next_thread());
#else
  ascsim::hooks::call(kernel, arguments, std::make_index_sequence<kParameters>());
#endif
}

#undef ASCSIM_HOOK
