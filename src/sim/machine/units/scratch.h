// The chip leaves intermediate results in an API's scratch memory. Ours leave NaN, so that a program that relies on the
// old contents fails here too.
#pragma once

#include <algorithm>
#include <cstring>

#include "ascsim/isa/record.h"

namespace ascsim::machine {

inline constexpr uint8_t kSpoiledByte = 0xff;

// The checker reports scratch that is too short, so this stops at the buffer's end.
inline void spoil(const isa::Address& scratch, uint32_t bytes) {
  std::memset(scratch.ptr, kSpoiledByte, std::min(bytes, scratch.room));
}

}  // namespace ascsim::machine
