// A core's pipes. An instruction executes at issue, unless its pipe is parked behind a wait that is not yet satisfied.
#pragma once

#include <array>
#include <bitset>
#include <list>
#include <vector>

#include "ascsim/isa/sync.h"

namespace ascsim::machine {

using Executor = void (*)(const isa::Record&);

// The record that is executing, so that a fault can name its line.
extern __thread const isa::Record* executing_record __attribute__((tls_model("initial-exec")));

class ParkedRecord {
 public:
  ParkedRecord(const isa::Record& record, size_t size, Executor executor);
  const isa::Record& record() const { return *reinterpret_cast<const isa::Record*>(storage_.data()); }
  Executor execute;

 private:
  std::vector<uint64_t> storage_;
};

struct Pipes {
  // The chip's queues are finite too: beyond this the scalar unit stalls.
  static constexpr size_t kQueueDepth = 1024;

  uint32_t parked = 0;  // A bit for each pipe whose queue is not empty.
  uint64_t issued = 0;
  std::array<uint32_t, isa::kQueueTokens> flags{};  // The user's sets that no wait has taken.
  std::bitset<isa::kQueueTokens> shares_id;         // With a queue, as has been reported.
  std::array<std::list<ParkedRecord>, isa::kPipes> queues;

  struct Mutex {
    isa::Pipe last_holder;
    bool locked, used;
    uint64_t unlock_sequence;
  };
  std::array<Mutex, isa::kMutexes> mutexes{};

  static constexpr uint32_t bit(isa::Pipe pipe) { return 1U << static_cast<int>(pipe); }
};

struct Core;

// A set or a wait, on the full path. Queues and mutexes need none while nothing listens or is parked, since their
// sets always come first.
void issue_flag(const isa::Flag& flag);

inline isa::Flag make_flag(const char* api, isa::Kind kind, isa::Pipe from, isa::Pipe to, uint32_t token,
                           isa::Site site, uint64_t set_sequence = 0) {
  return {{kind, kind == isa::Kind::set ? from : to, isa::Unit::both, {}, {}, false, api, site},
          from,
          to,
          static_cast<uint16_t>(token),
          set_sequence};
}

// The scalar unit waits until the pipes in the mask have nothing parked.
void drain(Core& core, uint32_t pipes, isa::Site site);

// The scalar unit waits for the parked records that touch these bytes, where automatic synchronisation would.
void drain_conflicts(Core& core, const isa::Address& at, uint32_t bytes, bool write, isa::Site site);

}  // namespace ascsim::machine
