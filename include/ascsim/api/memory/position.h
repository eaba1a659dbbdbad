// Logical positions, and the memories behind them (api/SIMD-API/通用说明和约束.md).
#pragma once

#include "ascsim/api/language/types.h"

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition pos) {
  constexpr bool kFirstGeneration = !ASCSIM_FEATURE(fixpipe);
  switch (pos) {
    case TPosition::GM:
      return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::TSCM:
      return Hardware::L1;
    case TPosition::A2:
      return Hardware::L0A;
    case TPosition::B2:
      return Hardware::L0B;
    case TPosition::C1:
      return ASCSIM_FEATURE(c1_in_ub) ? Hardware::UB : Hardware::L1;
    case TPosition::C2:
      return kFirstGeneration ? Hardware::L0C : Hardware::BIAS;
    case TPosition::CO1:
      return Hardware::L0C;
    case TPosition::CO2:
      return kFirstGeneration ? Hardware::UB : Hardware::GM;
    case TPosition::SPM:
      return kFirstGeneration ? Hardware::L1 : Hardware::GM;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL:
      return Hardware::FIXBUF;
    default:
      return Hardware::UB;
  }
}

}  // namespace AscendC

namespace ascsim::lowering {

// isa::Space has the order of Hardware.
constexpr isa::Space space_of(AscendC::TPosition position) {
  return static_cast<isa::Space>(AscendC::GetPhyType(position));
}

}  // namespace ascsim::lowering
