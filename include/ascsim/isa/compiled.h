// What the code that ascsim's compiler adds to a kernel tells the machine. Call these from a running kernel.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// A load or a store through a pointer. A volatile load may be waiting for another core, which therefore gets to run.
enum class PointerUse : uint8_t { load, store, volatile_load, volatile_store };
constexpr bool stores(PointerUse use) { return use == PointerUse::store || use == PointerUse::volatile_store; }
constexpr bool is_volatile(PointerUse use) { return use >= PointerUse::volatile_load; }
void announce_pointer(Space space, const void* pointer, uint64_t bytes, PointerUse use, Site site);
// The same as announce_pointer(), where the type names no memory. It may be the core's own stack, which nothing checks.
void announce_plain_pointer(const void* pointer, uint64_t bytes, PointerUse use, Site site);
// operator() has handed out this element. An access to it is one of its tensor, and not through a raw pointer.
void note_reference(Address element);

// The result of `operation` does not fit in its bits, and is about to serve as an offset, a length or a count.
void report_wrap(const char* operation, uint32_t bits, Site site);
// The result of a division by zero is about to be used, or else only kept in a variable.
void report_division_by_zero(bool used, Site site);

}  // namespace ascsim::isa
