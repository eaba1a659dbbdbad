// Which bytes of one memory hold defined values, and where the others came from.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include <string>
#include "ascsim/isa/rules.h"
#include "sim/check/bitmap.h"

namespace ascsim::check {

// The instruction that first used an undefined value. One that computed on it outranks one that only moved it.
struct Origin {
  isa::Site site = isa::Site::unknown();
  const char* api = nullptr;  // Null: nothing has written the bytes.
  bool computed = false;
  isa::Space space = isa::Space::gm;  // Where the value was read.
  bool scratch = false;               // The API did not use such a value: it left one, where it keeps its scratch data.

  // "Add computes on values that nothing has written in the Unified Buffer"
  std::string describe() const;
  isa::Rule rule() const { return scratch ? isa::Rule::local_overflow : isa::Rule::uninitialized_read; }
  const char* repair() const;

  bool operator==(const Origin& other) const {
    return api == other.api && site.line == other.site.line && site.file == other.site.file &&
           computed == other.computed && space == other.space && scratch == other.scratch;
  }
};

class Shadow {
 public:
  explicit Shadow(uint64_t bytes) : defined(bytes) {}

  // Makes the range undefined. Thread-safe.
  void taint(uint64_t begin, uint64_t end, const Origin& origin);
  bool has_origins() const { return has_origins_.load(std::memory_order_relaxed); }
  void forget_origins(uint64_t begin, uint64_t end) {
    if (has_origins()) replace_origins(begin, end, nullptr);
  }

  // Calls visit(begin, end, origin) for every undefined stretch in the range.
  template <typename Visit>
  void for_each_undefined(uint64_t begin, uint64_t end, Visit&& visit) const {
    defined.for_each_gap(begin, end, [&](uint64_t at, uint64_t stop) {
      while (at < stop) {
        const Stretch stretch = stretch_at(at, stop);
        visit(at, stretch.end, stretch.origin);
        at = stretch.end;
      }
    });
  }

  Bitmap defined;

 private:
  struct Stretch {
    uint64_t end;
    Origin origin;
  };
  Stretch stretch_at(uint64_t at, uint64_t limit) const;
  void replace_origins(uint64_t begin, uint64_t end, const Origin* origin);

  // By first byte. An entry means something only where the bytes are undefined, so defining them need not touch it.
  std::map<uint64_t, Stretch> origins_;
  std::atomic<bool> has_origins_ = false;
  mutable std::mutex mutex_;
};

}  // namespace ascsim::check
