#include "sim/check/tiles.h"

#include <bit>

namespace ascsim::check {
namespace {

// A tile that is dissolved sooner was not worth its upkeep, so the next few writes there start none.
constexpr uint64_t kWorthwhileUses = 4;
constexpr uint16_t kDelay = 64;

// Equal to no operand's address, null included.
const uint8_t* const kNowhere = reinterpret_cast<const uint8_t*>(~uintptr_t{0});

}  // namespace

Tiles::Tiles(PipeRaces& races, Definedness& definedness, const isa::CoreState& core)
    : races_(races), definedness_(definedness), memory_(core.memory[static_cast<int>(isa::Space::ub)]) {
  tiles_[0].begin = kNowhere;
  slots_[0] = 0;
}

void Tiles::surround(const uint8_t* begin, uint64_t bytes) {
  begin_ = begin_ == nullptr ? begin : std::min(begin_, begin);
  end_ = std::max(end_, begin + bytes);
}

Tiles::Tile* Tiles::start(const isa::Address& at, uint64_t bytes) {
  if (const uint64_t number = at.offset() / isa::kBlockBytes % kSlots; number > last_slot_) {
    const uint64_t count = std::bit_ceil(number + 1);
    std::fill(slots_.begin() + last_slot_ + 1, slots_.begin() + count, 0);
    last_slot_ = count - 1;
  }
  uint16_t& slot = slot_of(at.offset());
  if (slot >= kDelayUnit) {
    slot -= kDelayUnit;
    return nullptr;
  }
  const uint32_t index = std::countr_one(live_ | 1);
  if (slot != 0 || index == kTiles) return nullptr;
  shadow_ = &definedness_.unified_buffer();
  surround(at.ptr, bytes);
  live_ |= 1U << index;
  slot = static_cast<uint16_t>(index);
  Tile& tile = tiles_[index];
  tile.begin = at.ptr;
  tile.bytes = bytes;
  tile.buffer = at.buffer;
  tile.uses = tile.called = 0;  // The write that starts it sets the rest.
  tile.read = {};
  return &tile;
}

void Tiles::hand_back(uint32_t index) {
  const Tile& tile = tiles_[index];
  for (uint32_t called = tile.called; called != 0; called &= called - 1) {
    const int number = std::countr_zero(called);
    const Call& call = tile.calls[number];
    const isa::Record record{{},       static_cast<Pipe>(number / 2),   {}, {}, {}, false,
                             call.api, Site::here(call.file, call.line)};
    races_.take_over(record, {tile.begin, tile.begin + tile.bytes, number % 2 != 0 ? isa::Use::write : isa::Use::read},
                     call.tick);
  }
  const uint64_t offset = tile.begin - memory_;
  if (tile.defined) {
    shadow_->defined.assign<true>(offset, offset + tile.bytes);
  } else {
    shadow_->defined.assign<false>(offset, offset + tile.bytes);
  }
  slot_of(offset) = tile.uses < kWorthwhileUses ? kDelay * kDelayUnit : 0;
  live_ &= ~(1U << index);
}

void Tiles::dissolve_within(const uint8_t* begin, const uint8_t* end) {
  begin_ = end_ = nullptr;
  for (uint32_t live = live_; live != 0; live &= live - 1) {
    const Tile& tile = tiles_[std::countr_zero(live)];
    if (tile.begin < end && begin < tile.begin + tile.bytes) {
      hand_back(std::countr_zero(live));
    } else {
      surround(tile.begin, tile.bytes);
    }
  }
}

void Tiles::forget_in_full(const isa::Address& buffer) {
  const uint8_t* const end = buffer.ptr + buffer.room;
  isa::Address rest = buffer;
  for (uint32_t live = live_; live != 0; live &= live - 1) {
    Tile& tile = tiles_[std::countr_zero(live)];
    if (tile.begin >= end || buffer.ptr >= tile.begin + tile.bytes) continue;
    if (tile.begin < buffer.ptr || tile.begin + tile.bytes > end) {
      hand_back(std::countr_zero(live));
      continue;
    }
    tile.defined = false;
    if (tile.begin == buffer.ptr && !shadow_->has_origins()) rest = buffer + tile.bytes;
  }
  definedness_.forget(rest);
}

}  // namespace ascsim::check
