// How a family of instructions plugs into the machine.
#pragma once

#include <type_traits>

#include "sim/machine/core.h"

namespace ascsim::machine {

// Tells the listeners and executes the record, or queues a copy of it behind a parked pipe.
void issue_in_full(const isa::Record& record, size_t size, Executor execute);

// The executor of a record that only listeners care about.
template <typename Instruction>
void no_effect(const Instruction& /*record*/) {}

// As issue_with, for an executor that itself takes account of Core::postponed.
template <auto execute, typename Instruction>
[[gnu::always_inline]] inline void issue_as_is(Core& core, const Instruction& record) {
  static_assert(std::is_trivially_copyable_v<Instruction>);
  if (!core.has(record.unit)) return;
  if (core.sole_listener != nullptr && !core.interrupted) {
    core.tell_sole_listener(record);
  } else if (ASCSIM_UNLIKELY(!isa::running_unrecorded)) {
    return issue_in_full(record, sizeof(record),
                         [](const isa::Record& copy) { execute(static_cast<const Instruction&>(copy)); });
  }
  executing_record = &record;
  execute(record);
  executing_record = nullptr;
}

// The body of isa::issue(const Instruction&).
template <auto execute, typename Instruction>
void issue_with(const Instruction& record) {
  Core& core = current_core();
  core.postponed.catch_up();
  issue_as_is<execute>(core, record);
}

}  // namespace ascsim::machine
