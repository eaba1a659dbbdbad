// dav-3510's packed parameters for LoadData, SetFmatrix and Mmad. Here each wraps the ordinary ones.
#pragma once

#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/cube/mmad.h"

#if ASCSIM_FEATURE(packed_cube_params)

#define ASCSIM_ACCESSORS(Name, field)                                    \
  void Set##Name(decltype(fields.field) value) { fields.field = value; } \
  auto Get##Name() const { return fields.field; }

namespace AscendC {

struct Load2DBitModeParam {
  LoadData2DParamsV2 fields;

  Load2DBitModeParam() = default;
  Load2DBitModeParam(const LoadData2DParamsV2& params) : fields(params) {}
  ASCSIM_ACCESSORS(MStartPosition, mStartPosition)
  ASCSIM_ACCESSORS(KStartPosition, kStartPosition)
  ASCSIM_ACCESSORS(MStep, mStep)
  ASCSIM_ACCESSORS(KStep, kStep)
  ASCSIM_ACCESSORS(SrcStride, srcStride)
  ASCSIM_ACCESSORS(DstStride, dstStride)
  ASCSIM_ACCESSORS(IfTranspose, ifTranspose)
};

struct Load3DBitModeParam {
  LoadData3DParamsV2<uint8_t> fields;

  Load3DBitModeParam() = default;
  template <typename T>
  Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
    static_cast<lower_::FilterFields&>(fields) = params;
    static_cast<lower_::WindowFields&>(fields) = params;
  }
  ASCSIM_ACCESSORS(KExtension, kExtension)
  ASCSIM_ACCESSORS(MExtension, mExtension)
  ASCSIM_ACCESSORS(KStartPt, kStartPt)
  ASCSIM_ACCESSORS(MStartPt, mStartPt)
  ASCSIM_ACCESSORS(StrideW, strideW)
  ASCSIM_ACCESSORS(StrideH, strideH)
  ASCSIM_ACCESSORS(FilterW, filterW)
  ASCSIM_ACCESSORS(FilterH, filterH)
  ASCSIM_ACCESSORS(DilationFilterW, dilationFilterW)
  ASCSIM_ACCESSORS(DilationFilterH, dilationFilterH)
  ASCSIM_ACCESSORS(FilterSizeW, filterSizeW)
  ASCSIM_ACCESSORS(FilterSizeH, filterSizeH)
  ASCSIM_ACCESSORS(Transpose, enTranspose)
  ASCSIM_ACCESSORS(FMatrixCtrl, fMatrixCtrl)
  ASCSIM_ACCESSORS(ChannelSize, channelSize)
};

struct SetFMatrixBitModeParams {
  lower_::ImageFields fields;

  SetFMatrixBitModeParams() = default;
  template <typename T>
  SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) : fields(params) {}
  ASCSIM_ACCESSORS(L1H, l1H)
  ASCSIM_ACCESSORS(L1W, l1W)
  void SetPadList(const uint8_t padList[PAD_SIZE]) { fields = {padList, fields.l1H, fields.l1W}; }
};

struct MmadBitModeParams {
  MmadParams fields;

  MmadBitModeParams() = default;
  MmadBitModeParams(const MmadParams& params) : fields(params) {}
  operator const MmadParams&() const { return fields; }
  ASCSIM_ACCESSORS(M, m)
  ASCSIM_ACCESSORS(K, k)
  ASCSIM_ACCESSORS(N, n)
  ASCSIM_ACCESSORS(UnitFlag, unitFlag)
  ASCSIM_ACCESSORS(DisableGemv, disableGemv)
  ASCSIM_ACCESSORS(CmatrixSource, cmatrixSource)
  ASCSIM_ACCESSORS(CmatrixInitVal, cmatrixInitVal)
};

template <TPosition Dst, TPosition Src, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams.fields, site);
}

template <TPosition Dst, TPosition Src, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_3d("LoadData", dst, src.address(), loadDataParams.fields, loadDataParams.fields, site);
}

inline void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode) {
  lower_::set_image(param.fields, fmatrixMode == FmatrixMode::FMATRIX_RIGHT);
}

}  // namespace AscendC

#undef ASCSIM_ACCESSORS
#endif
