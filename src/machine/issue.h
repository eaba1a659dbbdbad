// How a family of instructions plugs into the machine.
#pragma once

#include <type_traits>

#include "ascsim/isa/core.h"

namespace ascsim::machine {

using Executor = void (*)(const isa::Record&);

// The record that is executing, so that a fault can name its line.
extern __thread const isa::Record* executing_record __attribute__((tls_model("initial-exec")));

// Tells the listeners and executes the record, or queues a copy of it behind a parked pipe.
void issue_in_full(const isa::Record& record, size_t size, Executor execute);

// The executor of a record that only listeners care about.
template <typename Instruction>
void no_effect(const Instruction& /*record*/) {}

// The body of isa::issue(const Instruction&).
template <auto execute, typename Instruction>
void issue_with(const Instruction& record) {
  static_assert(std::is_trivially_copyable_v<Instruction>);
  if (!isa::core().has(record.unit)) return;
  if (ASCSIM_LIKELY(isa::running_direct)) {
    executing_record = &record;
    execute(record);
    executing_record = nullptr;
  } else {
    issue_in_full(record, sizeof(record),
                  [](const isa::Record& copy) { execute(static_cast<const Instruction&>(copy)); });
  }
}

}  // namespace ascsim::machine
