// 高阶API/随机函数/PhiloxRandom.md
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
// Of a matrix of numbers whose rows are `stride` long, the first `column` of each row, packed.
struct PhiloxRandomParams {
  uint32_t stride, row, column;
};

}  // namespace AscendC

namespace ascsim::highlevel {

void generate_philox(const Invocation& call, const Tensor& dst, const uint32_t* key, const uint32_t* counter,
                     uint32_t rounds, const AscendC::PhiloxRandomParams& shape);

}  // namespace ascsim::highlevel

namespace AscendC {

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey, const PhiloxCounter& philoxCounter,
                  const PhiloxRandomParams& params, ASCSIM_SITE) {
  static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom takes 7 or 10 rounds [parameter-range]");
  highlevel_::generate_philox(ASCSIM_INVOKE(PhiloxRandom, LEFT), dstLocal, philoxKey, philoxCounter, Rounds, params);
}
template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey, const PhiloxCounter& philoxCounter,
                  uint16_t count, ASCSIM_SITE) {
  PhiloxRandom<Rounds>(dstLocal, philoxKey, philoxCounter, PhiloxRandomParams{count, 1, count}, site);
}

}  // namespace AscendC
