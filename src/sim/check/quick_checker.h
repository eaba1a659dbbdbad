// Short ways to the same findings as BlockChecker's.
//
// Nearly every instruction reads and writes a few unbroken runs of bytes, and breaks no rule. For those it is enough to
// see that nothing is wrong and to note the accesses. There are three such ways, and each passes a record on, with no
// effect, unless it is sure:
//
//   tiles    Every operand in the Unified Buffer is exactly a run that a loop keeps using (tiles.h).
//   runs     Every operand is one run, in bounds, defined, and far from all that is under way.
//   windows  The scalar unit is going through a stretch that was cleared as a whole (isa/shortcuts.h).
//
// None reports anything. What is left goes to BlockChecker, which alone does.
#pragma once

#include "ascsim/isa/movement.h"
#include "ascsim/isa/reduce.h"
#include "sim/check/block_checker.h"
#include "sim/isa/shortcuts.h"

namespace ascsim::check {

class QuickChecker final : public isa::Shortcuts {
 public:
  QuickChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical);

  void executing(const isa::Record& record) override;
  void finished() override {
    close_windows();
    all_.finished();
  }
  isa::Digest* digest_of_stores() override { return all_.digest_of_stores(); }
  isa::FunctionWatcher* function_watcher() override { return all_.function_watcher(); }
  isa::Shortcuts* shortcuts() override { return this; }

  bool queue_set(Site site, uint32_t token, Pipe from) override;
  isa::Address queue_waited(const isa::Address& buffer, uint32_t token, Pipe to) override;
  isa::Address queue_allocated(const isa::Address& buffer, uint32_t token, Pipe to) override;
  bool admit(const isa::PlainMap& map) override;

 private:
  // An operand that is one run. One of no bytes is not in use.
  struct Contiguous {
    const isa::Address& at;
    uint64_t bytes;
    Region* region = nullptr;  // Set by is_harmless(), in global memory.
  };

  void check_after_pause(const isa::Record& record);

  template <bool kLoad>
  void check_tile_copy(const isa::Copy& copy);
  bool take_in_tiles(const isa::Record& record, const Contiguous& dst, const Contiguous& a, const Contiguous& b);

  bool is_free_cast(const isa::PlainMap& map);
  void check_copy(const isa::Copy& copy);
  void check_map(const isa::Map& map);
  void check_reduce(const isa::Reduce& reduce);
  bool take_in_runs(const isa::Record& record, Contiguous& dst, Contiguous& a, Contiguous& b);
  void check_scalar(const isa::ScalarAccess& scalar);
  bool is_harmless(Pipe pipe, Contiguous& run, isa::Use use, uint32_t alignment);
  void commit(const isa::Record& record, const Contiguous& run, isa::Use use, Tick tick);

  void check_global_scalar(const isa::ScalarAccess& scalar, Contiguous& run, isa::Use use);
  void commit_global_stores(const Region* region);
  void open_window(const isa::ScalarAccess& scalar);
  void commit_windows();
  void close_windows();
  template <auto kCall, typename... Arguments>
  auto after_closing(Arguments... arguments);

  BlockChecker all_;
  const bool opens_windows_;
  // By the type of the result: the last source and mode that had no constraint.
  std::array<std::tuple<isa::DType, isa::Rounding>, isa::kTypes> free_casts_ = {};
  bool in_scalar_run_ = false;  // The last record was a scalar access, so windows may be open.
  uint32_t open_windows_ = 0;   // A bit for each.
  std::vector<uint8_t> marks_;  // Window::marks. All zero after commit_windows().
  struct Opener {
    Site site = Site::unknown();
    const char* api = nullptr;
  };
  std::array<Opener, isa::Window::kPairs> openers_;  // The store that opened each window of stores.
  // What goes with each of GlobalWindows::stores.
  struct GlobalStores {
    isa::Address first = {};  // Of those that the rest of the checker has not heard of.
    Site site = Site::unknown();
    const char* api = nullptr;
    Region* region = nullptr;
    uint64_t window_bytes = 0;
  };
  std::array<GlobalStores, isa::GlobalWindows::kLines> global_stores_;
  uint32_t open_global_stores_ = 0;  // A bit for each.
};

}  // namespace ascsim::check
