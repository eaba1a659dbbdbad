// Bytes of one buffer that the scalar unit may load, or store, without telling the listener. That opens a window once
// it knows that no such access can break a rule.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

struct alignas(64) Window {
  const uint8_t* begin = nullptr;
  const uint8_t* end = nullptr;
  uint16_t buffer = 0;
  // Stores on the line `line` that follow one another fill [lowest, highest).
  int line = 0;
  const uint8_t *lowest = nullptr, *highest = nullptr;
  // Any other store marks its bytes in `marks`, which has a byte for each of the Unified Buffer, between the offsets
  // `first_mark` and `marks_end`.
  uint8_t* marks = nullptr;  // Null until the listener has seen such a store.
  uint32_t first_mark = UINT32_MAX, marks_end = 0;
  // A mark is this less the store's distance in lines, so that a byte keeps the first of the lines that stored to it.
  static constexpr int kOwnLine = 128;

  // A listener has a window of loads and then one of stores for each buffer, by its number modulo this.
  static constexpr uint32_t kPairs = 16;
  static constexpr uint32_t index_of(bool store, uint16_t buffer) { return 2 * (buffer % kPairs) + store; }

  bool holds(const uint8_t* at, uint64_t bytes, uint16_t of_buffer) const {
    return at >= begin && at + bytes <= end && of_buffer == buffer;
  }
  bool holds(const Address& at, uint32_t bytes) const { return holds(at.ptr, bytes, at.buffer) && bytes <= at.room; }
  // For a store that it holds. False if the listener must hear of it after all.
  __attribute__((always_inline)) bool note_store(const uint8_t* at, uint64_t bytes, int at_line) {
    if (ASCSIM_LIKELY(at == highest && at_line == line)) return highest += bytes, true;
    return (at >= lowest && at + bytes <= highest && at_line >= line) || mark(at, bytes, at_line);
  }
  __attribute__((always_inline)) bool admit(const Address& at, uint32_t bytes, bool store, int at_line) {
    return ASCSIM_LIKELY(holds(at, bytes)) && (!store || note_store(at.ptr, bytes, at_line));
  }
  // `leaf` tells the compiler that it closes no window.
  __attribute__((leaf)) bool mark(const uint8_t* at, uint64_t bytes, int at_line) noexcept;
};

// The same for global memory, by the line that makes the access.
struct GlobalWindows {
  // Part of an allocation that the launch has not written. Each load sets its element's bit.
  struct Loads {
    uint64_t key = 0;  // 0 if it is closed.
    uintptr_t begin = 0;
    uint64_t bytes = 0;
    uint64_t* marks = nullptr;
  };
  // Stores that follow one another.
  struct Stores {
    uint64_t key = 0;
    uintptr_t next = 0, end = 0;

    __attribute__((always_inline)) bool admit(uintptr_t at, uint64_t bytes, int line) {
      if (ASCSIM_UNLIKELY(at != next || at + bytes > end || key != key_of(line, bytes))) return false;
      next += bytes;
      return true;
    }
  };
  static constexpr uint32_t kLines = 8, kWays = 3;

  static constexpr uint64_t key_of(int line, uint64_t bytes) { return bytes << 32 | static_cast<uint32_t>(line); }

  // Null if none is open there.
  __attribute__((always_inline)) const Loads* for_load(uintptr_t at, uint64_t bytes, int line) const {
    for (const Loads& way : loads[static_cast<uint32_t>(line) % kLines]) {
      if (at - way.begin < way.bytes && way.key == key_of(line, bytes)) return &way;
    }
    return nullptr;
  }

  Loads loads[kLines][kWays];
  Stores stores[kLines];
};

// What one access of a kernel remembers of its window.
struct KeptWindow {
  uint64_t length;  // In bytes; of loads from global memory, in elements. 0 if nothing.
  uintptr_t begin;
  void* state;  // The window; of loads from global memory, its marks.
  uint64_t buffer;
};
#ifdef ASCSIM_DEVICE_PASS
// The compiler replaces each call by a variable of its own, which it empties wherever the window may have been closed.
__attribute__((nomerge)) KeptWindow* kept_window() noexcept;
#else
inline KeptWindow* kept_window(KeptWindow&& empty = {}) { return &empty; }
#endif

// The accesses that one instruction of SIMT code is expected to make next: `per_thread` by each thread in turn.
struct ThreadWindow {
  static constexpr uint32_t kCount = 64;  // An instruction has the one of its number, modulo this.
  static constexpr uint64_t key_of(uint32_t instruction, uint32_t thread) {
    return uint64_t{instruction} << 32 | thread;
  }

  __attribute__((always_inline)) bool admit(uintptr_t at, uint64_t wanted) {
    if (ASCSIM_UNLIKELY(wanted != key || at != next || key == end_key)) return false;
    if (left != 1) {
      --left;
      next += step;
    } else {
      left = per_thread;
      next += jump;
      ++key;
    }
    return true;
  }

  uint64_t key = 0, end_key = 0;  // Equal if it is closed.
  uintptr_t next = 0;
  uint64_t step = 0, jump = 0;  // To the thread's next access, and from its last to the next thread's first.
  uint32_t left = 0, per_thread = 0;
};

}  // namespace ascsim::isa
