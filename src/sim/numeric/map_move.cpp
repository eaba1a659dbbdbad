// Copies, fills and selections, which see only the width of an element.
#include "sim/numeric/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/numeric/map_move.cpp"
#include <hwy/foreach_target.h>

#include "sim/numeric/map_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numeric::HWY_NAMESPACE {
namespace {

template <typename T>
void copy(const MapCall& call) {
  std::memmove(call.dst, call.a, call.count * sizeof(T));
}

template <typename T>
void fill(const MapCall& call) {
  const hn::ScalableTag<T> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  const auto value = hn::Set(tag, static_cast<T>(call.scalar));
  uint8_t* dst = call.dst;
  uint64_t left = call.count;
  for (; left >= kLanes; left -= kLanes, dst += kLanes * sizeof(T)) store_lanes(value, tag, dst, kLanes);
  if (left != 0) store_lanes(value, tag, dst, left);
}

template <typename T>
HWY_FLATTEN void select(const MapCall& call) {
  const hn::ScalableTag<T> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  alignas(64) uint8_t spare[kLanes * sizeof(T)];
  Cursor<T, kLanes> a(call.a, call.scalar, spare), b(call.b, call.scalar, spare);
  const uint8_t* const bits = call.bits;
  uint8_t* const dst = call.dst;
  const auto step = [&](uint64_t lane, size_t count) HWY_ATTR {
    uint64_t word = 0;
    std::memcpy(&word, bits + lane / 8, isa::divide_up(count, 8));
    word >>= lane % 8;
    const auto chosen = hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&word));
    const auto x = load_lanes(tag, a.next(), count), y = load_lanes(tag, b.next(), count);
    store_lanes(hn::IfThenElse(chosen, x, y), tag, dst + lane * sizeof(T), count);
  };
  const uint64_t whole = call.count / kLanes * kLanes, tail = call.count % kLanes;
  for (uint64_t lane = 0; lane < whole; lane += kLanes) step(lane, kLanes);
  if (tail != 0) step(whole, tail);
}

template <typename T>
void list_width(MapRoutines& routines) {
  for (int index = 0; index < kTypes; ++index) {
    const auto type = static_cast<isa::DType>(index);
    if (type == isa::DType::none || isa::bits_of(type) != 8 * sizeof(T)) continue;
    routines.at(isa::MapOp::copy, type) = copy<T>;
    routines.at(isa::MapOp::fill, type) = fill<T>;
    routines.at(isa::MapOp::select, type) = select<T>;
  }
}

void list_moves(MapRoutines& routines) {
  list_width<uint8_t>(routines);
  list_width<uint16_t>(routines);
  list_width<uint32_t>(routines);
  list_width<uint64_t>(routines);
}

}  // namespace
}  // namespace ascsim::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ASCSIM_EXPORT_ROUTINES(list_move_routines, list_moves)
#endif
