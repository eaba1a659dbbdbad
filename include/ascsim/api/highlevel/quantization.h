// Quantisation by tensor and by channel (高阶API/量化操作).
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace AscendC {

struct AscendQuantConfig {
  uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  uint32_t m, n, calCount;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC

namespace ascsim::highlevel {

// A scale or an offset: a tensor with an element for each channel, or one number.
struct Factor {
  Factor(float value) : number(value) {}
  template <typename T, typename = std::enable_if_t<lowering::kIsFloat16<T>>>
  Factor(T value) : number(value) {}
  // Bytes are a sharedTmpBuffer.
  template <typename T, typename = std::enable_if_t<!std::is_same_v<T, uint8_t>>>
  Factor(const AscendC::LocalTensor<T>& channels) : tensor(channels), shape(channels.GetShapeInfo()) {}

  Tensor tensor;
  AscendC::ShapeInfo shape;
  float number = 0;
};

// round(src * scale + offset), in half. `channels` and `offsets` count only if the scale is a tensor.
void quantize(const Invocation& call, const Tensor& dst, const Tensor& src, const Factor& scale, const Factor& offset,
              uint32_t channels, uint32_t count, uint32_t offsets = 0);
// src * scale, in float.
void dequantize(const Invocation& call, const Tensor& dst, const Tensor& src, const Factor& scale,
                AscendC::DequantParams shape, AscendC::DeQuantMode mode);
// The first `count` elements, as rows of the scale's length.
void dequantize(const Invocation& call, const Tensor& dst, const Tensor& src, const Factor& scale, uint32_t count);
// (src + offset) * scale. src is [k, n], or if `transposed` [n, k]; the factors may change every so many steps of k.
void antiquantize(const Invocation& call, const Tensor& dst, const Tensor& src, const Factor& offset,
                  const Factor& scale, uint32_t k, bool transposed, const AscendC::AntiQuantShapeInfo& shape);

struct Rescaling {
  enum class Policy : uint8_t { tensor, channel, token, group };
  Policy policy;
  bool groups_columns;  // Otherwise rows.
  bool adds_first;      // (src + offset) * scale, and not src * scale + offset.
  isa::Rounding rounding;
  uint32_t rows, columns, group;
};
// In float. An 8-bit or 4-bit result saturates.
void rescale(const Invocation& call, const Tensor& dst, const Tensor& src, const Factor& scale, const Factor& offset,
             const Rescaling& how);

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_FACTOR const highlevel_::Factor&
#define ASCSIM_QUANT(Form)                                                                                              \
  template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG> \
  void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, ASCSIM_SCRATCH(Form) ASCSIM_FACTOR scale, \
                   ASCSIM_FACTOR offset,
#define ASCSIM_DEQUANT                                                                                       \
  template <typename dstT, typename scaleT = float, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
  void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, ASCSIM_FACTOR scale,
#define ASCSIM_ANTIQUANT                                                       \
  template <typename InputDataType, typename OutputDataType, bool isTranspose> \
  void AscendAntiQuant(const LocalTensor<OutputDataType>& dst, const LocalTensor<InputDataType>& src,

// clang-format off
#define ASCSIM_QUANTIZATION_APIS(Form)                                                                                 \
  ASCSIM_QUANT(Form) ASCSIM_SITE) {                                                                                    \
    highlevel_::quantize(ASCSIM_INVOKE(AscendQuant, Form), dst, src, scale, offset,                                    \
                         config.scaleCount != 0 ? config.scaleCount : scale.tensor.size(),                             \
                         config.calcCount != 0 ? config.calcCount : src.GetSize());                                    \
  }                                                                                                                    \
  ASCSIM_QUANT(Form) uint32_t calCount, ASCSIM_SITE) {                                                                 \
    highlevel_::quantize(ASCSIM_INVOKE(AscendQuant, Form), dst, src, scale, offset, scale.tensor.size(), calCount);    \
  }                                                                                                                    \
  ASCSIM_QUANT(Form) uint32_t scaleCount, uint32_t calCount, ASCSIM_SITE) {                                            \
    highlevel_::quantize(ASCSIM_INVOKE(AscendQuant, Form), dst, src, scale, offset, scaleCount, calCount);             \
  }                                                                                                                    \
  ASCSIM_QUANT(Form) uint32_t scaleCount, uint32_t offsetCount, uint32_t calCount, ASCSIM_SITE) {                      \
    highlevel_::quantize(ASCSIM_INVOKE(AscendQuant, Form), dst, src, scale, offset, scaleCount, calCount,              \
                         offsetCount);                                                                                 \
  }                                                                                                                    \
  ASCSIM_DEQUANT ASCSIM_SCRATCH(Form) DequantParams params, ASCSIM_SITE) {                                             \
    highlevel_::dequantize(ASCSIM_INVOKE(AscendDequant, Form), dst, src, scale, params, mode);                         \
  }                                                                                                                    \
  ASCSIM_DEQUANT ASCSIM_SCRATCH(Form) uint32_t calCount, ASCSIM_SITE) {                                                \
    highlevel_::dequantize(ASCSIM_INVOKE(AscendDequant, Form), dst, src, scale, calCount);                             \
  }                                                                                                                    \
  ASCSIM_DEQUANT ASCSIM_SCRATCH(Form) ASCSIM_SITE) {                                                                   \
    highlevel_::dequantize(ASCSIM_INVOKE(AscendDequant, Form), dst, src, scale, src.GetSize());                        \
  }                                                                                                                    \
  ASCSIM_ANTIQUANT ASCSIM_FACTOR offset, ASCSIM_FACTOR scale, ASCSIM_SCRATCH(Form) uint32_t k,                         \
                   const AntiQuantShapeInfo& shape = {}, ASCSIM_SITE) {                                                \
    highlevel_::antiquantize(ASCSIM_INVOKE(AscendAntiQuant, Form), dst, src, offset, scale, k, isTranspose, shape);    \
  }
ASCSIM_BOTH_FORMS(ASCSIM_QUANTIZATION_APIS)

ASCSIM_ANTIQUANT ASCSIM_FACTOR scale, const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t k,
                 const AntiQuantShapeInfo& shape = {}, ASCSIM_SITE) {
  highlevel_::antiquantize(ASCSIM_INVOKE(AscendAntiQuant, GIVEN), dst, src, 0.0F, scale, k, isTranspose, shape);
}
// clang-format on
#undef ASCSIM_QUANTIZATION_APIS
#undef ASCSIM_ANTIQUANT
#undef ASCSIM_DEQUANT
#undef ASCSIM_QUANT
#undef ASCSIM_FACTOR

}  // namespace AscendC
