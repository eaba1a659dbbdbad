#include "sim/check/shared_scalars.h"

namespace ascsim::check {

Knowledge SharedScalars::check(const isa::ScalarAccess& access, const isa::CoreState& core, Tick tick,
                               const Knowledge& knowledge, const Knowledge& released, Reporter& reporter) {
  const std::lock_guard lock(mutex_);
  const uint32_t offset = access.at.offset();
  Block& block = blocks_[access.at.ptr - offset];
  if (block.index != core.block) block = {.index = core.block, .bytes = {}};
  block.bytes.resize(std::max<size_t>(block.bytes.size(), offset + access.bytes));
  const int own = core.unit == isa::Unit::cube ? 0 : 1 + static_cast<int>(core.sub_block);
  block.ranks[own] = isa::rank_of(core);
  const bool stores = access.use == isa::ScalarUse::store;
  const Last now = {tick, access.site, access.bypasses_cache};

  const auto expect_order = [&](const Last& earlier, int member, const char* verb) {
    if (member == own || (earlier.is_volatile && now.is_volatile) ||
        earlier.tick <= known_tick(knowledge, block.ranks[member], static_cast<int>(Pipe::scalar)))
      return;
    reporter.add(Rule::core_race, Severity::error, access.site, earlier.site, [&] {
      return Message{fmt::format("this {} uses bytes at offset {} of the SSBuffer, which another core {} with nothing "
                                 "to order the two",
                                 access.api, offset, verb),
                     {{earlier.site, fmt::format("the other core {} them here", verb)},
                      {{}, "put CrossCoreSetFlag and CrossCoreWaitFlag between the two, and wait on PIPE_S"}}};
    });
  };
  Knowledge learned;
  for (Byte& byte : std::span(block.bytes).subspan(offset, access.bytes)) {
    expect_order(byte.store, byte.storer, "writes");
    if (stores) {
      for (int member = 0; member < kMembers; ++member) expect_order(byte.loads[member], member, "reads");
      byte.store = now;
      byte.storer = own;
      byte.released = released;
      continue;
    }
    byte.loads[own] = now;
    if (now.is_volatile && byte.storer != own) learned = merge(learned, byte.released);
    if (byte.store.tick != 0) continue;
    reporter.error(Rule::uninitialized_read, access.site, [&] {
      return Message{fmt::format("this load reads offset {} of the SSBuffer, which nothing has written", offset),
                     {{{}, "it does not start as zeros: have one core write it, and wait for that core first"}}};
    });
  }
  return learned;
}

}  // namespace ascsim::check
