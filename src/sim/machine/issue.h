// How a family of instructions plugs into the machine.
#pragma once

#include <type_traits>

#include "sim/machine/core.h"

namespace ascsim::machine {

// Path::full. It tells the listeners and executes the record, or queues a copy of it behind a parked pipe.
void issue_in_full(const isa::Record& record, size_t size, Executor execute);

// The executor of a record that only listeners care about.
template <typename Instruction>
void no_effect(const Instruction& /*record*/) {}

// Runs `execute` with the record as the one that a fault is blamed on.
template <typename Execute>
[[gnu::always_inline]] inline void executing(const isa::Record& record, Execute&& execute) {
  executing_record = &record;
  execute();
  executing_record = nullptr;
}

// Tells the listeners, if there are any. False on the paths that only issue_in_full() can take.
template <typename MakeRecord>
[[gnu::always_inline]] inline bool try_announce(Core& core, MakeRecord&& make_record) {
  if (is_unrecorded()) return true;
  if (ASCSIM_UNLIKELY(isa::running_path >= isa::Path::full)) return false;
  core.announce(make_record());
  return true;
}

// As issue_with, for an executor that itself takes account of Core::postponed.
template <auto execute, typename Instruction>
[[gnu::always_inline]] inline void issue_as_is(Core& core, const Instruction& record) {
  static_assert(std::is_trivially_copyable_v<Instruction>);
  if (!core.has(record.unit)) return;
  if (try_announce(
          core, [&]() -> auto& { return record; }))
    return executing(record, [&] { execute(record); });
  issue_in_full(record, sizeof(record),
                [](const isa::Record& copy) { execute(static_cast<const Instruction&>(copy)); });
}

// The body of isa::issue(const Instruction&).
template <auto execute, typename Instruction>
void issue_with(const Instruction& record) {
  Core& core = current_core();
  core.postponed.catch_up();
  issue_as_is<execute>(core, record);
}

}  // namespace ascsim::machine
