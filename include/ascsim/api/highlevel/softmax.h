// The SoftMax family (高阶API/激活函数/SoftMax接口). Half is widened, and all arithmetic is in float.
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0, oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct SoftMaxParams {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
  uint32_t loopCnt = 1, splitMeanCnt = 8;
  float alpha = 0.9375F;
};

}  // namespace AscendC

namespace ascsim::highlevel {

struct SoftmaxSource {
  template <typename T>
  SoftmaxSource(const AscendC::LocalTensor<T>& source) : tensor(source), shape(source.GetShapeInfo()) {}
  Tensor tensor;
  AscendC::ShapeInfo shape;
};

struct SoftmaxRows {
  Tensor src;
  Extent extent;
  bool nz;             // Strips of 16 columns follow each other.
  uint32_t real_rows;  // oriSrcM, or 0.
  bool fits_tiling;
  AscendC::SoftmaxConfig config;
};
// The shape is the argument's; failing that the tensor's, and failing that the tiling's.
SoftmaxRows softmax_rows(const SoftmaxSource& src, const AscendC::SoftMaxShapeInfo& shape, uint32_t tiling_rows,
                         uint32_t tiling_columns, bool nz, const AscendC::SoftmaxConfig& config = {});

// What is known of each row: a block of copies, or with `compact` one element. Any may be absent.
struct SoftmaxState {
  Tensor sum = {}, max = {}, mean = {};
};

struct Softmax {
  enum class Kind : uint8_t { plain, logarithm, given, flash, unscaled };
  Kind kind;
  Tensor dst;
  SoftmaxRows rows;
  SoftmaxState out;
  SoftmaxState in = {};  // Of the columns before these, or for Kind::given of all of them.
  Tensor exp_max = {}, own_max = {};
  bool compact = false;
  const AscendC::SoftMaxParams* shifts = nullptr;  // SoftmaxFlashV3's.
};
void softmax(const Invocation& call, const Softmax& job);
void softmax_gradient(const Invocation& call, const Tensor& dst, const Tensor& gradient, const SoftmaxRows& rows,
                      bool front);
bool adjust_softmax(const Invocation& call, const SoftmaxRows& rows, const Tensor& max, bool compact, uint32_t from,
                    float to);

constexpr AscendC::tiling::SoftMaxTiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t per_block,
                                                        uint32_t step) {
  const uint32_t tail = rows % step;
  // clang-format off
  return {rows, columns, rows * columns, rows, per_block, rows * per_block, step, columns, step * columns,
          step, per_block, step * per_block, rows / step, tail, tail * columns, tail * per_block};
  // clang-format on
}

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_SOURCE const highlevel_::SoftmaxSource& src
#define ASCSIM_SHAPE const SoftMaxShapeInfo &shape = {}, ASCSIM_SITE
#define ASCSIM_ROWS(...) highlevel_::softmax_rows(src, shape, tiling.srcM, tiling.srcK, __VA_ARGS__)
#define ASCSIM_INVOKE_BLOCKED(Api, Form) ASCSIM_INVOKE_WITH(Api, Form, false, isBasicBlock)
#define ASCSIM_KIND(kind) highlevel_::Softmax::Kind::kind
#define ASCSIM_OPTIONS                                                                \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG

// The sums and maxima may be float when the data is half, so the tensors' own types count rather than T.
#define ASCSIM_SOFTMAX_APIS(Form)                                                                                      \
  template <typename T = void, ASCSIM_OPTIONS>                                                                         \
  void SoftMax(ASCSIM_TENSOR dst, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE,                                 \
               ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, ASCSIM_SHAPE) {                               \
    highlevel_::softmax(ASCSIM_INVOKE_BLOCKED(SoftMax, Form),                                                          \
                        {ASCSIM_KIND(plain), dst, ASCSIM_ROWS(isDataFormatNZ, config), {sum, max}});                   \
  }                                                                                                                    \
  template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false,                                  \
            const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                         \
  void SoftMax(ASCSIM_TENSOR dst, ASCSIM_SOURCE, ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling,             \
               ASCSIM_SHAPE) {                                                                                         \
    highlevel_::softmax(ASCSIM_INVOKE_BLOCKED(SoftMax, Form),                                                          \
                        {ASCSIM_KIND(plain), dst, ASCSIM_ROWS(false, config), {}});                                    \
  }                                                                                                                    \
  template <typename T = void, ASCSIM_OPTIONS>                                                                         \
  void SimpleSoftMax(ASCSIM_TENSOR dst, ASCSIM_TENSOR inSum, ASCSIM_TENSOR inMax, ASCSIM_SOURCE,                       \
                     ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, ASCSIM_SHAPE) {                         \
    highlevel_::softmax(ASCSIM_INVOKE_BLOCKED(SimpleSoftMax, Form),                                                    \
                        {ASCSIM_KIND(given), dst, ASCSIM_ROWS(isDataFormatNZ, config), {}, {inSum, inMax}});           \
  }                                                                                                                    \
  template <typename T = void, bool isReuseSource = false, bool isDataFormatNZ = false>                                \
  void LogSoftMax(ASCSIM_TENSOR dst, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE,                              \
                  ASCSIM_SCRATCH(Form) const tiling::LogSoftMaxTiling& tiling, ASCSIM_SHAPE) {                         \
    highlevel_::softmax(ASCSIM_INVOKE(LogSoftMax, Form),                                                               \
                        {ASCSIM_KIND(logarithm), dst, ASCSIM_ROWS(isDataFormatNZ), {sum, max}});                       \
  }                                                                                                                    \
  template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false>                                  \
  void SoftmaxFlash(ASCSIM_TENSOR dst, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE, ASCSIM_TENSOR expMax,      \
                    ASCSIM_TENSOR inSum, ASCSIM_TENSOR inMax,                                                          \
                    ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, bool isUpdate = false, ASCSIM_SHAPE) {   \
    highlevel_::softmax(ASCSIM_INVOKE_BLOCKED(SoftmaxFlash, Form),                                                     \
                        {ASCSIM_KIND(flash),                                                                           \
                         dst,                                                                                          \
                         ASCSIM_ROWS(false),                                                                           \
                         {sum, max},                                                                                   \
                         isUpdate ? highlevel_::SoftmaxState{inSum, inMax} : highlevel_::SoftmaxState{},               \
                         expMax});                                                                                     \
  }                                                                                                                    \
  template <typename T = void, bool isUpdate = false, ASCSIM_OPTIONS>                                                  \
  void SoftmaxFlashV2(ASCSIM_TENSOR dst, ASCSIM_TENSOR reduceMax, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE, \
                      ASCSIM_TENSOR expMax, ASCSIM_TENSOR inSum, ASCSIM_TENSOR inMax,                                  \
                      ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, ASCSIM_SHAPE) {                        \
    highlevel_::softmax(ASCSIM_INVOKE_BLOCKED(SoftmaxFlashV2, Form),                                                   \
                        {ASCSIM_KIND(unscaled),                                                                        \
                         dst,                                                                                          \
                         ASCSIM_ROWS(isDataFormatNZ, config),                                                          \
                         {sum, max},                                                                                   \
                         isUpdate ? highlevel_::SoftmaxState{inSum, inMax} : highlevel_::SoftmaxState{},               \
                         expMax,                                                                                       \
                         reduceMax,                                                                                    \
                         config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC});                                     \
  }                                                                                                                    \
  template <typename T = void, bool isUpdate = false, ASCSIM_OPTIONS>                                                  \
  void SoftmaxFlashV2(ASCSIM_TENSOR dst, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE, ASCSIM_TENSOR expMax,    \
                      ASCSIM_TENSOR inSum, ASCSIM_TENSOR inMax,                                                        \
                      ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, ASCSIM_SHAPE) {                        \
    SoftmaxFlashV2<T, isUpdate, isReuseSource, isBasicBlock, isDataFormatNZ, config>(                                  \
        dst, highlevel_::Tensor(), sum, max, src, expMax, inSum, inMax, ASCSIM_PASS_SCRATCH(Form) tiling, shape,       \
        site);                                                                                                         \
  }                                                                                                                    \
  template <typename T = void, typename U = void, bool isUpdate = false, ASCSIM_OPTIONS>                               \
  void SoftmaxFlashV3(ASCSIM_TENSOR dst, ASCSIM_TENSOR mean, ASCSIM_TENSOR sum, ASCSIM_TENSOR max, ASCSIM_SOURCE,      \
                      ASCSIM_TENSOR expMax, ASCSIM_TENSOR inMean, ASCSIM_TENSOR inSum, ASCSIM_TENSOR inMax,            \
                      ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, const SoftMaxParams& params,           \
                      ASCSIM_SITE) {                                                                                   \
    const SoftMaxShapeInfo shape = {params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};                         \
    highlevel_::softmax(ASCSIM_INVOKE(SoftmaxFlashV3, Form),                                                           \
                        {ASCSIM_KIND(unscaled),                                                                        \
                         dst,                                                                                          \
                         ASCSIM_ROWS(false),                                                                           \
                         {sum, max, mean},                                                                             \
                         isUpdate ? highlevel_::SoftmaxState{inSum, inMax, inMean} : highlevel_::SoftmaxState{},       \
                         expMax,                                                                                       \
                         {},                                                                                           \
                         false,                                                                                        \
                         &params});                                                                                    \
  }                                                                                                                    \
  template <typename T = void, bool isReuseSource = false, bool isDataFormatNZ = false>                                \
  void SoftmaxGrad(ASCSIM_TENSOR dst, ASCSIM_TENSOR grad, ASCSIM_SOURCE,                                               \
                   ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, bool isFront = false, ASCSIM_SHAPE) {     \
    highlevel_::softmax_gradient(ASCSIM_INVOKE(SoftmaxGrad, Form), dst, grad, ASCSIM_ROWS(isDataFormatNZ), isFront);   \
  }                                                                                                                    \
  template <typename T = void, bool isBasicBlock = false, bool isDataFormatNZ = false>                                 \
  void SoftmaxGradFront(ASCSIM_TENSOR dst, ASCSIM_TENSOR grad, ASCSIM_SOURCE,                                          \
                        ASCSIM_SCRATCH(Form) const tiling::SoftMaxTiling& tiling, ASCSIM_SHAPE) {                      \
    highlevel_::softmax_gradient(ASCSIM_INVOKE_BLOCKED(SoftmaxGradFront, Form), dst, grad,                             \
                                 ASCSIM_ROWS(isDataFormatNZ), true);                                                   \
  }
ASCSIM_BOTH_FORMS(ASCSIM_SOFTMAX_APIS)
#undef ASCSIM_SOFTMAX_APIS
#undef ASCSIM_OPTIONS
#undef ASCSIM_KIND
#undef ASCSIM_INVOKE_BLOCKED
#undef ASCSIM_ROWS
#undef ASCSIM_SHAPE
#undef ASCSIM_SOURCE

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor, uint32_t from,
                      lower_::Exactly<T1> to, const SoftMaxShapeInfo& shape, ASCSIM_SITE) {
  return highlevel_::adjust_softmax(ASCSIM_INVOKE(AdjustSoftMaxRes, LEFT),
                                    highlevel_::softmax_rows(softMaxRes, shape, 0, 0, isDataFormatNZ), maxTensor,
                                    stepSizeMode != 0, from, to);
}

constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo, uint32_t /*dataTypeSize1*/,
                                                         uint32_t dataTypeSize2, uint32_t /*localWorkSpaceSize*/,
                                                         bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
                                                         bool /*isDataFormatNZ*/ = false,
                                                         bool /*isFlashOutputBrc*/ = false) {
  return highlevel_::softmax_tiling(shapeInfo.srcM, shapeInfo.srcK, ONE_BLK_SIZE / dataTypeSize2,
                                    shapeInfo.srcM > 0 ? shapeInfo.srcM : 1);
}

}  // namespace AscendC
