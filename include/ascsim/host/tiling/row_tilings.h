// The host's side of the high-level APIs that work on rows: their tilings, and the bytes of scratch that they need at
// most and at least. Sizes are never 0 where a program may pass them to InitBuffer.
#pragma once

#include "ascsim/api/highlevel/options.h"
#include "ascsim/api/tiling_data/highlevel.h"
#include "ascsim/host/graph/tensor.h"
#include "ascsim/host/register/tilingdata_base.h"

namespace platform_ascendc {
class PlatformAscendC;
}

ASCSIM_HOST_TILING(SoftMaxTiling)
ASCSIM_HOST_TILING(LogSoftMaxTiling)
ASCSIM_HOST_TILING(LayerNormTiling)
ASCSIM_HOST_TILING(LayerNormSeparateTiling)
ASCSIM_HOST_TILING(LayerNormGradTiling)
ASCSIM_HOST_TILING(LayerNormGradBetaTiling)
ASCSIM_HOST_TILING(DeepNormTiling)
ASCSIM_HOST_TILING(RmsNormTiling)
ASCSIM_HOST_TILING(BatchNormTiling)
ASCSIM_HOST_TILING(GroupNormTiling)
ASCSIM_HOST_TILING(TopkTiling)
ASCSIM_HOST_TILING(PadTiling)
ASCSIM_HOST_TILING(UnPadTiling)
ASCSIM_HOST_TILING(ConfusionTransposeTiling)

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

#define ASCSIM_SHAPE const ge::Shape&
#define ASCSIM_PLATFORM const platform_ascendc::PlatformAscendC& platform
#define ASCSIM_SIZES uint32_t &maxValue, uint32_t &minValue
#define ASCSIM_FACTORS uint32_t &maxLiveNodeCount, uint32_t &extraBuffer
#define ASCSIM_MAX_AND_MIN(Name, ...)          \
  uint32_t Get##Name##MaxTmpSize(__VA_ARGS__); \
  uint32_t Get##Name##MinTmpSize(__VA_ARGS__)

// SoftMax
ASCSIM_MAX_AND_MIN(SoftMax, ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource);
ASCSIM_MAX_AND_MIN(LogSoftMax, ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource);
ASCSIM_MAX_AND_MIN(SoftMaxFlash, ASCSIM_SHAPE src, uint32_t typeSize, bool isUpdate, bool isReuseSource);
ASCSIM_MAX_AND_MIN(SoftMaxFlashV2, ASCSIM_SHAPE src, uint32_t typeSize, uint32_t sumTypeSize, bool isUpdate,
                   bool isBasicBlock = false, bool isFlashOutputBrc = false);
ASCSIM_MAX_AND_MIN(SoftMaxGrad, ASCSIM_SHAPE src, uint32_t typeSize, bool isFront, bool isReuseSource);
void GetSoftMaxFlashV3MaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t sumTypeSize, ASCSIM_SIZES,
                                    bool isUpdate, bool isBasicBlock = false);
void SoftMaxTilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t scratch, tiling::SoftMaxTiling& out);
void LogSoftMaxTilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t scratch, tiling::LogSoftMaxTiling& out);
void SoftMaxFlashTilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t scratch, tiling::SoftMaxTiling& out,
                            bool isUpdate = false);
void SoftMaxFlashV2TilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t sumTypeSize, uint32_t scratch,
                              tiling::SoftMaxTiling& out, bool isUpdate, bool isBasicBlock = false,
                              bool isFlashOutputBrc = false);
void SoftMaxFlashV3TilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t sumTypeSize, uint32_t scratch,
                              tiling::SoftMaxTiling& out, bool isUpdate, bool isBasicBlock = false);
void SoftMaxGradTilingFunc(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t scratch, tiling::SoftMaxTiling& out,
                           bool isFront = false);
bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& in, uint32_t typeSize = 2);

// Normalisation
void GetLayerNormMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetLayerNormMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, bool isComputeRstd,
                               bool isOnlyOutput, ASCSIM_SIZES);
void GetLayerNormGradMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetLayerNormGradBetaMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetNormalizeMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t gammaTypeSize, uint32_t typeSize, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, ASCSIM_SIZES);
bool GetDeepNormMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, bool isBasicBlock, ASCSIM_SIZES);
bool GetRmsNormMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, ASCSIM_SIZES, bool isBasicBlock = false);
bool GetBatchNormMaxMinTmpSize(ASCSIM_SHAPE src, ASCSIM_SHAPE original, uint32_t typeSize, bool isReuseSource,
                               ASCSIM_SIZES, bool isBasicBlock = false);
void GetGroupNormMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, uint32_t groups, ASCSIM_SIZES);
void GetWelfordUpdateMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t meanTypeSize, bool isReuseSource,
                                   bool isInplace, ASCSIM_SIZES);
void GetWelfordFinalizeMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetLayerNormNDTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                              tiling::LayerNormTiling& out);
void GetLayerNormNDTillingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                               tiling::LayerNormTiling& out);
void GetLayerNormNDTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                              bool isComputeRstd, tiling::LayerNormSeparateTiling& out);
void GetLayerNormGradNDTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                                  tiling::LayerNormGradTiling& out);
void GetLayerNormGradBetaNDTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                                      tiling::LayerNormGradBetaTiling& out);
bool GetDeepNormTilingInfo(ASCSIM_SHAPE src, ASCSIM_SHAPE original, uint32_t scratch, uint32_t typeSize,
                           bool isReuseSource, bool isBasicBlock, tiling::DeepNormTiling& out);
bool GetRmsNormTilingInfo(ASCSIM_SHAPE src, ASCSIM_SHAPE original, uint32_t scratch, uint32_t typeSize,
                          tiling::RmsNormTiling& out, bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(ASCSIM_SHAPE src, ASCSIM_SHAPE original, uint32_t scratch, uint32_t typeSize,
                              bool isReuseSource, tiling::BatchNormTiling& out, bool isBasicBlock = false);
void GetGroupNormNDTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, bool isReuseSource,
                              uint32_t groups, tiling::GroupNormTiling& out);

// Reductions
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool isReuseSource, ASCSIM_SIZES);
void GetMeanTmpBufferFactorSize(uint32_t typeSize, ASCSIM_FACTORS);
void GetReduceXorSumMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
void GetCumSumMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isLastAxis, bool isReuseSource, ASCSIM_SIZES);
#define ASCSIM_PATTERN_SIZES(Name)                                                                                    \
  void GetReduce##Name##MaxMinTmpSize(ASCSIM_SHAPE src, ge::DataType type, ReducePattern pattern, bool isSrcInnerPad, \
                                      bool isReuseSource, ASCSIM_SIZES);
ASCSIM_PATTERN_SIZES(Sum)
ASCSIM_PATTERN_SIZES(Mean)
ASCSIM_PATTERN_SIZES(Max)
ASCSIM_PATTERN_SIZES(Min)
ASCSIM_PATTERN_SIZES(Prod)
ASCSIM_PATTERN_SIZES(Any)
ASCSIM_PATTERN_SIZES(All)
#undef ASCSIM_PATTERN_SIZES

// Sorting
uint32_t GetConcatTmpSize(ASCSIM_PLATFORM, uint32_t count, uint32_t typeSize);
uint32_t GetSortTmpSize(ASCSIM_PLATFORM, uint32_t count, uint32_t typeSize);
void GetSortMaxMinTmpSize(ASCSIM_SHAPE src, ge::DataType type, ge::DataType indexType, bool isReuseSource,
                          const SortConfig& config, ASCSIM_SIZES);
bool GetTopKMaxMinTmpSize(ASCSIM_PLATFORM, int32_t inner, int32_t outter, bool isReuseSource, bool isInitIndex,
                          TopKMode mode, bool isLargest, uint32_t typeSize, ASCSIM_SIZES);
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, ge::DataType type, const TopKConfig& config, ASCSIM_SIZES);
bool TopKTilingFunc(ASCSIM_PLATFORM, int32_t inner, int32_t outter, int32_t k, uint32_t typeSize, bool isInitIndex,
                    TopKMode mode, bool isLargest, tiling::TopkTiling& out);

// Quantisation
#define ASCSIM_ANTIQUANT ASCSIM_SHAPE src, ASCSIM_SHAPE scale, bool isTranspose, ge::DataType from, ge::DataType to
void GetAscendQuantMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, ASCSIM_SIZES);
void GetAscendQuantTmpBufferFactorSize(ASCSIM_FACTORS);
void GetAscendDequantMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, ASCSIM_SIZES);
void GetAscendDequantTmpBufferFactorSize(ASCSIM_SHAPE src, ASCSIM_FACTORS);
ASCSIM_MAX_AND_MIN(AscendAntiQuant, ASCSIM_ANTIQUANT);
void GetAscendAntiQuantMaxMinTmpSize(ASCSIM_ANTIQUANT, ASCSIM_SIZES);
void GetAscendAntiQuantTmpBufferFactorSize(ASCSIM_ANTIQUANT, ASCSIM_FACTORS);
// dav-3510's work in registers, and leave a sharedTmpBuffer alone if it is small.
inline constexpr auto& GetQuantizeMaxMinTmpSize = GetAscendQuantMaxMinTmpSize;
inline constexpr auto& GetQuantizeTmpBufferFactorSize = GetAscendQuantTmpBufferFactorSize;
inline constexpr auto& GetDequantizeMaxMinTmpSize = GetAscendDequantMaxMinTmpSize;
inline constexpr auto& GetDequantizeTmpBufferFactorSize = GetAscendDequantTmpBufferFactorSize;
inline constexpr auto& GetAntiQuantizeMaxMinTmpSize = GetAscendAntiQuantMaxMinTmpSize;
inline void GetAntiQuantizeTmpBufferFactorSize(ASCSIM_SHAPE src, ASCSIM_SHAPE scale, ge::DataType from, ge::DataType to,
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  GetAscendAntiQuantTmpBufferFactorSize(src, scale, false, from, to, maxLiveNodeCount, extraBuf);
}
#undef ASCSIM_ANTIQUANT

// Layout
void GetBroadCastMaxMinTmpSize(ASCSIM_PLATFORM, ASCSIM_SHAPE src, ASCSIM_SHAPE dst, uint32_t typeSize,
                               bool isReuseSource, ASCSIM_SIZES);
bool GetTransDataMaxMinTmpSize(ASCSIM_PLATFORM, ASCSIM_SHAPE src, ASCSIM_SHAPE dst, ge::DataType type,
                               const TransDataConfig& config, ASCSIM_SIZES);
void GetPadMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, ASCSIM_SIZES);
void GetUnPadMaxMinTmpSize(ASCSIM_PLATFORM, ASCSIM_SHAPE src, uint32_t typeSize, ASCSIM_SIZES);
void GetTransposeMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t transposeType, ASCSIM_SIZES);
void GetConfusionTransposeMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, uint32_t transposeType, ASCSIM_SIZES);
void PadTilingFunc(ASCSIM_SHAPE src, ASCSIM_SHAPE original, uint32_t scratch, uint32_t typeSize,
                   tiling::PadTiling& out);
void UnPadTilingFunc(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, tiling::UnPadTiling& out);
void GetTransposeTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, uint32_t transposeType,
                            tiling::ConfusionTransposeTiling& out);
void GetConfusionTransposeTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize, uint32_t transposeType,
                                     tiling::ConfusionTransposeTiling& out);
void GetConfusionTransposeOnlyTilingInfo(ASCSIM_SHAPE src, uint32_t scratch, uint32_t typeSize,
                                         tiling::ConfusionTransposeTiling& out);

// Filling
void GetArangeMaxMinTmpSize(ASCSIM_SIZES);
void GetArithProgressionMaxMinTmpSize(ASCSIM_SIZES);
ASCSIM_MAX_AND_MIN(DropOut, ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource);
void GetDropOutMaxMinTmpSize(ASCSIM_SHAPE src, uint32_t typeSize, bool isReuseSource, ASCSIM_SIZES);
#define ASCSIM_SELECT \
  ASCSIM_SHAPE src0, ASCSIM_SHAPE src1, uint32_t typeSize, ASCSIM_SHAPE mask, uint32_t maskTypeSize, bool isReuseMask
ASCSIM_MAX_AND_MIN(Select, ASCSIM_SELECT);
ASCSIM_MAX_AND_MIN(SelectWithBytesMask, ASCSIM_SELECT);
void GetSelectMaxMinTmpSize(ASCSIM_SELECT, ASCSIM_SIZES);
void GetSelectWithBytesMaskMaxMinTmpSize(ASCSIM_SELECT, ASCSIM_SIZES);
#undef ASCSIM_SELECT

#undef ASCSIM_MAX_AND_MIN
#undef ASCSIM_FACTORS
#undef ASCSIM_SIZES
#undef ASCSIM_PLATFORM
#undef ASCSIM_SHAPE

}  // namespace AscendC
