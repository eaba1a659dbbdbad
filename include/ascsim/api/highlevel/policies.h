// dav-3510's quantisation by tensor, channel, token or group (高阶API/量化操作/Quantize.md and its neighbours).
#pragma once

#include "ascsim/api/highlevel/quantization.h"
#include "ascsim/api/vector/cast.h"

namespace AscendC {

#define ASCSIM_POLICIES(Name, ...)                                                  \
  enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
  struct Name##Config {                                                             \
    Name##Policy policy;                                                            \
    bool hasOffset = false;                                                         \
    __VA_ARGS__                                                                     \
    int32_t kDim = 1;                                                               \
  };                                                                                \
  struct Name##Params {                                                             \
    uint32_t m, n, groupSize = 0;                                                   \
  };
ASCSIM_POLICIES(Quantize, RoundMode roundMode = RoundMode::CAST_RINT;)
ASCSIM_POLICIES(Dequantize, )
ASCSIM_POLICIES(AntiQuantize, )
#undef ASCSIM_POLICIES

}  // namespace AscendC

namespace ascsim::highlevel {

template <typename Config, typename Params>
Rescaling rescaling_of(const Config& config, const Params& params, bool adds_first,
                       AscendC::RoundMode rounding = AscendC::RoundMode::CAST_RINT) {
  return {static_cast<Rescaling::Policy>(config.policy),
          config.kDim != 0,
          adds_first,
          static_cast<isa::Rounding>(rounding),
          params.m,
          params.n,
          params.groupSize};
}

// An offset that is not in use may be anything.
template <bool kUsed, typename Offset>
Factor offset_of([[maybe_unused]] const Offset& offset) {
  if constexpr (kUsed) return offset;
  return 0.0F;
}

}  // namespace ascsim::highlevel

namespace AscendC {

// `...` is the parameters between srcTensor and params.
#define ASCSIM_RESCALE(Name, Form, adds_first, rounding, ...)                                            \
  template <const Name##Config& config, typename DstT, typename SrcT, typename ScaleT, typename OffsetT> \
  void Name(const LocalTensor<DstT>& dstTensor, const LocalTensor<SrcT>& srcTensor,                      \
            __VA_ARGS__ const Name##Params& params, ASCSIM_SITE) {                                       \
    highlevel_::rescale(ASCSIM_INVOKE(Name, Form), dstTensor, srcTensor, scale,                          \
                        highlevel_::offset_of<config.hasOffset>(offset),                                 \
                        highlevel_::rescaling_of(config, params, adds_first, rounding));                 \
  }
#define ASCSIM_FACTORS_ const ScaleT &scale, const OffsetT &offset,
#define ASCSIM_RESCALING_APIS(Form)                                                                   \
  ASCSIM_RESCALE(Quantize, Form, false, config.roundMode, ASCSIM_SCRATCH(Form) ASCSIM_FACTORS_)       \
  ASCSIM_RESCALE(Dequantize, Form, false, RoundMode::CAST_RINT, ASCSIM_FACTORS_ ASCSIM_SCRATCH(Form)) \
  ASCSIM_RESCALE(AntiQuantize, Form, true, RoundMode::CAST_RINT, ASCSIM_FACTORS_ ASCSIM_SCRATCH(Form))
ASCSIM_BOTH_FORMS(ASCSIM_RESCALING_APIS)
#undef ASCSIM_RESCALING_APIS
#undef ASCSIM_FACTORS_
#undef ASCSIM_RESCALE

}  // namespace AscendC
