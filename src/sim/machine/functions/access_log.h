// Gathers the accesses of a vector function into patterns, one series for each of its instructions.
#pragma once

#include <array>
#include <deque>

#include "sim/isa/vector_functions.h"

namespace ascsim::machine {

// The accesses of one instruction. Runs that repeat at a constant distance become a loop, and so on for three levels.
class Series {
 public:
  struct Piece {
    const uint8_t* first;
    isa::Pattern pattern;
  };

  Series(uintptr_t identity, const isa::Source& of, isa::Use for_use) : key(identity), source(of), use(for_use) {}

  // The last `slack` bytes count only if the next access follows on from them.
  [[gnu::always_inline]] void add(const uint8_t* at, uint64_t bytes, uint32_t slack = 0) {
    if (at != end_) {
      if (at >= begin_ && at + bytes <= end_) return;
      end_run();
      begin_ = at;
    }
    end_ = at + bytes;
    slack_ = slack;
  }
  // As add() for each of its accesses.
  void add(const isa::ThreadWalk& walk);
  bool holds(const uint8_t* at, uint64_t bytes) const { return at >= low && at + bytes <= high; }
  bool is_crowded() const { return pieces_.size() >= kMostPieces; }
  // Everything since the last call.
  std::vector<Piece> take();

  const uintptr_t key;
  const isa::Source source;
  const isa::Use use;
  // The memory that all of them lie in. It is not watched if it is the host's stack or the program's constants.
  const uint8_t *low = nullptr, *high = nullptr;
  isa::Space space = isa::Space::ub;
  bool is_watched = false;
  // What ThreadWindows has learnt of the instruction.
  struct Habit {
    uint32_t thread = ~0U, made = 0;  // The last thread that executed it, and how often: 0 if not at even distances.
    const uint8_t* first = nullptr;
    uint64_t step = 0;
    isa::ThreadWalk expected = {};       // Its distances, unless `per_thread` is 0.
    uint32_t delay = 0, last_delay = 0;  // Threads to let pass after a window that did not last.
  } habit;

 private:
  static constexpr size_t kMostPieces = 1 << 16;
  struct Level {
    Piece piece;
    uint64_t count = 0, stride = 0;
  };

  using Levels = std::array<Level, 3>;

  bool repeat_change(const uint8_t* begin, const uint8_t* end, const Levels& before, uint64_t stride, uint64_t times);
  void end_run();
  void push(size_t level, const Piece& piece);
  void close(size_t level);
  void close_all();

  const uint8_t *begin_ = nullptr, *end_ = nullptr;
  uint32_t slack_ = 0;
  Levels levels_;
  std::vector<Piece> pieces_;
};

class AccessLog {
 public:
  // `key` tells the instruction from the others.
  [[gnu::always_inline]] Series& series_of(uintptr_t key, const char* api, isa::Site site, isa::Use use) {
    Series*& recent = recent_[key * 0x9e3779b97f4a7c15 >> 56];
    if (ASCSIM_UNLIKELY(recent == nullptr || recent->key != key || recent->use != use))
      recent = &find(key, {api, site}, use);
    return *recent;
  }
  std::deque<Series>& all() { return series_; }
  void clear();

 private:
  Series& find(uintptr_t key, const isa::Source& source, isa::Use use);

  std::array<Series*, 256> recent_ = {};
  std::deque<Series> series_;
};

}  // namespace ascsim::machine
