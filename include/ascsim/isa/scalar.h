// What the scalar unit does to memory. The access itself happens inline, after its record.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

enum class ScalarUse : uint8_t {
  load,
  store,
  reference,  // operator(): a load or a store, and the API cannot tell which.
  atomic,
  escape,  // GetPhyAddr: from here on the tensor may be written unseen.
};

struct ScalarAccess : Record {
  Address at;
  uint32_t bytes;
  ScalarUse use;
  bool bypasses_cache;
};
// Call it only when must_announce(). It waits for parked pipes as automatic synchronisation would.
void announce(Address at, uint32_t bytes, ScalarUse use, Site site);
// The same, more quickly, for the element that lies `offset` bytes into a local tensor.
void announce_load(Address tensor, int32_t offset, uint32_t bytes, Site site);
void announce_store(Address tensor, int32_t offset, uint32_t bytes, Site site);
// A global access that goes past the data cache, and so may be part of a polling loop. Call it always.
void announce_uncached(const char* api, Address at, DType type, ScalarUse use, Site site);

// Writes back and invalidates the data cache: the line at `at`, or all of it.
struct CacheOp : Record {
  Address at;
  bool whole_cache;
  bool discards = false;  // Nothing is written back.
};
void issue(const CacheOp& op);

// The scalar unit reads a result register, and so waits for everything issued on the pipe `from`.
struct ReadRegister : Record {
  Pipe from;
};
void issue(const ReadRegister& read);

// An API call with no instruction of its own. A composite API starts with one.
struct ScalarWork : Record {};

// The kernel uses a hint or an option that changes no result, and that the timing model does not know. `name` lasts.
void note_hint(const char* name);

}  // namespace ascsim::isa
