// The CTRL register (基础API/特殊寄存器访问), and Async (基础API/工具接口/执行模式).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/api/system/support.h"

namespace ascsim::lowering {

struct BitField {
  int low, high;
  constexpr uint64_t mask() const { return ~uint64_t{0} >> (63 - high + low) << low; }
};

template <int low, int high>
constexpr BitField control_field() {
  static_assert(0 <= low && low <= high && high <= 63, "the bits of CTRL are 0 to 63, the lower first");
  return {low, high};
}

// CTRL is a view of the core's atomic and overflow modes.
int64_t read_control(BitField field);
void write_control(BitField field, int64_t value, Site site);
// SetCtrlSpr, which reaches fewer bits than the C interface does.
void set_control_field(BitField field, int64_t value, Site site);
void reset_control(BitField field, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(ASCSIM_SITE) {
  lower_::expect_api("GetCtrlSpr", site);
  return lower_::read_control(lower_::control_field<startBit, endBit>());
}
template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, ASCSIM_SITE) {
  lower_::set_control_field(lower_::control_field<startBit, endBit>(), value, site);
}
template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(ASCSIM_SITE) {
  lower_::reset_control(lower_::control_field<startBit, endBit>(), site);
}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto funPtr, class... Args>
void Async(Args... args) {
  if (isa_::core().has(engine == EngineType::AIC ? isa_::Unit::cube : isa_::Unit::vector)) funPtr(args...);
}

}  // namespace AscendC
