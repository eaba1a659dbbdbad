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

}  // namespace ascsim::isa
