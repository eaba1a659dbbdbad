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
  };
  // Stores that follow one another.
  struct Stores {
    uint64_t key = 0;
    uintptr_t next = 0, end = 0;
  };
  static constexpr uint32_t kLines = 8, kWays = 3;

  static constexpr uint64_t key_of(int line, uint64_t bytes) { return bytes << 32 | static_cast<uint32_t>(line); }

  __attribute__((always_inline)) bool admit_load(uintptr_t at, uint64_t bytes, int line) {
    for (Loads& window : loads[static_cast<uint32_t>(line) % kLines]) {
      const uint64_t offset = at - window.begin;
      if (offset >= window.bytes || window.key != key_of(line, bytes) || offset % bytes != 0) continue;
      window.marks[offset / bytes / 64] |= uint64_t{1} << offset / bytes % 64;
      return true;
    }
    return false;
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

}  // namespace ascsim::isa
