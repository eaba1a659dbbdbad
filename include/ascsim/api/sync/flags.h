// Synchronisation between the pipes of one core (同步控制/核内同步).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/api/system/support.h"
#include "ascsim/isa/buffers.h"
#include "ascsim/isa/rules.h"
#include "ascsim/isa/sync.h"

enum pipe_t { PIPE_S = 0, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0 = 0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using TEventID = int8_t;

// A value holds its two pipes, as isa::Pipe numbers them: the source in the high octal digit.
// clang-format off
enum class HardEvent : uint8_t {
  S_V = 001, S_MTE2 = 004, S_MTE3 = 005, S_FIX = 006,
  V_S = 010, V_V = 011, V_M = 012, V_MTE1 = 013, V_MTE2 = 014, V_MTE3 = 015, V_FIX = 016,
  M_S = 020, M_V = 021, M_MTE1 = 023, M_MTE2 = 024, M_FIX = 026,
  MTE1_S = 030, MTE1_V = 031, MTE1_M = 032, MTE1_MTE2 = 034, MTE1_MTE3 = 035, MTE1_FIX = 036,
  MTE2_S = 040, MTE2_V = 041, MTE2_M = 042, MTE2_MTE1 = 043, MTE2_MTE3 = 045, MTE2_FIX = 046,
  MTE3_S = 050, MTE3_V = 051, MTE3_MTE1 = 053, MTE3_MTE2 = 054, MTE3_FIX = 056,
  FIX_S = 060, FIX_V = 061, FIX_M = 062, FIX_MTE1 = 063, FIX_MTE2 = 064, FIX_MTE3 = 065, FIX_FIX = 066,
  MAX = 067,
};
// clang-format on

enum class MemDsbT : uint8_t { ALL = 0, DDR, UB, SEQ };

}  // namespace AscendC

namespace ascsim::lowering {

constexpr isa::Pipe pipe_of(pipe_t pipe) {
  return pipe == PIPE_FIX ? isa::Pipe::fix : pipe == PIPE_ALL ? isa::Pipe::all : static_cast<isa::Pipe>(pipe);
}

constexpr isa::Route route_of(AscendC::HardEvent event) {
  return {static_cast<isa::Pipe>(static_cast<int>(event) / 8), static_cast<isa::Pipe>(static_cast<int>(event) % 8)};
}

struct MutexIds {
  static constexpr char kKey = 0;
  uint32_t in_use;
};

// With a TPipe, its queues may hold any mutex that AllocMutexID has not given out (Lock.md).
inline void check_mutex_id(uint32_t id, Site site) {
  if (isa::core().pipe == nullptr || (isa::registers<MutexIds>().in_use >> id % 32 & 1) != 0) return;
  isa::warning(isa::Rule::flag_misuse, site,
               "mutex %u is not allocated, so a queue may use it too\n"
               "with a TPipe, take the id from AllocMutexID",
               id);
}

}  // namespace ascsim::lowering

// The compiler's own spellings.
inline void set_flag(pipe_t from, pipe_t to, int32_t id, ASCSIM_SITE) {
  ascsim::isa::set_flag(ascsim::lowering::pipe_of(from), ascsim::lowering::pipe_of(to), id, site);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id, ASCSIM_SITE) {
  ascsim::isa::wait_flag(ascsim::lowering::pipe_of(from), ascsim::lowering::pipe_of(to), id, site);
}
inline void pipe_barrier(pipe_t pipe, ASCSIM_SITE) {
  if (pipe == PIPE_S) {  // PipeBarrier(ISASI).md
    ascsim::isa::error(ascsim::isa::Rule::parameter_range, site,
                       "a barrier does not take PIPE_S\nleave it out: the scalar unit keeps its own order");
  }
  if (ascsim::isa::must_announce()) ascsim::isa::barrier(ascsim::lowering::pipe_of(pipe), site);
}

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t eventID, ASCSIM_SITE) {
  isa_::set_flag(lower_::route_of(event).producer, lower_::route_of(event).consumer, eventID, site);
}
template <HardEvent event>
void WaitFlag(int32_t eventID, ASCSIM_SITE) {
  isa_::wait_flag(lower_::route_of(event).producer, lower_::route_of(event).consumer, eventID, site);
}

template <pipe_t pipe>
void PipeBarrier(ASCSIM_SITE) {
  pipe_barrier(pipe, site);
}

// It orders the scalar unit's own accesses.
template <MemDsbT arg0>
void DataSyncBarrier(ASCSIM_SITE) {
  const isa_::ApiScope scope("DataSyncBarrier", site);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  isa_::barrier(isa_::Pipe::scalar, site);
}

template <pipe_t src, pipe_t dst>
class TQueSync {
 public:
  void SetFlag(TEventID id, ASCSIM_SITE) { set_flag(src, dst, id, site); }
  void WaitFlag(TEventID id, ASCSIM_SITE) { wait_flag(src, dst, id, site); }
};

using MutexID = uint8_t;

class Mutex {
 public:
  template <pipe_t pipe>
  static void Lock(MutexID id, ASCSIM_SITE) {
    if (isa_::must_announce()) lower_::check_mutex_id(id, site);
    isa_::lock_mutex(lower_::pipe_of(pipe), id, site);
  }
  template <pipe_t pipe>
  static void Unlock(MutexID id, ASCSIM_SITE) {
    isa_::unlock_mutex(lower_::pipe_of(pipe), id, site);
  }
};

inline MutexID AllocMutexID(ASCSIM_SITE) {
  constexpr int kUserMutexes = 28;
  lower_::expect_api("AllocMutexID", site);
  uint32_t& in_use = isa_::registers<lower_::MutexIds>().in_use;
  const int id = __builtin_ctz(~in_use);
  if (id >= kUserMutexes) isa_::trap(isa_::Rule::flag_misuse, site, "all %d mutex ids are in use", kUserMutexes);
  in_use |= 1U << id;
  return static_cast<MutexID>(id);
}
inline void ReleaseMutexID(MutexID id) { isa_::registers<lower_::MutexIds>().in_use &= ~(1U << (id % 32)); }

}  // namespace AscendC
