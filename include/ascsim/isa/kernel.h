// One launch of a kernel.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

inline constexpr uint32_t kMaxBlocks = 65535;  // Of one launch.

// Which cores make up a block. Coupled chips ignore it.
struct CoreMix {
  uint8_t cubes, vectors;
  bool mixed;  // __mix__ rather than __cube__ or __vector__: only then do cross-core flags work.
};

struct Kernel {
  const char* name = "";
  Site site = Site::unknown();
  CoreMix mix = {0, 1, false};
  uint32_t arch = 0;                // The __NPU_ARCH__ that it was built for, or 0 for any.
  bool auto_sync = true;            // --cce-auto-sync
  bool raw_global_stores = false;   // It may store through a __gm__ pointer.
  bool announces_pointers = false;  // ascsim's compiler made it, so listeners hear of every load and store.
  uint32_t released_ub = 0;         // Bytes of the reserve that the compiler's flags gave to it.
  bool fuses = true;                // --cce-simd-vf-fusion

  bool has_unseen_stores() const { return raw_global_stores && !announces_pointers; }
};

struct Operands;

struct Launch {
  Kernel kernel;
  uint64_t blocks = 1;
  uint64_t dynamic_ub_bytes = 0;
  void* stream = nullptr;
  uint8_t* system_workspace = nullptr;
  // Called once on every core of every block. core().unit tells which.
  void (*entry)(const void* arguments) = nullptr;
  const void* arguments = nullptr;
  // Returns a copy of the arguments that outlives the call, for std::free. Null if there can be none.
  void* (*keep)(const void* arguments) = nullptr;
  const Operands* operands = nullptr;  // Only an operator's call knows them.
  bool saturates = false;              // The stream asks for Overflow::floats_saturate.
  bool awaited = false;                // The host waits for its end.
};

// Runs the kernel to its end. A failure becomes the stream's error. The runtime implements this.
void launch(const Launch& launch);

}  // namespace ascsim::isa
