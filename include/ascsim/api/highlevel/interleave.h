// Memory矢量计算/数据重排（ISASI）/Interleave.md and DeInterleave.md.
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace ascsim::highlevel {

// Between two tensors of `count` elements and the two halves of their elements in turn.
void interleave(const Invocation& call, bool inverse, const Tensor& dst0, const Tensor& dst1, const Tensor& src0,
                const Tensor& src1, int32_t count);

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_INTERLEAVE(Name, inverse)                                                        \
  template <typename T>                                                                         \
  void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0, \
            const LocalTensor<T>& src1, int32_t count, ASCSIM_SITE) {                           \
    highlevel_::interleave(ASCSIM_INVOKE(Name, LEFT), inverse, dst0, dst1, src0, src1, count);  \
  }
ASCSIM_INTERLEAVE(Interleave, false)
ASCSIM_INTERLEAVE(DeInterleave, true)
#undef ASCSIM_INTERLEAVE

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t srcCount,
                  ASCSIM_SITE) {
  highlevel_::interleave(ASCSIM_INVOKE(DeInterleave, LEFT), true, dst0, dst1, src, {}, srcCount);
}

}  // namespace AscendC
