// LoadImageToLocal and its preprocessing, AIPP (矩阵搬入辅助配置接口).
#pragma once

#include "ascsim/api/cube/operand.h"

namespace AscendC {

enum class AippInputFormat : uint8_t { YUV420SP_U8 = 0, XRGB8888_U8 = 1, RGB888_U8 = 4, YUV400_U8 = 9 };

template <typename T>
struct AippPaddingParams {
  uint32_t paddingMode = 0;
  T paddingValueCh0 = 0, paddingValueCh1 = 0, paddingValueCh2 = 0, paddingValueCh3 = 0;
};
struct AippSwapParams {
  bool isSwapRB = false, isSwapUV = false, isSwapAX = false;
};
struct AippSingleLineParams {
  bool isSingleLineCopy = false;
};
struct AippDataTypeConvParams {
  uint8_t dtcMeanCh0 = 0, dtcMeanCh1 = 0, dtcMeanCh2 = 0;
  half dtcMinCh0 = 0, dtcMinCh1 = 0, dtcMinCh2 = 0;
  half dtcVarCh0 = 1, dtcVarCh1 = 1, dtcVarCh2 = 1;
  uint32_t dtcRoundMode = 0;
};
template <typename T>
struct AippChannelPaddingParams {
  uint32_t cPaddingMode = 0;
  T cPaddingValue = 0;
};
struct AippColorSpaceConvParams {
  bool isEnableCsc = false;
  int16_t cscMatrixR0C0 = 0, cscMatrixR0C1 = 0, cscMatrixR0C2 = 0, cscMatrixR1C0 = 0, cscMatrixR1C1 = 0;
  int16_t cscMatrixR1C2 = 0, cscMatrixR2C0 = 0, cscMatrixR2C1 = 0, cscMatrixR2C2 = 0;
  uint8_t cscBiasIn0 = 0, cscBiasIn1 = 0, cscBiasIn2 = 0, cscBiasOut0 = 0, cscBiasOut1 = 0, cscBiasOut2 = 0;
};

template <typename T>
struct AippParams {
  AippPaddingParams<T> paddingParams;
  AippSwapParams swapParams;
  AippSingleLineParams singleLineParams;
  AippDataTypeConvParams dtcParams;
  AippChannelPaddingParams<T> cPaddingParams;
  AippColorSpaceConvParams cscParams;
};

struct LoadImageToLocalParams {
  uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
  uint8_t topPadSize = 0, botPadSize = 0;
  uint16_t leftPadSize = 0, rightPadSize = 0;
  uint8_t sid = 0;
};

}  // namespace AscendC

namespace ascsim::lowering {

// `config` holds the padding values as numbers of type `result`.
void set_image_source(const isa::Address& first, const isa::Address& second, AscendC::AippInputFormat format,
                      isa::DType result, const AscendC::AippParams<float>& config);
void load_image(const CubeOperand& dst, const AscendC::LoadImageToLocalParams& params, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, typename U>
void SetAippFunctions(const GlobalTensor<T>& src0, const GlobalTensor<T>& src1, AippInputFormat format,
                      const AippParams<U>& config) {
  const auto number = [](U value) { return static_cast<float>(value); };
  const AippPaddingParams<U>& pad = config.paddingParams;
  lower_::set_image_source(src0.address(), src1.address(), format, lower_::kDType<U>,
                           {{pad.paddingMode, number(pad.paddingValueCh0), number(pad.paddingValueCh1),
                             number(pad.paddingValueCh2), number(pad.paddingValueCh3)},
                            config.swapParams,
                            config.singleLineParams,
                            config.dtcParams,
                            {config.cPaddingParams.cPaddingMode, number(config.cPaddingParams.cPaddingValue)},
                            config.cscParams});
}
template <typename T, typename U>
void SetAippFunctions(const GlobalTensor<T>& src0, AippInputFormat format, const AippParams<U>& config) {
  SetAippFunctions(src0, GlobalTensor<T>(), format, config);
}

template <typename T>
void LoadImageToLocal(const LocalTensor<T>& dst, const LoadImageToLocalParams& loadDataParams, ASCSIM_SITE) {
  lower_::load_image(dst, loadDataParams, site);
}

}  // namespace AscendC
