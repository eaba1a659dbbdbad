// A vector function: code of the kernel's own that runs on the vector pipe, on registers or as SIMT threads. It
// executes where it is called, and the listeners get one record for its work and one for each pattern of its accesses.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// These nest, and only the outermost pair counts.
void begin_register_function(Site site);
void end_register_function();

inline constexpr uint32_t kWarpLanes = 32, kMaxThreads = 2048, kDefaultThreadLimit = 1024;

// Runs one block of threads. `body` is `do thread(); while (next_thread());`, and may be entered many times at once.
// `blocks` has no volume in a kernel that launched its blocks by their number alone.
void run_threads(Extent threads, Extent blocks, void (*body)(const void* arguments), const void* arguments, Site site);
bool schedule_next_thread();
// Ends the running thread. True if this stack goes on as another.
__attribute__((always_inline)) inline bool next_thread() {
  FunctionState& function = core().function;
  if (ASCSIM_UNLIKELY(function.thread.x + 1 >= function.row_end)) return schedule_next_thread();
  ++function.thread.x;
  function.place->depth = 0;
  return true;
}
// The running thread's number in its block.
inline uint32_t thread_rank() {
  const FunctionState& function = core().function;
  return function.thread.x + function.threads.x * (function.thread.y + function.threads.y * function.thread.z);
}
// The compiler replaces each call, once it has optimised, by a number that the instruction alone has.
uint32_t announcement_number() noexcept;
// A thread's plain access through a pointer, which its window did not admit.
void announce_thread_access(uint32_t instruction, const void* pointer, uint64_t bytes, bool store, Site site);
[[noreturn]] void refuse_thread_count(uint32_t limit, Site site);
// An argument of a SIMT function must not lead to its caller's variables.
void check_thread_argument(const void* pointer, Site site);

enum class Whereabouts : uint8_t { global, unified, local };
Whereabouts whereabouts_of(const void* pointer);

// Waits for the threads [first, first + count), which are whole warps or the whole block.
void wait_for_threads(uint32_t first, uint32_t count, const char* api, Site site);

// The lanes of a warp that reach one call together, and what each brought.
struct Meeting {
  uint32_t lanes;
  uint64_t values[kWarpLanes];
};
// The result lasts until the thread next waits.
const Meeting& meet_warp(uint64_t value, const char* api, Site site);
// Whoever learns of a later atomic or volatile store of this thread also sees its earlier stores.
void fence_thread(bool for_other_cores, Site site);

enum class ThreadAtomic : uint8_t {
  add,
  sub,
  max,
  min,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,
  inc,
  dec
};
// Of `lanes` adjacent elements, eight bytes at most. Returns their old bits.
uint64_t update_atomically(ThreadAtomic op, void* at, DType type, uint32_t lanes, uint64_t value, uint64_t expected,
                           const char* api, Site site);
// The compiler calls this instead, once it has found that the result is not used.
uint64_t update_atomically_unread(ThreadAtomic op, void* at, DType type, uint32_t lanes, uint64_t value,
                                  uint64_t expected, const char* api, Site site);
// A load or a store that goes past the cache. Call it before the access.
void announce_coherent(const void* at, uint32_t bytes, bool store, const char* api, Site site);

}  // namespace ascsim::isa
