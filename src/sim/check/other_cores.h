// What one block knows of the other cores, and the log of its accesses to global memory, which core_races.h compares.
//
// Cores order their accesses with cross-core flags, which are records of their own, or through global memory: one
// stores a small flag there and another polls it. So a small store is published as a possible signal, and a read that
// polls learns whatever the cores that stored there had done.
#pragma once

#include "ascsim/isa/scalar.h"
#include "sim/check/data_cache.h"
#include "sim/check/load_windows.h"
#include "sim/check/neighbour_races.h"
#include "sim/check/pipe_waits.h"
#include "sim/check/shared_scalars.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

struct Task;

// What the blocks of a launch share.
struct LaunchState {
  const soc::Soc& soc;
  const isa::Kernel kernel;
  GlobalMemory& global;
  const bool several_cores;
  std::atomic<int64_t> log_room;  // Bytes.
  CoreOrder order;
  const Task* task;  // Null unless streams are checked.
  SharedScalars shared_scalars = {};
  SharedMemories shared_memories = {};
  std::mutex mutex = {};
  // Of the blocks that have ended.
  std::vector<GlobalTouch> touches = {};
  bool touches_are_complete = true;
  uint64_t first_rank = ~uint64_t{0};
  Site last_call = kernel.site;  // The last barrier or access to global memory by the core of that rank.
};

class OtherCores {
 public:
  OtherCores(LaunchState& launch, const isa::CoreState& core, uint32_t physical, PipeOrder& order,
             const PipeRaces& races, Reporter& reporter);
  // Hands the log to the launch.
  ~OtherCores();

  void note_call(const Site& site) { assign(last_call_, site); }
  [[gnu::always_inline]] void log(const isa::Record& record, const Reach& reach, Region& region, Tick tick) {
    note_call(record.site);
    const bool write = isa::writes(reach.use);
    if (write && !region.written.load(std::memory_order_relaxed)) region.written = true;
    if (ASCSIM_UNLIKELY(load_windows_.any())) close_windows_before(record, reach.use, region);
    if (record.pipe == Pipe::scalar) return log_scalar(record, reach, region, tick);
    cache_.go_past(record, reach, region);
    // Flags between cores are small integers.
    if (!isa::is_float(record.type) && reach.extent() <= kPollBytes)
      return log_possible_signal(record, reach, region, tick);
    const Knowledge& known = known_to(record.pipe);
    log_.add(record, reach, region, {tick, 0, GlobalTouch::Role::data, known, known});
  }
  isa::Digest* digest_of_stores() { return launch_.several_cores ? &log_.unsettled_digest() : nullptr; }

  // Each of these follows log() for a scalar access that broke no rule.
  void consider_load_window(isa::GlobalWindows& windows, const isa::Record& record, const Reach& reach, Region& region,
                            Tick tick) {
    if (!is_polling() && launch_.kernel.announces_pointers && pipe_waits_ == nullptr)
      load_windows_.consider(windows, record, reach, region, tick, knowledge_);
  }
  // Whether a run of later stores may be logged as one.
  bool allows_store_window() const {
    return knowledge_ == nullptr && pipe_waits_ == nullptr && !cache_.has_been_stale();
  }
  void close_load_windows() { load_windows_.close(); }

  // What the pipe's next instruction knows of other cores.
  const Knowledge& known_to(Pipe pipe) {
    if (ASCSIM_LIKELY(pipe_waits_ == nullptr)) return knowledge_;
    if (pipe_waits_->update(pipe, knowledge_)) cut();
    return pipe_waits_->known(pipe);
  }
  void check_shared(const isa::ScalarAccess& access);
  void signal(const isa::Crossing& signal);
  void await(const isa::Crossing& await);
  void write_back_cache(const isa::CacheOp& op);

  // A poll reads its flag only after its record has been checked, so what it learns is taken in at the next record.
  bool is_polling() const { return poll_.begin != nullptr; }
  void finish_poll();

 private:
  static constexpr uint64_t kPollBytes = 2048;  // The largest read that may be a poll.

  void close_windows_before(const isa::Record& record, isa::Use use, const Region& region);
  void log_scalar(const isa::Record& record, Reach reach, Region& region, Tick tick);
  void log_possible_signal(const isa::Record& record, Reach reach, Region& region, Tick tick);
  GlobalTouch::Role role_of(const isa::Record& record, const Reach& reach);
  bool scalar_load_polls(bool fresh);
  Progress progress(Pipe pipe);
  void learn(Knowledge more);
  void cut();

  LaunchState& launch_;
  const isa::CoreState& core_;
  const uint32_t physical_;
  PipeOrder& order_;
  Reporter& reporter_;
  GlobalLog log_;
  DataCache cache_;
  LoadWindows load_windows_{log_, cache_};
  Site last_call_ = Site::unknown();

  Knowledge knowledge_;                    // Of every pipe.
  std::unique_ptr<PipeWaits> pipe_waits_;  // From the first wait that holds up one pipe.
  struct Poll {
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
  } poll_;
  struct SmallRead {
    Site site = Site::unknown();
    const uint8_t* address = nullptr;
    bool polls = false;
    Tick tick = 0;
  };
  std::array<SmallRead, 8> small_reads_;
  bool cache_invalidated_ = false;  // Since the last scalar load from global memory.
  bool is_flushing_ = false;        // Write-backs in a row share a number, so that a flag among them vouches for all.
  // Where cached stores were last published, and what the scalar unit had waited for by then.
  const Region* released_region_ = nullptr;
  Clock released_at_{};
  std::array<uint32_t, 32> unanswered_sets_{};  // Of each cross-core flag, since this core last waited.
};

}  // namespace ascsim::check
