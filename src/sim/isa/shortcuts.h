// How the commonest calls reach a listener without a record, on Path::abridged.
#pragma once

#include <algorithm>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/map.h"

namespace ascsim::isa {

// The count form of an element-wise instruction, short of a whole Map.
struct PlainMap : Record {
  Address dst, a, b;  // A source that is no tensor has a null pointer.
  MapRun run;
};
// Executes it, unless the path or the operands need a whole Map. Then it returns false.
bool try_issue(const PlainMap& call);

struct alignas(64) Window : OpenBytes {
  // Any other store marks its bytes in `marks`, which has a byte for each of the Unified Buffer, between the offsets
  // `first_mark` and `marks_end`.
  uint8_t* marks = nullptr;  // Null until the listener has seen such a store.
  uint32_t first_mark = UINT32_MAX, marks_end = 0;
  // A mark is this less the store's distance in lines, so that a byte keeps the first of the lines that stored to it.
  static constexpr int kOwnLine = 128;

  bool holds(const Address& at, uint32_t bytes) const {
    return OpenBytes::holds(at.ptr, bytes, at.buffer) && bytes <= at.room;
  }
  [[gnu::always_inline]] bool admit(const Address& at, uint32_t bytes, bool store, int at_line) {
    if (ASCSIM_UNLIKELY(!holds(at, bytes))) return false;
    if (!store || fills(at.ptr, bytes, at_line)) return true;
    if (at.ptr < lowest || at.ptr + bytes > highest || at_line < line) {
      if (marks == nullptr || std::abs(at_line - line) >= kOwnLine) return false;
      const auto mark = static_cast<uint8_t>(kOwnLine - (at_line - line));
      for (uint32_t i = at.offset(); i < at.offset() + bytes; ++i) marks[i] = std::max(marks[i], mark);
      first_mark = std::min(first_mark, at.offset());
      marks_end = std::max(marks_end, at.offset() + bytes);
    }
    return true;
  }
};

class Shortcuts : public BlockListener {
 public:
  // The steps of a queue. Each returns what its API does, true or `buffer`, so that the API can end in a jump here.
  virtual bool queue_set(Site site, uint32_t token, Pipe from) = 0;
  virtual Address queue_waited(const Address& buffer, uint32_t token, Pipe to) = 0;
  // `to` waits for the token, unless it is Pipe::all, and then the buffer is handed out.
  virtual Address queue_allocated(const Address& buffer, uint32_t token, Pipe to) = 0;
  // True if the listener has taken it in, and needs no Map.
  virtual bool admit(const PlainMap& map) = 0;

  Window& window(bool store, uint16_t buffer) { return windows_[2 * (buffer % kWindowPairs) + store]; }
  GlobalWindows global_windows;

 protected:
  static constexpr uint32_t kWindowPairs = 16;
  Window windows_[2 * kWindowPairs];  // For each buffer, one of loads and then one of stores.
};

}  // namespace ascsim::isa
