// Bytes of one buffer that the scalar unit may load, or store, without telling the listener. That opens a window once
// it knows that no such access can break a rule.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

struct OpenBytes {
  const uint8_t* begin = nullptr;
  const uint8_t* end = nullptr;
  uint16_t buffer = 0;
  // Stores on the line `line` that follow one another fill [lowest, highest).
  int line = 0;
  const uint8_t *lowest = nullptr, *highest = nullptr;

  bool holds(const uint8_t* at, uint64_t bytes, uint16_t of_buffer) const {
    return at >= begin && at + bytes <= end && of_buffer == buffer;
  }
  // For a store that it holds. False unless that is the next of those.
  bool fills(const uint8_t* at, uint64_t bytes, int at_line) {
    if (ASCSIM_UNLIKELY(at != highest || at_line != line)) return false;
    highest += bytes;
    return true;
  }
};

// The same for global memory, by the line that makes the access.
struct GlobalWindows {
  // A whole allocation that the launch has not written. Each load sets its element's bit.
  struct Loads {
    uint64_t key = 0;  // 0 if it is closed.
    uintptr_t begin = 0;
    uint64_t bytes = 0;
    uint64_t* marks = nullptr;

    __attribute__((always_inline)) bool admit(uintptr_t at, uint64_t size, int line) const {
      const uint64_t offset = at - begin;
      if (offset >= bytes || ASCSIM_UNLIKELY(key != key_of(line, size) || offset % size != 0)) return false;
      marks[offset / size / 64] |= uint64_t{1} << offset / size % 64;
      return true;
    }
  };
  // Stores that follow one another.
  struct Stores {
    uint64_t key = 0;
    uintptr_t next = 0, end = 0;
  };
  static constexpr uint32_t kLines = 8, kWays = 3;

  static constexpr uint64_t key_of(int line, uint64_t bytes) { return bytes << 32 | static_cast<uint32_t>(line); }

  __attribute__((always_inline)) bool admit_load(uintptr_t at, uint64_t bytes, int line) {
    const Loads* const ways = loads[static_cast<uint32_t>(line) % kLines];
    return ways[0].admit(at, bytes, line) || ways[1].admit(at, bytes, line) || ways[2].admit(at, bytes, line);
  }
  __attribute__((always_inline)) bool admit_store(uintptr_t at, uint64_t bytes, int line) {
    Stores& window = stores[static_cast<uint32_t>(line) % kLines];
    if (at != window.next || at + bytes > window.end || window.key != key_of(line, bytes)) return false;
    window.next += bytes;
    return true;
  }

  Loads loads[kLines][kWays];
  Stores stores[kLines];
};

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
