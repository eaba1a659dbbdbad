// The workspaces of the software barriers (同步控制/核间同步, Cube分组管理（ISASI）/GroupBarrier).
#include <algorithm>

#include "ascsim/isa/scalar.h"
#include "sim/machine/issue.h"
#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

using isa::BarrierMemory;
using isa::Rule;

// Bytes from the start of a workspace to the end of its allocation or buffer, and from their start to the workspace.
struct Surroundings {
  uint64_t room = 0, offset = 0;
};

Surroundings surroundings_of(Core& core, const isa::Address& at) {
  const auto within = [&](const uint8_t* begin, uint64_t bytes, uint64_t offset) {
    const auto into = static_cast<uint64_t>(at.ptr - begin);
    return Surroundings{into < bytes ? bytes - into : 0, offset};
  };
  if (at.space == isa::Space::gm) {
    const std::optional<isa::Allocation> allocation = core.run->allocation_of(at.ptr);
    return allocation ? within(allocation->begin, allocation->bytes, at.ptr - allocation->begin) : Surroundings{};
  }
  if (at.buffer >= core.buffers.buffers.size()) return {at.room, at.offset()};
  const isa::Address& buffer = core.buffers.buffers[at.buffer].address;
  return within(buffer.ptr, buffer.room, at.offset());
}

// Whether the bytes exist.
bool check_size(Core& core, const BarrierMemory& memory) {
  const bool global = memory.workspace.space == isa::Space::gm;
  const auto [room, offset] = surroundings_of(core, memory.workspace);
  const Rule rule = global ? Rule::global_bounds : Rule::local_bounds;
  const char* const where = isa::name_of(memory.workspace.space);
  const auto needed = static_cast<unsigned long long>(memory.end);
  if (room < memory.end) {
    isa::error(rule, core.scope.site,
               "the workspace of %s in the %s has %llu bytes, and needs %llu\nallocate that many", core.scope.api,
               where, static_cast<unsigned long long>(room), needed);
    return false;
  }
  if (memory.workspace.room < memory.end) {
    isa::warning(rule, core.scope.site,
                 "the workspace of %s in the %s has a declared length of %u bytes, and needs %llu", core.scope.api,
                 where, memory.workspace.room, needed);
  }
  if (offset % memory.alignment != 0) {
    isa::error(Rule::alignment, core.scope.site,
               "the workspace of %s in the %s starts at offset %llu, which is not a multiple of %u", core.scope.api,
               where, static_cast<unsigned long long>(offset), memory.alignment);
  }
  return true;
}

}  // namespace
}  // namespace ascsim::machine

namespace ascsim::isa {

void use_barrier_memory(const BarrierMemory& memory) {
  machine::Core& core = machine::current_core();
  if (!core.run->options.checks) return;
  const Address& at = memory.workspace;
  const bool fits = machine::check_size(core, memory);
  if (at.space == Space::gm) {
    if (core.blocks <= core.run->groups) return;
    return error(Rule::deadlock, core.scope.site,
                 "%s may hang in a launch of %u blocks, since %s runs only %u at a time\n"
                 "divide the work among no more than that",
                 core.scope.api, core.blocks, core.soc.name.c_str(), core.run->groups);
  }
  if (at.space != Space::ub) {
    return error(Rule::parameter_range, core.scope.site, "ubWorkspace of %s lies in the %s\ntake it from VECCALC",
                 core.scope.api, name_of(at.space));
  }
  if (!fits || at.offset() + memory.end > core.capacity[static_cast<int>(Space::ub)]) return;
  machine::Buffer used{};
  used.address = at + memory.begin;
  used.address.room = static_cast<uint32_t>(memory.end - memory.begin);
  core.announce(machine::make_event(core.scope.api, BufferEvent::Step::allocated, used, 0, core.scope.site));
}

void expect_cleared(const BarrierMemory& memory) {
  machine::Core& core = machine::current_core();
  if (machine::is_unrecorded() || machine::surroundings_of(core, memory.workspace).room < memory.end) return;
  Address at = memory.workspace + memory.begin;
  at.room = kUnknownRoom;
  const auto bytes = static_cast<uint32_t>(memory.end - memory.begin);
  // As a read, it lets the checker find bytes that nothing has written, or that another core is still writing.
  const ScalarAccess read{{Kind::scalar_access, Pipe::scalar, Unit::both}, at, bytes, ScalarUse::load, true};
  machine::issue_with<machine::no_effect<ScalarAccess>>(read);
  const uint8_t* const found = std::find_if(at.ptr, at.ptr + bytes, [](uint8_t byte) { return byte != 0; });
  if (found == at.ptr + bytes) return;
  error(Rule::uninitialized_read, core.scope.site,
        "the workspace of %s must start as zeros, and its byte %td is not, so a core may pass without waiting\n"
        "give it memory of its own, and clear that before the launch",
        core.scope.api, found - memory.workspace.ptr);
}

}  // namespace ascsim::isa
