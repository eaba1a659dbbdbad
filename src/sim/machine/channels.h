// The meeting points of a launch's cores. Everything here runs under the scheduler's lock.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "ascsim/isa/sync.h"

namespace ascsim::machine {

struct Core;

class Channels {
 public:
  // Gives a signal its round, before listeners see it.
  void claim_signal(Core& core, const isa::Crossing& signal);
  // Returns how many complete rounds some receiver has yet to take.
  size_t deliver(Core& core, const isa::Crossing& signal);

  // Gives a wait its channel and round, if that round is complete. Otherwise its completion will wake the core.
  bool try_take(Core& core, const isa::Crossing& await);
  // Counts completed rounds, so that a core can tell whether it missed one on its way to sleep.
  uint64_t completions() const { return completions_; }

  struct Progress {
    uint32_t arrived = 0, expected = 0;
  };
  // Of the round that a wait is stuck on; zeros if nobody has signalled.
  Progress progress(const Core& core, const isa::Crossing& await);

 private:
  struct Round {
    uint32_t arrived = 0, taken = 0;
    uint64_t epoch = 0;  // The latest among its senders.
    uint64_t completion = 0;
  };
  // Counts each core's rounds, or everybody's together where one core at a time plays the part.
  class Counts {
   public:
    uint64_t& of(const Core& core, uint32_t players);

   private:
    std::vector<uint64_t> counts_;
  };
  struct State {
    uint64_t first_round = 0;
    std::deque<Round> rounds;
    Counts signalled, taken;
    std::vector<Core*> waiters;

    Round& round(uint64_t number);
  };

  std::unordered_map<uint64_t, State> states_;
  uint64_t completions_ = 0;
};

}  // namespace ascsim::machine
