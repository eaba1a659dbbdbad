// Long tiles that need not pass through the Unified Buffer.
//
// Tiles of some KiB push each other out of the host's first-level cache, and writing them then costs as much as
// fetching them from memory. So a load only notes where its bytes lie. An element-wise instruction reads them there,
// or is itself only noted if all its sources are; a store of its result then computes straight into global memory.
// A tile that is overwritten in time is never written at all.
//
// Whatever else could see those bytes of the Unified Buffer, or could let somebody change their sources, must first
// call catch_up(): every other instruction, the scalar unit's accesses and waits, and any word to another core.
#pragma once

#include <array>
#include <span>

#include "ascsim/isa/listener.h"
#include "sim/numeric/map.h"

namespace ascsim::machine {

struct Core;

class Postponed {
 public:
  // Shorter tiles stay in the cache, and may be flags between cores or polls of them.
  static constexpr uint64_t kShortBytes = 2048;

  void begin_block(Core& core);
  // While it is, the kernel's own code must announce its accesses, so the path is not Path::direct.
  bool enabled() const { return enabled_; }
  bool any() const { return count_ != 0; }

  void catch_up() {
    if (ASCSIM_UNLIKELY(any())) write_all();
  }
  // For the rest of the block, because the kernel may reach the Unified Buffer unseen.
  void disable();
  // Postponing makes each scalar access a call, so after some hundreds of those it ends.
  void note_scalar_access() {
    if (enabled_ && --patience_ == 0) disable();
  }

  // Each stands for the whole effect of an instruction. Call it if any(), or for a load that is not short.
  void load(uint8_t* dst, const uint8_t* src, uint64_t bytes);
  void store(uint8_t* dst, const uint8_t* src, uint64_t bytes);
  // Of a run with no bits, which one call of the routine can do.
  void map(const isa::MapRun& run, numeric::MapRoutine routine);

 private:
  struct Range {
    const uint8_t* begin;
    uint64_t bytes;

    bool operator==(const Range&) const = default;
    bool overlaps(Range other) const { return begin < other.begin + other.bytes && other.begin < begin + bytes; }
    bool holds(Range other) const { return begin <= other.begin && other.begin + other.bytes <= begin + bytes; }
  };
  // Bytes of the Unified Buffer that follow from global memory alone. Tiles do not overlap.
  struct Tile {
    Range place;
    Range sources[2];
    numeric::MapRoutine routine;  // Null for a copy of sources[0].
    bool stored;
    isa::MapRun run;  // Set if `routine` is.
  };

  std::span<Tile> tiles() { return {tiles_.data(), count_}; }
  Tile* holder(Range range);
  bool is_allocated(Range range);
  bool fits(Range place) const;
  Tile& replace(Range place);
  void write(const Tile& tile);
  void write_all();
  template <typename Predicate>
  void write_if(Predicate&& chosen);
  void write_overlapping(Range place);
  void remove(Tile& tile);
  void make_way(Range place);
  const uint8_t* find_source(Range source);

  uint32_t count_ = 0;
  bool enabled_ = false;
  bool postpones_maps_ = false;
  uint32_t patience_ = 0;
  uint64_t loaded_bytes_ = 0;
  Core* core_ = nullptr;
  std::array<Range, 4> allocations_ = {};  // The latest that were looked up.
  uint32_t lookups_ = 0;
  std::array<Tile, 16> tiles_;
};

}  // namespace ascsim::machine
