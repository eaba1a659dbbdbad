// LoadData and its relatives: whole fractals into L1, L0A and L0B.
#pragma once

#include "ascsim/api/cube/load_params.h"
#include "ascsim/api/cube/operand.h"

namespace ascsim::lowering {

void load_2d(const CubeOperand& dst, const isa::Address& src, const AscendC::LoadData2DParams& params, Site site);
void load_2d(const CubeOperand& dst, const isa::Address& src, const AscendC::LoadData2DParamsV2& params, Site site);
void load_transposed(const CubeOperand& dst, const isa::Address& src, const AscendC::LoadData2dTransposeParams& params,
                     Site site);
void load_transposed(const CubeOperand& dst, const isa::Address& src,
                     const AscendC::LoadData2dTransposeParamsV2& params, Site site);
void load_sparse(const CubeOperand& dst, const isa::Address& src, const isa::Address& index,
                 const AscendC::LoadData2DParams& params, Site site);

// The 3D loads take the image and the padding value from registers.
void set_image(const ImageFields& image, bool right);
void set_image_padding(uint32_t pattern);
void load_3d(const char* api, const CubeOperand& dst, const isa::Address& src, const FilterFields& filter,
             const WindowFields& window, Site site);
void load_3d(const CubeOperand& dst, const isa::Address& src, const FilterFields& filter, const FetchFields& fetch,
             Site site);
void load_3d(const CubeOperand& dst, const isa::Address& src, const AscendC::LoadData3DParamsV2Pro& params, Site site);

template <typename Params>
void set_image_registers(const AscendC::IsResetLoad3dConfig& config, const Params& params, bool right) {
  if (config.isSetFMatrix) set_image(params, right);
  if (config.isSetPadding) set_image_padding(pattern_of(params.padValue));
}

void fill(const char* api, const CubeOperand& dst, uint16_t repeats, uint16_t blocks, uint16_t gap, uint32_t pattern,
          Site site);
void broadcast_to_result(const CubeOperand& dst, const isa::Address& src, int32_t bursts, uint8_t length,
                         uint8_t src_gap, uint8_t dst_gap, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams, site);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams, site);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams, site);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams, site);
}

template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV1<U>& loadDataParams,
              ASCSIM_SITE) {
  lower_::expect_element<T, U>();
  lower_::set_image_registers(defaultConfig, loadDataParams, false);
  lower_::load_3d(dst, src.address(), loadDataParams, loadDataParams, site);
}
template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& loadDataParams,
              ASCSIM_SITE) {
  lower_::expect_element<T, U>();
  lower_::set_image_registers(defaultConfig, loadDataParams, loadDataParams.fMatrixCtrl);
  lower_::load_3d("LoadData", dst, src.address(), loadDataParams, loadDataParams, site);
}
template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<U>& loadDataParams, ASCSIM_SITE) {
  lower_::expect_element<T, U>();
  lower_::set_image_registers(defaultConfig, loadDataParams, loadDataParams.fMatrixCtrl);
  lower_::load_3d("LoadDataWithStride", dst, src.address(), loadDataParams, loadDataParams, site);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& loadDataParams,
              ASCSIM_SITE) {
  lower_::load_3d(dst, src.address(), loadDataParams, site);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& loadDataParams, ASCSIM_SITE) {
  lower_::load_transposed(dst, src.address(), loadDataParams, site);
}
// A template on the parameters too, so that a braced list still means the first version.
template <typename T, typename Params, std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& loadDataParams,
                           ASCSIM_SITE) {
  lower_::load_transposed(dst, src.address(), loadDataParams, site);
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2dParams& loadDataParam, ASCSIM_SITE) {
  lower_::load_sparse(dst, src.address(), idx.address(), loadDataParam, site);
}

template <typename T, typename U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params, ASCSIM_SITE) {
  lower_::expect_element<T, U>();
  lower_::fill("Fill", dst, params.repeatTimes, params.blockNum, params.dstGap, lower_::pattern_of(params.initValue),
               site);
}
template <typename T, typename U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params, ASCSIM_SITE) {
  lower_::expect_element<T, U>();
  lower_::fill("InitConstValue", dst, params.repeatTimes, params.blockNum, params.dstGap,
               lower_::pattern_of(params.initValue), site);
}

template <typename T, typename U>
void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount, uint8_t blockLen,
                      uint8_t srcGap, uint8_t dstGap, ASCSIM_SITE) {
  lower_::broadcast_to_result(dst, src.address(), blockCount, blockLen, srcGap, dstGap, site);
}

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode) {
  lower_::set_image({padList, l1H, l1W}, fmatrixMode == FmatrixMode::FMATRIX_RIGHT);
}
template <typename T>
void SetLoadDataPaddingValue(const T padValue) {
  lower_::set_image_padding(lower_::pattern_of(padValue));
}
void SetLoadDataBoundary(uint32_t boundaryValue);
void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams);
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams) {
  SetLoadDataRepeat(repeatParams);
}

}  // namespace AscendC
