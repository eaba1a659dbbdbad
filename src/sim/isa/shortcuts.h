// The ways by which the commonest calls do without a record.
#pragma once

#include <algorithm>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/map.h"
#include "ascsim/isa/movement.h"

namespace ascsim::isa {

// True while no listener is attached and no pipe is parked. Unlike running_direct, it does not promise that the
// Unified Buffer is up to date (machine/postponed.h), so only the library may go by it.
extern __thread bool running_unrecorded __attribute__((tls_model("initial-exec")));

// As issue(), for one plain burst between global memory and a tensor in the Unified Buffer.
void issue_load(const Copy& copy);
void issue_store(const Copy& copy);

// The count form of an element-wise instruction, short of a whole Map.
struct PlainMap : Record {
  Address dst, a, b;  // A source that is no tensor has a null pointer.
  MapRun run;
};
// Executes it if it needs no Map, as it does while running_unrecorded or if Shortcuts admit it.
bool run_directly(const PlainMap& call);

// Bytes of one buffer that the scalar unit may load, or store, without a record.
struct alignas(32) Window {
  const uint8_t* begin = nullptr;
  const uint8_t* end = nullptr;
  // An access may start anywhere up to here, and pushes it on. So a window can tell how far it has been filled.
  const uint8_t* front = nullptr;
  uint16_t buffer = 0;

  bool holds(const Address& at, uint32_t bytes) const {
    return at.ptr >= begin && at.ptr + bytes <= end && at.buffer == buffer && bytes <= at.room;
  }
  [[gnu::always_inline]] bool admit(const Address& at, uint32_t bytes) {
    if (ASCSIM_UNLIKELY(!holds(at, bytes) || at.ptr > front)) return false;
    front = std::max<const uint8_t*>(front, at.ptr + bytes);
    return true;
  }
};

// While such a listener is a core's only one and no pipe is parked, it gets these calls in place of the records of
// queues, and no record of the scalar accesses that its windows admit.
class Shortcuts : public BlockListener {
 public:
  virtual void queue_set(uint32_t token, Pipe from, Site site) = 0;
  virtual void queue_waited(uint32_t token, Pipe to) = 0;
  // Returns `buffer`. First `to` waits for the token, unless it is Pipe::all.
  virtual Address queue_allocated(const Address& buffer, uint32_t token, Pipe to) = 0;
  // True if the listener has taken it in, and needs no Map.
  virtual bool admit(const PlainMap& map) = 0;

  Window& window(bool store, uint16_t buffer) { return windows_[2 * (buffer % kWindowPairs) + store]; }

 protected:
  static constexpr uint32_t kWindowPairs = 16;
  Window windows_[2 * kWindowPairs];  // Of loads, then of stores.
};

}  // namespace ascsim::isa
