// Tilings that are fixed when the kernel compiles (Matmul-Kernel侧接口/GetMatmulApiTiling.md).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/api/matmul/config.h"
#include "ascsim/api/matmul/residency.h"

#define ASCSIM_OPEN_FIELD(type, name) type name = -1;

// A field of -1 comes from the tiling that the kernel passes at run time.
struct MatmulApiStaticTiling {
  ASCSIM_FIELDS_TCubeTiling(ASCSIM_OPEN_FIELD);
  MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

namespace Impl {
inline constexpr int32_t L1_SIZE = ASCSIM_FEATURE(l1_bytes);
inline constexpr int32_t QUEUE_DEPTH = 1;
}  // namespace Impl

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG, int32_t l1Size = Impl::L1_SIZE) {
  MatmulApiStaticTiling fixed;
  fixed.cfg = mmCFG;
  if (mmCFG.basicM == 0 || mmCFG.basicN == 0 || mmCFG.basicK == 0) return fixed;
  fixed.baseM = static_cast<int32_t>(mmCFG.basicM);
  fixed.baseN = static_cast<int32_t>(mmCFG.basicN);
  fixed.baseK = static_cast<int32_t>(mmCFG.basicK);
  if (mmCFG.singleCoreM == 0 || mmCFG.singleCoreN == 0 || mmCFG.singleCoreK == 0) return fixed;

  tiling::TCubeTiling plan;
  plan.singleCoreM = fixed.singleCoreM = static_cast<int32_t>(mmCFG.singleCoreM);
  plan.singleCoreN = fixed.singleCoreN = static_cast<int32_t>(mmCFG.singleCoreN);
  plan.singleCoreK = fixed.singleCoreK = static_cast<int32_t>(mmCFG.singleCoreK);
  plan.baseM = fixed.baseM;
  plan.baseN = fixed.baseN;
  plan.baseK = fixed.baseK;
  plan.iterateOrder = fixed.iterateOrder = mmCFG.iterateOrder == IterateOrder::ORDER_N;
  fixed.isBias = mmCFG.enableSetBias;
  const auto a_bytes = static_cast<int64_t>(lower_::bytes_of<typename A_TYPE::T>(mmCFG.basicM * mmCFG.basicK));
  const auto b_bytes = static_cast<int64_t>(lower_::bytes_of<typename B_TYPE::T>(mmCFG.basicN * mmCFG.basicK));
  constexpr int64_t kBytesPerColumn = 12;  // A bias and a quantisation word.
  // If nothing fits, one block of each remains, and the kernel reports it with its sizes.
  plan.stepM = plan.stepN = plan.stepKa = plan.stepKb = plan.depthA1 = plan.depthB1 = 1;
  ascsim::matmul::share_l1(plan, a_bytes, b_bytes, l1Size - kBytesPerColumn * fixed.baseN);
  fixed.stepM = plan.stepM;
  fixed.stepN = plan.stepN;
  fixed.stepKa = plan.stepKa;
  fixed.stepKb = plan.stepKb;
  fixed.depthA1 = plan.depthA1;
  fixed.depthB1 = plan.depthB1;
  const int64_t c_bytes = int64_t{fixed.baseM} * fixed.baseN * ascsim::matmul::kAccumulatorBytes;
  fixed.dbL0A = 2 * a_bytes <= ASCSIM_FEATURE(l0a_bytes) ? 2 : 1;
  fixed.dbL0B = 2 * b_bytes <= ASCSIM_FEATURE(l0b_bytes) ? 2 : 1;
  fixed.dbL0C = 2 * c_bytes <= ASCSIM_FEATURE(l0c_bytes) ? 2 : 1;
  return fixed;
}

}  // namespace AscendC
