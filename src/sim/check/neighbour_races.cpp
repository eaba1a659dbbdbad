#include "sim/check/neighbour_races.h"

#include "sim/check/constraints.h"
#include "sim/check/tiles.h"

namespace ascsim::check {

SharedMemory& SharedMemories::starting_at(const uint8_t* base) {
  const std::lock_guard lock(mutex_);
  return memories_[base];
}

NeighbourRaces::NeighbourRaces(SharedMemories& memories, const isa::CoreState& core, uint32_t physical, Tiles& tiles,
                               Reporter& reporter)
    : memories_(memories), core_(core), physical_(physical), reporter_(reporter) {
  if (core.block_cores == core.sub_blocks) return;
  const isa::Space space = core.unit == isa::Unit::cube ? isa::Space::l1 : isa::Space::ub;
  own_ = &memories.starting_at(core.memory[static_cast<int>(space)]);
  own_->tiles = &tiles;
}

NeighbourRaces::~NeighbourRaces() {
  if (own_ != nullptr) own_->tiles = nullptr;
}

void NeighbourRaces::check_own(const isa::Record& record, const isa::Access& access, Tick tick,
                               const Knowledge& knowledge) {
  check(record, access, tick, knowledge, own_->by_others, own_->by_owner);
}

void NeighbourRaces::check_delivery(const isa::Record& record, const isa::Access& access, Tick tick,
                                    const Knowledge& knowledge) {
  SharedMemory& memory = memories_.starting_at(access.base.ptr - access.base.offset());
  memory.begin = memory.begin == nullptr ? access.first() : std::min<const uint8_t*>(memory.begin, access.first());
  memory.end = std::max<const uint8_t*>(memory.end, access.first() + access.pattern.extent());
  if (memory.tiles != nullptr) memory.tiles->dissolve(memory.begin, memory.end - memory.begin);
  check(record, access, tick, knowledge, memory.by_owner, memory.by_others);
}

// One of any two rivals is a write, since other cores do nothing else to the memory.
void NeighbourRaces::check(const isa::Record& record, const isa::Access& access, Tick tick, const Knowledge& knowledge,
                           Log& rivals, Log& own) {
  const Reach reach = Reach::of(access, access.pattern.extent());
  rivals.for_each_near(reach.begin, reach.end, [&](const SharedMemory::Entry& rival) {
    if (rival.block != core_.block || rival.tick <= known_tick(knowledge, rival.rank, static_cast<int>(rival.pipe)) ||
        !intersect(reach.begin, access.pattern, rival.begin, rival.pattern))
      return;
    reporter_.add(Rule::core_race, Severity::error, record.site, rival.site, [&] {
      const bool is_cube = core_.unit == isa::Unit::cube;
      return Message{
          fmt::format("{} {} bytes at offset {} of the {}, while {} on {} may still be {} them", record.api,
                      isa::writes(access.use) ? "writes" : "reads",
                      access.base.offset() + (std::max(reach.begin, rival.begin) - access.base.ptr),
                      isa::name_of(access.base.space), rival.api, is_cube ? "a vector core" : "the cube core",
                      isa::writes(rival.use) ? "writing" : "reading"),
          {{rival.site, fmt::format("that {} is here", rival.api)},
           {{},
            fmt::format("call CrossCoreSetFlag on PIPE_{} after it, and CrossCoreWaitFlag before this call",
                        isa::name_of(rival.pipe))}}};
    });
  });
  SharedMemory::Entry entry = {{}, isa::rank_of(core_), core_.block, physical_, record.pipe};
  entry.set(record, reach, tick);
  own.add(entry);
  // Sorting drops the entries that later ones replace.
  constexpr size_t kMostUnsorted = 1024;
  if (own.unsorted() > kMostUnsorted) own.sort();
}

}  // namespace ascsim::check
