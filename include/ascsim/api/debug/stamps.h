// Marks for the card's profiler (基础API/调试接口/性能统计, api/Utils-API/调测接口). They change no result, and only
// PrintTimeStamp leaves a trace here.
#pragma once

#include "ascsim/api/debug/printf.h"
#include "ascsim/api/sync/flags.h"
#include "ascsim/api/system/state.h"

template <typename Settings = void>
void asc_time_stamp([[maybe_unused]] uint32_t desc_id) {
  if constexpr (ascsim::lowering::kPrintsStamps<Settings>) {
    ascsim::lowering::print<Settings>("descId is %u, rsv is 0, timeStamp is %ld, pcPtr is %ld, entry is 0.\n", desc_id,
                                      AscendC::GetSystemCycle(), AscendC::GetProgramCounter());
  }
}
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t /*idx*/) {}
template <pipe_t pipe, uint16_t idx>
void asc_mark_stamp() {}

#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {

template <typename Settings = void>
void PrintTimeStamp(uint32_t descId) {
  asc_time_stamp<Settings>(descId);
}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
template <pipe_t pipe>
void MarkStamp(uint16_t index, ASCSIM_SITE) {
  lower_::expect_api("MarkStamp", site);
  if (index > 255)
    isa_::warning(isa_::Rule::parameter_range, site, "the index of MarkStamp is %u, and must be below 256", index);
}
template <pipe_t pipe, uint16_t index>
void MarkStamp(ASCSIM_SITE) {
  MarkStamp<pipe>(index, site);
}

}  // namespace AscendC
