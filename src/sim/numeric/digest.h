// A hash that is linear in the bytes: the sum of each 32-bit word times a pseudo-random weight of its address. Two
// different contents of the same place have one chance in 2^32 or less of the same sum.
#pragma once

#include "ascsim/isa/listener.h"

namespace ascsim::numeric {

// Of `values` as they would lie at `address`, which is not read.
isa::Digest digest_of(const uint8_t* address, const uint8_t* values, uint64_t bytes);

}  // namespace ascsim::numeric
