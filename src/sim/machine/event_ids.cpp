// On the chip each flag that a queue sets takes the lowest free id of its route until the wait
// (资源管理/TQue/TQue简介.md). Following that would slow every step of a queue, so here the set flags are taken to hold
// the lowest ids now.
#include "sim/machine/event_ids.h"

#include <bit>

#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

// A bit for each id from AllocEventID.
uint32_t& allocated_ids(Core& core, isa::Route route) {
  return core.buffers.events_in_use[static_cast<int>(route.producer)][static_cast<int>(route.consumer)];
}

struct QueueIds {
  uint32_t held = 0;   // A bit for each.
  uint32_t flags = 0;  // That use the route, set or not. With one, its id is certain.
  uint32_t token = 0;  // Of one that is set.
};

QueueIds ids_of_queues(Core& core, isa::Route route) {
  QueueIds ids;
  const uint32_t allocated = allocated_ids(core, route);
  uint32_t taken = allocated;
  for (const Buffer& buffer : core.buffers.buffers) {
    for (const PendingFlag* flag : {&buffer.filled, &buffer.emptied}) {
      if (flag->route.producer != route.producer || flag->route.consumer != route.consumer) continue;
      ids.flags += flag->pending || !buffer.retired;
      if (!flag->pending) continue;
      taken |= taken + 1;
      ids.token = token_of(buffer, *flag);
    }
  }
  ids.held = taken & ~allocated;
  return ids;
}

}  // namespace

// Only a warning, since the two waits often take each other's sets with no harm. Where they do harm, there is a race.
uint16_t check_event_id(Core& core, const isa::Flag& flag) {
  if (!core.run->options.checks || core.scope.depth > 0 || core.features->mutexes) return 0;
  const QueueIds ids = ids_of_queues(core, {flag.from, flag.to});
  if ((ids.held >> flag.id() & 1) == 0) return 0;
  if (!core.pipes.shares_id[flag.token]) {
    core.pipes.shares_id[flag.token] = true;
    isa::warning(isa::Rule::flag_misuse, flag.site,
                 "%s uses id %u of %s_%s, which a queue %s too, so each wait may pass on the other's set\n"
                 "with a TPipe, take the id from AllocEventID, or from FetchEventID if the wait follows at once",
                 flag.api, flag.id(), isa::name_of(flag.from), isa::name_of(flag.to),
                 ids.flags == 1 ? "has set" : "may have set");
  }
  return flag.kind == isa::Kind::set && ids.flags == 1 ? ids.token : 0;
}

}  // namespace ascsim::machine

namespace ascsim::isa {

int8_t fetch_event(Route route, Site site) {
  machine::Core& core = machine::current_core();
  const uint32_t allocated = machine::allocated_ids(core, route);
  const uint32_t id = std::countr_one(allocated | machine::ids_of_queues(core, route).held), ids = core.soc.event_ids;
  if (ASCSIM_LIKELY(id < ids)) return static_cast<int8_t>(id);
  if (static_cast<uint32_t>(std::countr_one(allocated)) >= ids) {
    error(Rule::flag_misuse, site,
          "AllocEventID has taken all %u event ids of %s_%s\ncall ReleaseEventID for each after its last wait", ids,
          name_of(route.producer), name_of(route.consumer));
  } else {
    warning(Rule::flag_misuse, site,
            "all %u event ids of %s_%s are in use, and queues hold one for each of their buffers\n"
            "call ReleaseEventID or FreeAllEvent for those that are done",
            ids, name_of(route.producer), name_of(route.consumer));
  }
  return static_cast<int8_t>(ids - 1);
}

int8_t allocate_event(Route route, Site site) {
  const int8_t id = fetch_event(route, site);
  machine::allocated_ids(machine::current_core(), route) |= 1U << id;
  return id;
}

// 资源管理/TPipe/ReleaseEventID.md
void release_event(Route route, int8_t id, Site site) {
  machine::Core& core = machine::current_core();
  uint32_t& allocated = machine::allocated_ids(core, route);
  const uint32_t bit = 1U << (id & 31);
  if ((allocated & bit) == 0) {
    // Freeing an id that is free changes nothing.
    const bool is_held = (machine::ids_of_queues(core, route).held & bit) != 0;
    (is_held ? error : warning)(Rule::flag_misuse, site,
                                "ReleaseEventID is given id %d of %s_%s, which %s\n"
                                "release only the ids from AllocEventID, once each and with the same event",
                                id, name_of(route.producer), name_of(route.consumer),
                                is_held ? "a queue holds" : "is not allocated");
  }
  allocated &= ~bit;
}

}  // namespace ascsim::isa
