// Races between the SIMT threads of a block. Each word remembers its last store and its first load since the threads
// last met, in a table where a word may push out another: that loses a race, and never invents one.
#pragma once

#include <array>
#include <vector>

#include "sim/check/reporter.h"
#include "sim/isa/vector_functions.h"

namespace ascsim::check {

class ThreadRaces {
 public:
  using Touch = isa::FunctionWatcher::Touch;
  using Manner = isa::FunctionWatcher::Manner;

  void begin(Reporter& reporter, const isa::CoreState& core);
  void end() { settle_rewrite(); }
  void touch(const Touch& touch, isa::Space space, Manner manner, uint32_t thread);
  uint32_t harmless_part(const isa::ThreadWalk& walk);
  void walked(const isa::ThreadWalk& walk);
  void warps_met(uint32_t first, uint32_t count);
  void fenced(uint32_t thread);

 private:
  static constexpr uint32_t kWarps = isa::kMaxThreads / isa::kWarpLanes;
  static constexpr size_t kLocalWords = 1 << 16, kGlobalWords = 1 << 12;

  struct Last {
    uint32_t time;
    uint16_t thread;
    uint8_t bytes;  // Of the word, as bits.
    Manner manner;
    const isa::Source* source;
  };
  struct Word {
    uintptr_t address;
    Last store, load;
  };
  // Two threads may store the same value. That is known only once the second store has happened.
  struct Rewrite {
    const uint8_t* at = nullptr;
    uint8_t before[4];
    Last earlier, later;
    isa::Space space;
  };

  // A walk that the table has not heard of. It is entered only once something comes near that could race with it.
  struct Unentered {
    isa::ThreadWalk walk;
    const uint8_t* end;

    bool concerns(const uint8_t* first, const uint8_t* last, bool store) const {
      return (store || walk.stores) && first < end && walk.first < last;
    }
  };

  // Around the words that have been entered since the block last met.
  struct Entered {
    const uint8_t *begin = nullptr, *end = nullptr;

    uint64_t distance_to(const uint8_t* at) const { return at < begin ? begin - at : at > end ? at - end : 0; }
  };

  void note_entered(const uint8_t* begin, const uint8_t* end, bool store);
  void meet_as_block();
  template <typename Visit>
  bool for_each_word(const uint8_t* at, uint32_t bytes, isa::Space space, Visit&& visit);
  void enter(Word& word, uintptr_t address, const Last& now) const;
  template <typename Condition>
  void enter_walks(Condition&& condition);
  void enter_all_walks();
  bool conflicts(const Last& earlier, const Last& now) const;
  void settle_rewrite();
  void report(const Last& earlier, const Last& now, const uint8_t* at, isa::Space space);

  Reporter* reporter_ = nullptr;
  const isa::CoreState* core_ = nullptr;
  // Accesses up to these times come before everything later: of the whole block, and of two warps.
  uint32_t time_ = 0, block_met_ = 0;
  std::array<std::array<uint32_t, kWarps>, kWarps> warps_met_ = {};
  std::array<uint32_t, isa::kMaxThreads> fenced_at_ = {}, polled_at_ = {};
  std::array<Word, kLocalWords + kGlobalWords> words_ = {};
  Rewrite rewrite_;
  std::vector<Unentered> walks_;
  std::array<std::array<Entered, 8>, 2> entered_;  // Of loads and of stores.
};

}  // namespace ascsim::check
