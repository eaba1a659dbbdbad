#include "sim/machine/postponed.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <utility>

#include "sim/machine/core.h"
#include "sim/machine/global_access.h"
#include "sim/machine/run.h"
#include "sim/numeric/bytes.h"
#include "sim/numeric/lookahead.h"
#include "sim/numeric/map_stream.h"

namespace ascsim::machine {
namespace {

using numeric::bytes_of;

// A block that has loaded less than this is too short to gain, since its last tiles are written after all.
constexpr uint64_t kWarmUpBytes = 128 << 10;
constexpr uint32_t kScalarAccesses = 256;

// Somebody at a breakpoint may look into the Unified Buffer.
bool is_debugged() {
  static const bool debugged = [] {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("TracerPid:")) return !line.ends_with("\t0");
    }
    return false;
  }();
  return debugged;
}

}  // namespace

void Postponed::begin_block(Core& core) {
  core_ = &core;
  count_ = 0;
  // The cores of a mixed block write each other's memories.
  enabled_ = core.block_cores == 1 && core.has(isa::Unit::vector) && !is_debugged() && !core.run->options.reference;
  postpones_maps_ = true;
  patience_ = kScalarAccesses;
  loaded_bytes_ = 0;
  allocations_ = {};
}

void Postponed::disable() {
  if (!std::exchange(enabled_, false)) return;
  catch_up();
  core_->choose_path();
}

// A load from outside every allocation is not postponed, so that it faults while its own line is executing.
bool Postponed::is_allocated(Range range) {
  if (std::ranges::any_of(allocations_, [&](Range known) { return known.holds(range); })) return true;
  const std::optional<isa::Allocation> found = core_->run->allocation_of(range.begin);
  return found && (allocations_[lookups_++ % allocations_.size()] = {found->begin, found->bytes}).holds(range);
}

bool Postponed::fits(Range place) const {
  constexpr int kSpace = static_cast<int>(isa::Space::ub);
  return Range{core_->memory[kSpace], core_->capacity[kSpace]}.holds(place);
}

Postponed::Tile* Postponed::holder(Range range) {
  const auto found = std::ranges::find_if(tiles(), [&](const Tile& tile) { return tile.place.holds(range); });
  return found != tiles().end() ? &*found : nullptr;
}

void Postponed::write(const Tile& tile) {
  if (tile.routine == nullptr) {
    numeric::lookahead.note(tile.sources[0].begin, 1, tile.place.bytes, 0);
    return numeric::fetch_bytes(const_cast<uint8_t*>(tile.place.begin), tile.sources[0].begin, tile.place.bytes);
  }
  // This result went straight to global memory, and now has to be computed again for the Unified Buffer. A kernel that
  // does so once will again, so from here on results are computed at once.
  if (tile.stored) postpones_maps_ = false;
  numeric::map_from_memory(tile.run, tile.routine);
}

void Postponed::write_all() {
  for (const Tile& tile : tiles()) write(tile);
  count_ = 0;
}

void Postponed::remove(Tile& tile) {
  if (&tile != &tiles_[--count_]) tile = tiles_[count_];
}

template <typename Predicate>
void Postponed::write_if(Predicate&& chosen) {
  for (uint32_t i = count_; i-- > 0;) {
    if (!chosen(tiles_[i])) continue;
    write(tiles_[i]);
    remove(tiles_[i]);
  }
}

void Postponed::write_overlapping(Range place) {
  write_if([&](const Tile& tile) { return tile.place.overlaps(place); });
}

// Before `place` is overwritten: tiles that lie wholly inside it are dropped unwritten, and those across its edge
// written.
void Postponed::make_way(Range place) {
  for (uint32_t i = count_; i-- > 0;) {
    if (!place.overlaps(tiles_[i].place)) continue;
    if (!place.holds(tiles_[i].place)) write(tiles_[i]);
    remove(tiles_[i]);
  }
}

Postponed::Tile& Postponed::replace(Range place) {
  Tile* tile = holder(place);
  if (tile == nullptr || tile->place != place) {
    make_way(place);
    if (count_ == tiles_.size()) write_all();
    tile = &tiles_[count_++];
    tile->place = place;
  }
  tile->routine = nullptr;
  tile->stored = false;
  return *tile;
}

// Where these bytes of the Unified Buffer can be read: in global memory, or else in place.
const uint8_t* Postponed::find_source(Range source) {
  if (const Tile* tile = holder(source); tile != nullptr && tile->routine == nullptr) {
    return tile->sources[0].begin + (source.begin - tile->place.begin);
  }
  write_overlapping(source);
  return source.begin;
}

void Postponed::load(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  const Range place{dst, bytes}, source{src, bytes};
  loaded_bytes_ += bytes;
  if (!enabled_ || bytes <= kShortBytes || loaded_bytes_ <= kWarmUpBytes || core_->pipes.parked != 0 ||
      !core_->traffic.deferred.empty() || !fits(place) || !is_allocated(source)) {
    make_way(place);
    return numeric::fetch_bytes(dst, src, bytes);
  }
  Tile& tile = replace(place);
  tile.sources[0] = source;
  tile.sources[1] = {};
}

void Postponed::map(const isa::MapRun& run, numeric::MapRoutine routine) {
  const Range place{run.dst, bytes_of(run.count, run.type)};
  const uint64_t source_bytes = bytes_of(run.count, run.source_type);
  // A 4-bit result may end in half a byte, and keeps the other half.
  const bool reads_place = isa::reads_destination(run.op) || isa::bits_of(run.type) < 8;
  if (reads_place) write_overlapping(place);
  isa::MapRun direct = run;
  if (run.a != nullptr) direct.a = find_source({run.a, source_bytes});
  if (run.b != nullptr) direct.b = find_source({run.b, source_bytes});
  const bool moved_a = direct.a != run.a, moved_b = direct.b != run.b;
  if (!postpones_maps_ || reads_place || (!moved_a && !moved_b) || place.bytes <= kShortBytes || !fits(place) ||
      (run.a != nullptr && !moved_a) || (run.b != nullptr && !moved_b)) {
    make_way(place);
    return moved_a || moved_b ? numeric::map_from_memory(direct, routine) : routine(run);
  }
  Tile& tile = replace(place);
  tile.sources[0] = {direct.a, moved_a ? source_bytes : 0};
  tile.sources[1] = {direct.b, moved_b ? source_bytes : 0};
  tile.routine = routine;
  tile.run = direct;
}

void Postponed::store(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
  const Range target{dst, bytes}, source{src, bytes};
  // Tiles must be fetched before their sources change: by this store, or by another core, if this is a short store that
  // may be a flag for it.
  write_if([&](const Tile& tile) {
    return bytes <= kShortBytes || target.overlaps(tile.sources[0]) || target.overlaps(tile.sources[1]);
  });
  Tile* const tile = holder(source);
  if (tile == nullptr || tile->routine == nullptr || tile->place != source || tile->stored) {
    return store_global(dst, find_source(source), bytes);
  }
  tile->stored = true;
  isa::MapRun run = tile->run;
  run.dst = dst;
  store_global(run, tile->routine);
}

}  // namespace ascsim::machine
