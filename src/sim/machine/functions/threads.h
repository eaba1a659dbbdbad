// The SIMT threads of one block. They run one after another on the core's own stack until one of them waits. Only then
// does each thread that waits get a stack. The order never depends on the host, so neither do the results.
#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <chrono>
#include <optional>
#include <vector>

#include "ascsim/isa/vector_function.h"
#include "sim/machine/functions/thread_windows.h"
#include "sim/machine/mapping.h"

namespace ascsim::machine {

struct Core;

class Threads {
 public:
  void run(Core& core, void (*body)(const void*), const void* arguments);

  // For the running thread. See ascsim/isa/vector_function.h.
  bool finish();
  void wait_for(uint32_t first, uint32_t count, isa::Site site);
  const isa::Meeting& meet(uint64_t value);
  // Before a volatile access to shared memory. A warp that only keeps loading may be waiting, so others get to run.
  void meet_for_access(bool store);
  // It has read these bytes, and changed nothing. If it keeps doing that it is waiting, so others get to run.
  void note_poll(const void* at, uint32_t bytes);

  // It has done something that another thread may be waiting for.
  void note_progress() { stuck_since_.reset(); }

  // Whether the address lies on a thread's stack, or in its frame.
  bool holds(const void* address) const;

  bool is_scheduling() const { return is_scheduling_; }
  // Every thread has reached a barrier, and these warps go on.
  void note_release(uint32_t first_warp, uint32_t warps);

  std::vector<uint8_t> frames;  // For isa::thread_frames.
  ThreadWindows windows;

 private:
  using Context = boost::context::detail::fcontext_t;
  static constexpr uint32_t kWarps = isa::kMaxThreads / isa::kWarpLanes;

  struct Thread {
    Context context;  // Null until it starts.
    uint8_t* stack;   // Null for the core's.
    isa::Extent index;
  };
  // Each is a set of lanes.
  struct Warp {
    uint32_t ready, meeting, waiting, polling;
    uint32_t meetings;  // Since its last volatile store to shared memory.
    isa::Meeting met;
  };
  struct Barrier {
    uint32_t first, count, arrived;
    isa::Site site;
  };

  static void enter(boost::context::detail::transfer_t from);
  void start_scheduling();
  void become(uint32_t rank);
  // The thread to run next, or `count_` once all have ended.
  uint32_t choose();
  bool release_meeting(uint32_t warp);
  void release(size_t barrier);
  void refuse_endless_polls();
  void pause(uint32_t Warp::*set);
  void switch_to(Context next, Context* own);
  uint8_t* take_stack();

  Core* core_ = nullptr;
  void (*body_)(const void*) = nullptr;
  const void* arguments_ = nullptr;
  uint32_t count_ = 0, running_ = 0, warps_ = 0, next_warp_ = 0;
  bool is_scheduling_ = false;
  Context core_context_ = nullptr;  // Once its last thread has ended.
  Context* switching_from_ = nullptr;
  std::vector<Barrier> barriers_;

  const void* polled_ = nullptr;
  uint32_t poller_ = 0, polls_ = 0;
  std::optional<std::chrono::steady_clock::time_point> stuck_since_;

  std::vector<Mapping> stack_memory_;
  std::vector<uint8_t*> free_stacks_;
  std::array<Warp, kWarps> warp_;
  std::array<Thread, isa::kMaxThreads> threads_;
  std::array<uint64_t, isa::kMaxThreads> values_;
  std::array<isa::ThreadPlace, isa::kMaxThreads> places_;
};

}  // namespace ascsim::machine
