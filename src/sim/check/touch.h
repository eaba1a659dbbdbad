// An access as the race detectors see and remember it.
#pragma once

#include "ascsim/isa/footprint.h"
#include "sim/check/pipe_order.h"

namespace ascsim::check {

struct Reach {
  const uint8_t* begin;
  const uint8_t* end;
  isa::Use use;
  bool raw = false, interlocked = false;
  const isa::Pattern* strided = nullptr;  // Null if it is one run.

  static Reach of(const isa::Access& access, uint64_t extent) {
    return {access.first(),       access.first() + extent, access.use,
            access.base.is_raw(), access.interlocked,      access.pattern.depth > 0 ? &access.pattern : nullptr};
  }
  uint64_t extent() const { return end - begin; }
};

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
  [[gnu::always_inline]] void set(const isa::Record& record, const Reach& reach, Tick at) {
    begin = reach.begin;
    end = reach.end;
    tick = at;
    assign(site, record.site);
    api = record.api;
    use = reach.use;
    raw = reach.raw;
    interlocked = reach.interlocked;
    if (reach.strided != nullptr) {
      pattern = *reach.strided;
    } else {
      pattern.bytes = reach.extent();
      pattern.depth = 0;
    }
  }

  Reach reach() const { return {begin, end, use, raw, interlocked, pattern.depth > 0 ? &pattern : nullptr}; }
  bool has_same_bytes(const Touch& other) const;
  // Whatever races with the earlier access also races with this one.
  bool replaces(const Touch& earlier) const {
    return use == earlier.use && raw == earlier.raw && interlocked == earlier.interlocked && has_same_bytes(earlier);
  }

  // Takes in the access if the two together are still one pattern, as the steps of a loop are.
  [[gnu::always_inline]] bool absorb(const Reach& reach) {
    if (reach.strided == nullptr && pattern.depth == 0 && reach.begin >= begin && reach.begin <= end) {
      end = std::max(end, reach.end);
      pattern.bytes = end - begin;
      return true;
    }
    return reach.begin > begin && absorb_step(reach.strided, reach.extent(), reach.begin - begin);
  }

 private:
  bool absorb_step(const isa::Pattern* strided, uint64_t extent, uint64_t distance);
};

}  // namespace ascsim::check
