// What listeners learn of a vector function (ascsim/isa/vector_function.h).
#pragma once

#include "ascsim/isa/footprint.h"
#include "ascsim/isa/registers.h"

namespace ascsim::isa {

// What a block of SIMT threads did.
struct ThreadWork {
  uint64_t threads, instructions;
  uint64_t barriers;    // That the warps passed, each counted.
  uint64_t atomics;     // On global memory, one by one.
  uint64_t reductions;  // Groups of atomics that reach a line of global memory together, and return nothing.
  uint64_t lines;       // Of 128 bytes of global memory, counted again for each instruction that reaches them;
                        // and atomics on shared memory.
};

// One comes before the function's accesses, and has no work. One comes after them.
struct VectorFunction : Record {
  bool begins;
  RegisterWork registers;
  ThreadWork threads;
};

// Some of the accesses that one instruction of the function made. They have already taken effect, unless they are out
// of bounds or `signals`.
struct FunctionAccess : Record {
  Address at;
  Pattern pattern;
  Use use;
  bool signals;  // It may be a flag that another core sets or waits for.
};

// One instruction of the function.
struct Source {
  const char* api;
  Site site;
};

// Accesses of one instruction at even distances, by threads that follow each other.
struct ThreadWalk {
  const Source* source;
  const uint8_t* first;
  uint64_t step, stride;  // From one access of a thread to its next, and from one thread's first to the next thread's.
  uint32_t bytes, per_thread, first_thread;
  uint32_t count;  // Of accesses.
  Space space;
  bool stores;

  const uint8_t* end() const {
    return first + (divide_up(count, per_thread) - 1) * stride + (per_thread - 1) * step + bytes;
  }
  // Calls visit(address, thread) while that returns true, and returns how often it did.
  template <typename Visit>
  uint32_t for_each(Visit&& visit) const {
    uint32_t done = 0;
    for (uint32_t thread = 0; done < count; ++thread) {
      for (uint32_t i = 0; i < per_thread && done < count; ++i, ++done) {
        if (!visit(first + thread * stride + i * step, first_thread + thread)) return done;
      }
    }
    return done;
  }
  // False only if no byte is reached by both.
  bool may_meet(const ThreadWalk& other) const;
  // Whether no byte is reached by two threads, in this walk and the other together.
  bool keeps_threads_apart(const ThreadWalk& other) const;
};

// Sees each access before it takes effect. A Source lasts until the function ends.
class FunctionWatcher {
 public:
  struct Touch {
    const Source& source;
    const uint8_t* at;
    uint32_t bytes;
  };
  enum class Manner : uint8_t { load, store, coherent_load, coherent_store, atomic };

  // Of at most one register's bytes of the Unified Buffer. `from` is null for a scalar access. A load adds to `taint`
  // what it finds, from the byte `first` on.
  virtual void register_loads(const Touch& touch, const void* to, uint32_t first, reg::Taint& taint) = 0;
  virtual void register_stores(const Touch& touch, const void* from, const reg::Bits& written,
                               const reg::Taint& taint) = 0;
  virtual void accesses_ordered(uint8_t from, uint8_t to) = 0;

  virtual void thread_touches(const Touch& touch, Space space, Manner manner, uint32_t thread) = 0;
  // How many accesses of the walk would break no rule, if nothing else came near it meanwhile.
  virtual uint32_t harmless_part(const ThreadWalk& walk) = 0;
  // Stands for thread_touches() of each access, in such a part.
  virtual void threads_walked(const ThreadWalk& walk) = 0;
  // Whatever these warps did so far comes before whatever they do next.
  virtual void warps_met(uint32_t first, uint32_t count) = 0;
  virtual void thread_fenced(uint32_t thread) = 0;

 protected:
  ~FunctionWatcher() = default;
};

}  // namespace ascsim::isa
