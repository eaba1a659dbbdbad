// The vector function that a core is running. Its accesses happen in the kernel's own code; here they are gathered for
// the listeners.
#pragma once

#include <memory>

#include "sim/machine/functions/access_log.h"

namespace ascsim::machine {

struct Core;
class Threads;

class RunningFunction {
 public:
  using Kind = isa::FunctionState::Kind;
  using Manner = isa::FunctionWatcher::Manner;

  explicit RunningFunction(Core& core);
  ~RunningFunction();

  void begin_block();
  // Waits for the vector pipe, if that is parked.
  void begin(Kind kind, isa::Site site);
  void end();
  isa::Site site() const { return source_.site; }

  // These need listeners, and come before the access. `instruction` is any number that is unique to it.
  void scalar_access(uintptr_t instruction, const void* pointer, uint64_t bytes, Manner manner, const char* api,
                     isa::Site site);
  // The same for a plain access of a thread, whose instruction may have a window.
  void thread_access(uint32_t instruction, const void* pointer, uint64_t bytes, bool store, isa::Site site);
  // A load puts what is known of the bytes into `taint`, from its byte `first` on. Of those bytes only `used` are sure
  // to matter, since a kernel loads whole registers and masks the rest.
  void register_load(const void* to, const uint8_t* at, uint32_t bytes, uint32_t used, uint32_t first,
                     isa::reg::Taint& taint, const isa::reg::Call& call);
  void register_store(const void* from, const uint8_t* at, const isa::reg::Bits& written, const isa::reg::Taint& taint,
                      const isa::reg::Call& call);
  // Tells the listeners of all accesses so far.
  void publish();

  // An unaligned store whose last bytes are still in its side register.
  struct OpenStore {
    const isa::reg::SideRegister* side;
    isa::reg::Call call;
  };
  std::vector<OpenStore> open_stores;
  void report_open_store(const OpenStore& store) const;

  static constexpr uint32_t kNoThread = ~0U;
  uint32_t depth = 0, fenced_thread = kNoThread;
  isa::FunctionWatcher* watcher = nullptr;
  isa::ThreadWork thread_work = {};
  struct {
    uint32_t warp;
    uintptr_t line;
    uint32_t words;
  } last_reduction = {};             // Of isa::ThreadWork::reductions.
  bool owns_all_memory = false;      // Its kernel is all threads, so every array in the Unified Buffer is declared.
  std::unique_ptr<Threads> threads;  // While they run.

 private:
  isa::Record record(isa::Kind kind, const isa::Source& source) const;
  void note_access(Series& series, const uint8_t* at, uint64_t bytes, Manner manner);
  void publish(Series& series);
  void publish(const Series& series, const Series::Piece& piece, bool signals = false);
  // False if the bytes lie in no memory, which the listeners have then been told.
  bool find_memory(Series& series, const uint8_t* at, uint64_t bytes);
  Series& register_series(const void* reg, const uint8_t* at, uint32_t bytes, isa::Use use, const isa::reg::Call& call);

  Core& core_;
  isa::Source source_ = {"", isa::Site::unknown()};
  uint64_t instructions_before_ = 0;
  AccessLog log_;
};

}  // namespace ascsim::machine
