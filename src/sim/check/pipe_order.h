// Happens-before among the pipes of one core, and the pairing of their flags.
//
// A pipe starts its instructions in order, but may overlap them (同步控制/核内同步/核内同步能力概述.md). So each pipe
// counts what it has issued, and separately knows how much of every pipe, itself included, has completed.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "ascsim/isa/sync.h"
#include "sim/check/reporter.h"

namespace ascsim::check {

using isa::Pipe;

// Counts of instructions. Doubles, since every x86 has a vector maximum for them; they are exact to 2^53.
using Tick = double;

// A tick for each pipe, and last the number of write-backs of the data cache.
struct alignas(16) Clock {
  static constexpr int kCache = isa::kPipes;
  std::array<Tick, isa::kPipes + 1> ticks;

  Tick& operator[](Pipe pipe) { return ticks[static_cast<int>(pipe)]; }
  Tick operator[](Pipe pipe) const { return ticks[static_cast<int>(pipe)]; }
  using Pair [[gnu::vector_size(16), gnu::may_alias]] = Tick;
  Pair* pairs() { return reinterpret_cast<Pair*>(ticks.data()); }
  const Pair* pairs() const { return reinterpret_cast<const Pair*>(ticks.data()); }

  [[gnu::always_inline]] void join(const Clock& other) {
    Pair* const mine = pairs();
    const Pair* const theirs = other.pairs();
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) mine[i] = mine[i] > theirs[i] ? mine[i] : theirs[i];
  }
};

class PipeOrder {
 public:
  explicit PipeOrder(Reporter& reporter) : reporter_(reporter), flags_(new FlagState[isa::kTokens]) {}

  // Counts an instruction, and returns its tick. Scalar accesses share one until a flag vouches for them, so that the
  // steps of a loop can be kept as one entry.
  Tick issue(Pipe pipe) {
    if (pipe == Pipe::scalar) {
      if (issued_[pipe] == published_[pipe]) ++issued_[pipe];
      return issued_[pipe];
    }
    return ++issued_[pipe];
  }
  // What has completed before the next instruction of `pipe` starts.
  const Clock& known(Pipe pipe) const { return known_[static_cast<int>(pipe)]; }
  // The last instruction of `pipe` that any flag has vouched for. Others learn of the later ones all at once.
  Tick published(Pipe pipe) const { return published_[pipe]; }
  Tick issued(Pipe pipe) const { return issued_[pipe]; }
  Tick write_backs() const { return issued_.ticks[Clock::kCache]; }

  // What a flag that `pipe` sets now vouches for: all that the pipe knows to be complete, its own instructions, the
  // scalar accesses issued so far, and the cache's write-backs.
  [[gnu::always_inline]] void publish(Pipe pipe, Clock& out) {
    // Ticks are written two at a time, since join() reads them so, and the host stalls on a load that spans two stores.
    const Clock::Pair* const known = known_[static_cast<int>(pipe)].pairs();
    Clock::Pair* const pairs = out.pairs();
    const Tick own = issued_[pipe], scalar = issued_[Pipe::scalar];
    pairs[0] = Clock::Pair{scalar, known[0][1]};
    pairs[1] = known[1];
    pairs[2] = known[2];
    pairs[3] = Clock::Pair{known[3][0], write_backs()};
    const size_t index = static_cast<size_t>(pipe);
    Clock::Pair& pair = pairs[index / 2];
    const Clock::Pair placed = kPlaces[index % 2] * own;
    pair = pair > placed ? pair : placed;
    published_[pipe] = own;
    published_[Pipe::scalar] = scalar;
  }

  // A flag carries its setter's clock to the pipe that waits. A second set before the wait is a misuse.
  void set(const isa::Flag& flag) {
    FlagState& state = flags_[flag.token];
    if (ASCSIM_UNLIKELY(sets_[flag.token]++ > 0)) note_second_set(flag, state);
    publish(flag.from, state.clock);
    if (ASCSIM_UNLIKELY(flag.same_id != 0)) share_id(flag);
    assign(state.site, flag.site);
    state.sequence = flag.sequence;
  }
  void wait(const isa::Flag& flag) {
    if (ASCSIM_UNLIKELY(sets_[flag.token]-- > 1)) return wait_among_sets(flag);
    receive(flag, flags_[flag.token].clock);
  }
  // The same for a queue, which never sets a flag twice and never stops the scalar unit.
  [[gnu::always_inline]] void queue_set(size_t token, Pipe from, Site site) {
    FlagState& state = flags_[token];
    publish(from, state.clock);
    ++sets_[token];
    state.site = site;
  }
  [[gnu::always_inline]] void queue_wait(size_t token, Pipe to) {
    known_[static_cast<int>(to)].join(flags_[token].clock);
    --sets_[token];
  }
  // What a SetFlag and WaitFlag would do, as the compiler inserts them. With one pipe it is a barrier.
  void order(Pipe from, Pipe to) {
    Clock clock;
    publish(from, clock);
    learn(to, clock);
  }
  void learn(Pipe pipe, const Clock& clock) {
    if (pipe != Pipe::scalar) return known_[static_cast<int>(pipe)].join(clock);
    // The scalar unit issues everything, so every later instruction inherits what it has waited for.
    for (Clock& known : known_) known.join(clock);
  }
  void barrier(Pipe pipe);
  void write_back() { ++issued_.ticks[Clock::kCache]; }

  // Reports the flags that are still set.
  void finish();

 private:
  static constexpr Clock::Pair kPlaces[] = {{1, 0}, {0, 1}};  // Times a tick, these put it in one half of a pair.

  struct alignas(64) FlagState {
    FlagState() {}  // NOLINT(modernize-use-equals-default): left unset until its first use.
    Clock clock;
    union {
      Site site;
    };
    uint64_t sequence;  // Its place in the order of issue.
  };

  // A set that another followed before its wait.
  struct EarlierSet {
    Clock clock;
    Site site = Site::unknown();
    uint64_t sequence = 0;
  };

  void receive(const isa::Flag& wait, const Clock& clock) {
    // Relocking a mutex on one pipe orders nothing (同步控制/核内同步/Lock.md).
    if (wait.from != wait.to || wait.token < isa::kMutexTokens) learn(wait.to, clock);
  }
  void share_id(const isa::Flag& flag);
  void note_second_set(const isa::Flag& flag, const FlagState& state);
  void wait_among_sets(const isa::Flag& wait);

  Reporter& reporter_;
  Clock issued_{}, published_{};
  std::array<Clock, isa::kPipes> known_{};
  std::array<uint32_t, isa::kTokens> sets_{};
  std::unique_ptr<FlagState[]> flags_;
  std::map<uint32_t, EarlierSet> earlier_sets_;  // By token.
};

}  // namespace ascsim::check
