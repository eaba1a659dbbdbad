// An access as the race detectors remember it.
#pragma once

#include "ascsim/isa/footprint.h"
#include "check/pipe_order.h"

namespace ascsim::check {

struct Touch {
  const uint8_t* begin;
  const uint8_t* end;
  Tick tick;
  Site site = Site::unknown();
  const char* api;
  isa::Use use;
  bool raw, interlocked;
  isa::Pattern pattern;

  Touch() {}  // NOLINT(modernize-use-equals-default): set() fills it.
  void set(const isa::Record& record, const isa::Access& access, uint64_t extent, Tick at) {
    begin = access.first();
    end = begin + extent;
    tick = at;
    site = record.site;
    api = record.api;
    use = access.use;
    raw = access.base.buffer == isa::kRawPointer;
    interlocked = access.interlocked;
    pattern.bytes = access.pattern.bytes;
    pattern.depth = access.pattern.depth;
    for (uint32_t i = 0; i < pattern.depth; ++i) pattern.loops[i] = access.pattern.loops[i];
  }

  // Takes in the access if the two together are still one pattern, as the steps of a loop are.
  bool absorb(const isa::Access& access, uint64_t extent) {
    const uint8_t* const first = access.first();
    if (pattern.depth == 0 && access.pattern.depth == 0 && first >= begin && first <= end) {
      end = std::max(end, first + extent);
      pattern.bytes = end - begin;
      return true;
    }
    return first > begin && pattern.bytes == access.pattern.bytes && absorb_step(access.pattern, first - begin);
  }

 private:
  bool absorb_step(const isa::Pattern& step, uint64_t distance);
};

}  // namespace ascsim::check
