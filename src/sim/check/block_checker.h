// Every check on one core running one block.
#pragma once

#include "ascsim/isa/map.h"
#include "ascsim/isa/movement.h"
#include "sim/check/core_races.h"
#include "sim/check/definedness.h"
#include "sim/check/tiles.h"
#include "sim/isa/shortcuts.h"

namespace ascsim::check {

// What the blocks of a launch share.
struct LaunchState {
  const soc::Soc& soc;
  const isa::Kernel kernel;
  GlobalMemory& global;
  const bool several_cores;
  const size_t log_limit;
  CoreOrder order;
  std::mutex mutex = {};
  // Of the blocks that have ended.
  std::vector<GlobalTouch> touches = {};
  bool touches_are_complete = true;
  uint64_t first_rank = ~uint64_t{0};
  Site last_call = kernel.site;  // Of the core of that rank.
};

class BlockChecker final : public isa::Shortcuts, public isa::WantsDigests {
 public:
  BlockChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical);
  ~BlockChecker() override;

  void executing(const isa::Record& record) override;
  void finished() override;

  void queue_set(uint32_t token, Pipe from, Site site) override;
  void queue_waited(uint32_t token, Pipe to) override;
  isa::Address queue_allocated(const isa::Address& buffer, uint32_t token, Pipe to) override;
  bool admit(const isa::PlainMap& map) override;
  isa::Digest* digest_of_stores() override { return launch_.several_cores ? &log_.unsettled_digest() : nullptr; }

 private:
  // An operand that is one run.
  struct Contiguous {
    const isa::Address& at;
    uint64_t bytes;
    Region* region = nullptr;
  };

  void buffer_allocated(const isa::Address& buffer);
  void dispatch(const isa::Record& record);
  void check_memory(const isa::Record& record);

  // Nearly every instruction is a few plain runs that break no rule. These show that quickly, with no effect, and
  // leave everything else to check_memory().
  void check_copy(const isa::Copy& copy);
  void check_map(const isa::Map& map);
  // The same, more quickly yet, where every operand in the Unified Buffer is a known tile.
  template <bool kLoad>
  void check_tile_copy(const isa::Copy& copy);
  void check_tile_map(const isa::Map& map);
  bool take_in_tiles(const isa::Record& record, const Contiguous& dst, const Contiguous& a, const Contiguous& b);
  void check_scalar(const isa::ScalarAccess& scalar);
  void check_scalar_in_full(const isa::ScalarAccess& scalar);
  bool is_plain(const isa::Record& record);
  bool is_harmless(Pipe pipe, Contiguous& run, isa::Use use, uint32_t alignment);
  void commit(const isa::Record& record, const Contiguous& run, isa::Use use, Tick tick);

  // The scalar unit's windows last until the next other instruction.
  void open_window(const isa::ScalarAccess& scalar);
  void define_filled();
  void end_scalar_run();
  void begin_instruction() {
    if (ASCSIM_UNLIKELY(in_scalar_run_)) end_scalar_run();
  }

  bool types_are_known(const isa::Record& record);
  void check_types(const isa::Record& record);
  void cross(const isa::Crossing& crossing);
  void log_global(const isa::Record& record, const Reach& reach, Region& region, Tick tick);
  void log_possible_signal(const isa::Record& record, Reach reach, Region& region, Tick tick);
  GlobalTouch::Role role_of(const isa::Record& record, const Reach& reach);
  void finish_poll(const isa::Record& next);
  Progress progress(Pipe pipe);

  LaunchState& launch_;
  const isa::CoreState& core_;
  const uint32_t physical_;
  Reporter reporter_;
  PipeOrder order_;
  Bounds bounds_;
  PipeRaces races_;
  Definedness definedness_;
  Tiles tiles_;
  GlobalLog log_;
  isa::Footprint footprint_;
  std::vector<Residence> places_;
  Site last_call_ = Site::unknown();

  // APIs and types that have been looked up.
  struct Signature {
    const char* api;
    isa::DType type, source_type;
  };
  std::array<Signature, 64> signatures_{};
  Signature& signature_of(const isa::Record& record);

  bool in_scalar_run_ = false;
  uint32_t open_windows_ = 0;  // A bit for each.
  // Of each window of stores, where the bytes start that it has yet to mark as defined.
  std::array<const uint8_t*, kWindowPairs> unmarked_{};

  Knowledge knowledge_;
  struct Poll {
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
  } poll_;  // Under way: what it learns counts from the next record on.
  struct SmallRead {
    Site site = Site::unknown();
    const uint8_t* address = nullptr;
    bool polls = false;
    Tick tick = 0;
  };
  std::array<SmallRead, 8> small_reads_;
  bool cache_invalidated_ = false;              // Since the last scalar load from global memory.
  const Region* released_region_ = nullptr;     // By this run of scalar accesses.
  std::array<uint32_t, 32> unanswered_sets_{};  // Of each cross-core flag, since this core last waited.
};

}  // namespace ascsim::check
