// A quicker account of the tiles of a steady loop: runs of the Unified Buffer that instructions keep using as a whole.
//
// In such a loop every access of a tile is ordered after the one before. So its latest write, its latest read and one
// bit for "defined" tell all that the rules need, and checking an access takes a few steps whatever its length.
// Meanwhile PipeRaces and Definedness hear nothing of those bytes. Before they are asked about any, dissolve() must
// end the tile and hand its state back to them.
#pragma once

#include "sim/check/definedness.h"
#include "sim/check/pipe_races.h"

namespace ascsim::check {

class Tiles {
 public:
  // These have no initial values, since a small block uses few of them.
  struct Access {
    Tick tick;  // 0: there is none.
    Pipe pipe;
  };
  struct Call {
    Tick tick;
    const char *api, *file;
    int line;
  };
  struct alignas(64) Tile {
    const uint8_t* begin;
    uint64_t bytes;
    uint16_t buffer;
    bool defined;
    uint32_t called;  // A bit for each of `calls` that is set.
    uint64_t uses;
    Access write, read;  // Every earlier access is ordered before these.
    // Each pipe's latest read and latest write, which are those that a finding names.
    std::array<Call, 2 * isa::kPipes> calls;
  };

  Tiles(PipeRaces& races, Definedness& definedness, const isa::CoreState& core);

  // The tile that is exactly this run, if the access would break no rule. Otherwise null. It has no effect.
  [[gnu::always_inline]] Tile* find_ready(Pipe pipe, const isa::Address& at, uint64_t bytes, isa::Use use) {
    Tile& tile = tile_at(at);
    const auto precedes = [&](const Access& access) __attribute__((always_inline)) {
      return races_.precedes(access.pipe, access.tick, pipe);
    };
    const bool ready = tile.begin == at.ptr && tile.bytes == bytes && tile.buffer == at.buffer && bytes <= at.room &&
                       precedes(tile.write) &&
                       (use == isa::Use::write ? precedes(tile.read)
                                               : tile.defined && (tile.read.pipe == pipe || precedes(tile.read)));
    return ASCSIM_LIKELY(ready) ? &tile : nullptr;
  }
  // For an access that find_ready() has allowed.
  [[gnu::always_inline]] void note(Tile& tile, const isa::Record& record, Pipe pipe, isa::Use use, Tick tick) {
    races_.note_user(pipe);
    (use == isa::Use::write ? tile.write : tile.read) = {tick, pipe};
    const int call = 2 * static_cast<int>(pipe) + (use == isa::Use::write);
    tile.calls[call] = {tick, record.api, record.site.file, record.site.line};
    tile.called |= 1U << call;
    if (use != isa::Use::write) return;
    tile.read.tick = 0;
    tile.defined = true;
    ++tile.uses;
  }
  // As note(), for an access that breaks no rule and overlaps no tile but its own. A write makes its run a tile, if it
  // is none yet and there is room. False if the run is no tile, and the caller must note the access itself.
  [[gnu::always_inline]] bool keep(const isa::Record& record, const isa::Address& at, uint64_t bytes, isa::Use use,
                                   Tick tick) {
    Tile* tile = &tile_at(at);
    if (tile->begin != at.ptr && (use != isa::Use::write || (tile = start(at, bytes)) == nullptr)) return false;
    note(*tile, record, record.pipe, use, tick);
    return true;
  }

  // AllocTensor makes a buffer's contents undefined, whether it is a tile or not.
  [[gnu::always_inline]] void forget(const isa::Address& buffer) {
    if (!definedness_.forgets(buffer)) return;
    Tile& tile = tile_at(buffer);
    if (tile.begin != buffer.ptr || tile.bytes != buffer.room || shadow_->has_origins()) return forget_in_full(buffer);
    tile.defined = false;
  }

  // Ends the tiles that overlap the range, which may lie in any memory.
  [[gnu::always_inline]] void dissolve(const uint8_t* begin, uint64_t bytes) {
    if (begin < end_ && begin_ < begin + bytes) dissolve_within(begin, begin + bytes);
  }
  void dissolve_all() { dissolve(begin_, end_ - begin_); }

 private:
  static constexpr uint32_t kTiles = 32, kSlots = 8192;
  // There is a slot for each 32-byte block. Its low bits are the index of the tile that starts there, or 0. The higher
  // ones count down the writes to let pass before a tile starts there again, after one that did not last.
  static constexpr uint16_t kDelayUnit = kTiles;

  uint16_t& slot_of(uintptr_t address) { return slots_[address / isa::kBlockBytes & last_slot_]; }
  Tile& tile_at(const isa::Address& at) { return tiles_[slot_of(at.offset()) % kTiles]; }
  void surround(const uint8_t* begin, uint64_t bytes);
  Tile* start(const isa::Address& at, uint64_t bytes);
  void forget_in_full(const isa::Address& buffer);
  void dissolve_within(const uint8_t* begin, const uint8_t* end);
  void hand_back(uint32_t index);

  PipeRaces& races_;
  Definedness& definedness_;
  const uint8_t* const memory_;
  Shadow* shadow_ = nullptr;                         // Set with the first tile.
  const uint8_t *begin_ = nullptr, *end_ = nullptr;  // Around all tiles.
  uint32_t live_ = 0;                                // A bit for each tile.
  std::array<Tile, kTiles> tiles_;  // Set as each starts. The first is never live, and matches nothing.
  // Clearing all slots would take longer than a small block runs, so only those up to last_slot_ are set. That is a
  // power of two less one, and grows with the tiles. A block beyond it maps to a lower slot, whose tile does not match.
  uint64_t last_slot_ = 0;
  std::array<uint16_t, kSlots> slots_;
};

}  // namespace ascsim::check
