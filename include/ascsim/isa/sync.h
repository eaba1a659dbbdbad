// Synchronisation between pipes and between cores.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

inline constexpr uint32_t kEventIds = 8;
inline constexpr uint32_t kMaxBuffers = 256;  // Live on one core.
inline constexpr uint32_t kMutexes = 32;

// A token names one flag of a core: first the user's, then two for each buffer of a queue, then the mutexes.
inline constexpr uint32_t kQueueTokens = kPipes * kPipes * kEventIds;
inline constexpr uint32_t kMutexTokens = kQueueTokens + 2 * kMaxBuffers;
inline constexpr uint32_t kTokens = kMutexTokens + kMutexes;

// Kind::set runs on `from` and Kind::wait on `to`. The nth wait on a token matches its nth set.
struct Flag : Record {
  Pipe from, to;
  uint16_t token;
  // A wait of a queue or a mutex knows its set, by its place in the order of issue. 0 if that set had no record.
  uint64_t set_sequence;
  // Of a user's set: the token of a queue's flag that is already set under the same event id, or 0.
  uint16_t same_id = 0;

  // Of the user's flag or of the mutex.
  uint32_t id() const { return token < kQueueTokens ? token % kEventIds : token - kMutexTokens; }
};
void set_flag(Pipe from, Pipe to, int32_t event_id, Site site);
void wait_flag(Pipe from, Pipe to, int32_t event_id, Site site);

// A mutex lowers to flags: a lock waits for the previous unlock.
void lock_mutex(Pipe pipe, uint32_t id, Site site);
void unlock_mutex(Pipe pipe, uint32_t id, Site site);

// On Pipe::all the scalar unit waits for every pipe.
struct Barrier : Record {};
void barrier(Pipe pipe, Site site);

// A meeting point of cores. Each round takes one signal from each of `senders` cores and then lets one wait pass
// on each of `receivers` cores. Where either number is 1, any core may play that part in any round.
struct Channel {
  uint64_t key;  // The address of a workspace, or library_key().
  uint32_t senders, receivers;
};
// A key that is no address. Families 0 to 7 are the machine's.
constexpr uint64_t library_key(uint8_t family, uint32_t group, uint16_t index) {
  return uint64_t{1} << 63 | uint64_t{family} << 48 | uint64_t{group} << 16 | index;
}

// Kind::signal and Kind::await. What a signal's pipe had issued happens before what follows each wait of its round.
// Pipe::scalar awaits hold up the whole core.
struct Crossing : Record {
  mutable Channel channel;
  mutable uint64_t round;
  int32_t flag_id;  // Of a hardware flag, or -1. The machine finds the channel of such a wait.
};
void signal(const char* api, Pipe pipe, const Channel& channel, Site site);
void await(const char* api, Pipe pipe, const Channel& channel, Site site);

// The hardware's cross-core flags, in the documented modes 0, 1, 2 and 4.
void cross_core_set(uint32_t mode, Pipe pipe, uint32_t flag_id, Site site);
void cross_core_wait(uint32_t mode, Pipe pipe, uint32_t flag_id, Site site);
// On the chip `api` uses these flags of modes 0 to 2 itself: within this call, or if `lasting` from now on.
// Call it outside any ApiScope, since findings stand at the kernel's own use of a flag.
void reserve_cross_core_flags(const char* api, uint32_t first, uint32_t last, bool lasting);

// The chip's software barriers work in memory. Ours use channels, and only check that memory. Call these in the
// barrier's ApiScope.
struct BarrierMemory {
  Address workspace;
  uint64_t begin, end;  // The bytes of it that this call uses.
  uint32_t alignment = 1;
};
// Checks its size and place. What a local one held is undefined afterwards.
void use_barrier_memory(const BarrierMemory& memory);
// Call it after the wait, since until then other cores may be clearing the workspace.
void expect_cleared(const BarrierMemory& memory);

}  // namespace ascsim::isa
