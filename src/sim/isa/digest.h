// How a listener learns what a core stored in global memory, which no record shows.
#pragma once

#include <cstdint>

namespace ascsim::isa {

// A hash of values and their addresses (numeric/digest.h). It does not depend on how they were divided among stores.
struct Digest {
  uint64_t sum = 0, bytes = 0;

  bool operator==(const Digest&) const = default;
  Digest& operator+=(const Digest& other) {
    sum += other.sum;
    bytes += other.bytes;
    return *this;
  }
};

// A base for a BlockListener.
class WantsDigests {
 public:
  // Where the machine adds each store of the block as it takes effect, apart from scalar and atomic ones. May be null.
  virtual Digest* digest_of_stores() = 0;

 protected:
  ~WantsDigests() = default;
};

}  // namespace ascsim::isa
