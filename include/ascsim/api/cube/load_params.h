// The parameters of LoadData and its relatives (矩阵计算的搬入, 矩阵搬入辅助配置接口).
#pragma once

#include "ascsim/api/language/types.h"

namespace AscendC {

inline constexpr int32_t PAD_SIZE = 4;

struct LoadData2DParams {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;

  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t stream, uint16_t gap,
                             bool transpose, uint8_t backwards)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(stream),
        dstGap(gap),
        ifTranspose(transpose),
        addrMode(backwards) {}
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0, kStartPosition = 0;
  uint16_t mStep = 0, kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;

  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mCount, uint16_t kCount, int32_t from,
                               uint16_t to, bool transpose, uint8_t stream)
      : mStartPosition(mStart),
        kStartPosition(kStart),
        mStep(mCount),
        kStep(kCount),
        srcStride(from),
        dstStride(to),
        ifTranspose(transpose),
        sid(stream) {}
};

struct LoadData2dTransposeParams {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
  uint8_t addrMode = 0;

  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                      uint16_t fractalGap, uint8_t backwards = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        addrMode(backwards) {}
};

struct LoadData2dTransposeParamsV2 {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
  uint8_t addrMode = 0;

  constexpr LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                        uint16_t fractalGap, uint16_t srcFractalGap, uint8_t backwards = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractalGap),
        srcFracGap(srcFractalGap),
        addrMode(backwards) {}
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT = 0, FMATRIX_RIGHT = 1 };

}  // namespace AscendC

namespace ascsim::lowering {

// What the parameters of the 3D loads hold whatever the element type.
struct ImageFields {
  uint8_t padList[AscendC::PAD_SIZE] = {};  // Left, right, top, bottom.
  uint16_t l1H = 0, l1W = 0;

  constexpr ImageFields() = default;
  constexpr ImageFields(const uint8_t* pads, uint16_t height, uint16_t width)
      : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(height), l1W(width) {}
};

struct FilterFields {
  uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
};

struct WindowFields {
  uint16_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct FetchFields {
  uint16_t c1Index = 0;
  uint8_t fetchFilterW = 0, fetchFilterH = 0;
  int16_t leftTopW = 0, leftTopH = 0;
  uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
};

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T>
struct LoadData3DParamsV1 : lower_::ImageFields, lower_::FilterFields, lower_::FetchFields {
  T padValue = 0;

  LoadData3DParamsV1() = default;
  LoadData3DParamsV1(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t plane, uint8_t fetchX,
                     uint8_t fetchY, int16_t left, int16_t top, uint8_t stepX, uint8_t stepY, uint8_t tapsX,
                     uint8_t tapsY, uint8_t dilationX, uint8_t dilationY, uint8_t jump, uint8_t mode, uint8_t repeats,
                     uint8_t fewChannels, T padding)
      : ImageFields(pads, height, width),
        FilterFields{stepX, stepY, tapsX, tapsY, dilationX, dilationY},
        FetchFields{plane, fetchX, fetchY, left, top, jump, mode, repeats, fewChannels},
        padValue(padding) {}
};

template <typename T>
struct LoadData3DParamsV2 : lower_::ImageFields, lower_::FilterFields, lower_::WindowFields {
  T padValue = 0;

  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels, uint16_t columns,
                     uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepX, uint8_t stepY,
                     uint8_t tapsX, uint8_t tapsY, uint8_t dilationX, uint8_t dilationY, bool transpose, bool smallK,
                     T padding, bool wider = false, bool higher = false, bool right = false)
      : ImageFields(pads, height, width),
        FilterFields{stepX, stepY, tapsX, tapsY, dilationX, dilationY},
        WindowFields{channels, columns, rows, firstColumn, firstRow, transpose, smallK, wider, higher, right},
        padValue(padding) {}
};

struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  uint64_t extConfig = 0, filterConfig = 0x10101010101;

  constexpr LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool smallK, bool wider, bool higher, bool right,
                                  uint64_t window, uint64_t filter)
      : channelSize(channels),
        enTranspose(transpose),
        enSmallK(smallK),
        filterSizeW(wider),
        filterSizeH(higher),
        fMatrixCtrl(right),
        extConfig(window),
        filterConfig(filter) {}
};

struct LoadDataRepeatParam {
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1, repeatMode = 0;
  uint16_t dstStride = 0;

  constexpr LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t to = 0)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(to) {}
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <typename T>
struct InitConstValueParams {
  uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue = 0;

  InitConstValueParams() = default;
  InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
};

}  // namespace AscendC
