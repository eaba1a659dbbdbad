// The normalisations and their gradients (高阶API/归一化操作). Half is widened, and all arithmetic is in float.
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM = {}, LNCFG_NOBETA = {true}, LNCFG_NOGAMMA = {false, true},
                                 LNCFG_NOOPT = {true, true};
struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM = {}, NLCFG_NOBETA = {ReducePattern::AR, -1, true},
                                 NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true},
                                 NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};
struct NormalizePara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};
struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};
struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection = 0;
};

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

}  // namespace AscendC

namespace ascsim::highlevel {

// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta. Any of the tensors after x may be absent.
struct Normalization {
  Tensor y, x, gamma, beta;
  float epsilon;
  Tensor mean = {}, variance = {}, rstd = {};  // One element for each row or group.
};

template <typename Tiling>
Extent extent_of(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength, tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength,
          tiling.hLength};
}

// With a residual, it normalises alpha * x + residual.
void layer_norm(const Invocation& call, const Normalization& job, Extent extent, const Tensor& residual = {},
                float alpha = 1);
// The overload for a shape of [A, R].
void layer_norm_by_rows(const Invocation& call, const Normalization& job, Extent extent);
// The mean and the variance are inputs. `fixed_rows` is the config's aLength.
void normalize(const Invocation& call, const Normalization& job, Extent extent, int32_t fixed_rows);
void rms_norm(const Invocation& call, const Normalization& job, Extent extent);
// Over each column; gamma and beta go by row.
void batch_norm(const Invocation& call, const Normalization& job, uint32_t rows, uint32_t columns);
void group_norm(const Invocation& call, const Normalization& job, const AscendC::tiling::GroupNormTiling& tiling);
// `forward.y` takes the normalised x, before gamma.
void layer_norm_gradient(const Invocation& call, const Tensor& dx, const Tensor& dy, const Normalization& forward,
                         Extent extent);
void parameter_gradients(const Invocation& call, const Tensor& dgamma, const Tensor& dbeta, const Tensor& normalized,
                         const Tensor& dy, Extent extent);

struct Moments {
  Tensor mean, variance;
};
void welford_update(const Invocation& call, const Moments& out, const Moments& in, const Tensor& x,
                    const AscendC::WelfordUpdateParam& params, bool copies_rest);
void welford_finalize(const Invocation& call, const Moments& out, const Moments& in, const Tensor& counts,
                      const AscendC::WelfordFinalizePara& params, bool corrected);

template <typename T, typename U, bool isOnlyOutput>
constexpr void expect_affine_form() {
  static_assert(std::is_same_v<U, T> || std::is_same_v<U, float>,
                "gamma and beta must be float, or have the type of the input [unsupported-type]");
  static_assert(!isOnlyOutput, "isOnlyOutput must be false [parameter-range]");
}

inline Tensor unless(bool absent, const Tensor& tensor) { return absent ? Tensor() : tensor; }

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_NORMALIZATION_APIS(Form)                                                                                \
  template <typename T, bool isReuseSource = false>                                                                    \
  void LayerNorm(const LocalTensor<T>& output, const LocalTensor<T>& mean, const LocalTensor<T>& variance,             \
                 const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                     \
                 ASCSIM_SCRATCH(Form) float epsilon, const tiling::LayerNormTiling& tiling, ASCSIM_SITE) {             \
    highlevel_::layer_norm(ASCSIM_INVOKE_WITH(LayerNorm, Form, isReuseSource),                                         \
                           {output, x, gamma, beta, epsilon, mean, variance}, highlevel_::extent_of(tiling));          \
  }                                                                                                                    \
  template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>            \
  void LayerNorm(const LocalTensor<T>& output, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,         \
                 const LocalTensor<T>& x, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,      \
                 ASCSIM_SCRATCH(Form) const LayerNormPara& para, const tiling::LayerNormSeparateTiling& /*tiling*/,    \
                 ASCSIM_SITE) {                                                                                        \
    using highlevel_::unless;                                                                                          \
    highlevel_::expect_affine_form<T, U, config.isOnlyOutput>();                                                       \
    highlevel_::layer_norm_by_rows(                                                                                    \
        ASCSIM_INVOKE_WITH(LayerNorm, Form, false, false, config.isOutputRstd ? nullptr : "isOutputRstd = false"),     \
        {output, x, unless(config.isNoGamma, gamma), unless(config.isNoBeta, beta), epsilon, mean,                     \
         unless(config.isOutputRstd, rstd), unless(!config.isOutputRstd, rstd)},                                       \
        {para.aLength, para.rLength, para.rLengthWithPadding});                                                        \
  }                                                                                                                    \
  template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>            \
  void Normalize(const LocalTensor<T>& output, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,         \
                 const LocalTensor<float>& variance, const LocalTensor<T>& x, const LocalTensor<U>& gamma,             \
                 const LocalTensor<U>& beta, ASCSIM_SCRATCH(Form) float epsilon, const NormalizePara& para,            \
                 ASCSIM_SITE) {                                                                                        \
    using highlevel_::unless;                                                                                          \
    highlevel_::expect_affine_form<T, U, config.isOnlyOutput>();                                                       \
    static_assert(config.reducePattern == ReducePattern::AR, "the pattern of Normalize must be AR [parameter-range]"); \
    highlevel_::normalize(                                                                                             \
        ASCSIM_INVOKE(Normalize, Form),                                                                                \
        {output, x, unless(config.isNoGamma, gamma), unless(config.isNoBeta, beta), epsilon, mean, variance, rstd},    \
        {para.aLength, para.rLength, para.rLengthWithPadding}, config.aLength);                                        \
  }                                                                                                                    \
  template <typename T, bool isBasicBlock = false>                                                                     \
  void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,                      \
               ASCSIM_SCRATCH(Form) float epsilon, const tiling::RmsNormTiling& tiling, ASCSIM_SITE) {                 \
    highlevel_::rms_norm(ASCSIM_INVOKE_WITH(RmsNorm, Form, false, isBasicBlock), {dst, src, gamma, {}, epsilon},       \
                         highlevel_::extent_of(tiling));                                                               \
  }                                                                                                                    \
  /* The page calls the third output a reciprocal deviation, but the vendor's own example expects the variance. */     \
  template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>                                            \
  void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,                 \
                const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,                       \
                const LocalTensor<T>& gamma, ASCSIM_SCRATCH(Form) float alpha, float epsilon,                          \
                const tiling::DeepNormTiling& tiling, ASCSIM_SITE) {                                                   \
    highlevel_::layer_norm(ASCSIM_INVOKE_WITH(DeepNorm, Form, isReuseSrc, isBasicBlock),                               \
                           {dst, src, gamma, beta, epsilon, mean, variance}, highlevel_::extent_of(tiling), gx,        \
                           alpha);                                                                                     \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                         \
  void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& mean, const LocalTensor<T>& variance,             \
                 const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                     \
                 ASCSIM_SCRATCH(Form) float epsilon, const tiling::BatchNormTiling& tiling, ASCSIM_SITE) {             \
    highlevel_::batch_norm(ASCSIM_INVOKE_WITH(BatchNorm, Form, false, isBasicBlock),                                   \
                           {output, x, gamma, beta, epsilon, mean, variance}, tiling.originalBLength,                  \
                           tiling.meanVarSize);                                                                        \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false>                                                                    \
  void GroupNorm(const LocalTensor<T>& output, const LocalTensor<T>& mean, const LocalTensor<T>& variance,             \
                 const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                     \
                 ASCSIM_SCRATCH(Form) float epsilon, const tiling::GroupNormTiling& tiling, ASCSIM_SITE) {             \
    highlevel_::group_norm(ASCSIM_INVOKE_WITH(GroupNorm, Form, isReuseSource),                                         \
                           {output, x, gamma, beta, epsilon, mean, variance}, tiling);                                 \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false>                                                                    \
  void LayerNormGrad(const LocalTensor<T>& pdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,           \
                     const LocalTensor<T>& x, const LocalTensor<T>& variance, const LocalTensor<T>& mean,              \
                     const LocalTensor<T>& gamma, ASCSIM_SCRATCH(Form) float epsilon,                                  \
                     const tiling::LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& /*shapeInfo*/ = {},      \
                     ASCSIM_SITE) {                                                                                    \
    highlevel_::layer_norm_gradient(ASCSIM_INVOKE_WITH(LayerNormGrad, Form, isReuseSource), pdX, dy,                   \
                                    {resForGamma, x, gamma, {}, epsilon, mean, variance},                              \
                                    highlevel_::extent_of(tiling));                                                    \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false>                                                                    \
  void LayerNormGradBeta(const LocalTensor<T>& pdGamma, const LocalTensor<T>& pdBeta,                                  \
                         const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,                                  \
                         ASCSIM_SCRATCH(Form) const tiling::LayerNormGradBetaTiling& tiling, ASCSIM_SITE) {            \
    highlevel_::parameter_gradients(ASCSIM_INVOKE_WITH(LayerNormGradBeta, Form, isReuseSource), pdGamma, pdBeta,       \
                                    resForGamma, dy, highlevel_::extent_of(tiling));                                   \
  }                                                                                                                    \
  template <typename T, typename U, bool isReuseSource = false,                                                        \
            const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                                  \
  void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& variance, const LocalTensor<U>& inMean,         \
                     const LocalTensor<U>& inVariance, const LocalTensor<T>& x,                                        \
                     ASCSIM_SCRATCH(Form) const WelfordUpdateParam& para, ASCSIM_SITE) {                               \
    static_assert(std::is_same_v<U, float>, "WelfordUpdate keeps its moments in float [unsupported-type]");            \
    highlevel_::welford_update(ASCSIM_INVOKE_WITH(WelfordUpdate, Form, isReuseSource), {mean, variance},               \
                               {inMean, inVariance}, x, para, config.isInplace);                                       \
  }                                                                                                                    \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                  \
  void WelfordFinalize(const LocalTensor<float>& mean, const LocalTensor<float>& variance,                             \
                       const LocalTensor<float>& inMean, const LocalTensor<float>& inVariance,                         \
                       ASCSIM_SCRATCH(Form) const WelfordFinalizePara& para, ASCSIM_SITE) {                            \
    highlevel_::welford_finalize(                                                                                      \
        ASCSIM_INVOKE_WITH(WelfordFinalize, Form, false, false, config.isCorrection ? "isCorrection" : nullptr),       \
        {mean, variance}, {inMean, inVariance}, {}, para, config.isCorrection);                                        \
  }                                                                                                                    \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                  \
  void WelfordFinalize(const LocalTensor<float>& mean, const LocalTensor<float>& variance,                             \
                       const LocalTensor<float>& inMean, const LocalTensor<float>& inVariance,                         \
                       const LocalTensor<int32_t>& counts, ASCSIM_SCRATCH(Form) const WelfordFinalizePara& para,       \
                       ASCSIM_SITE) {                                                                                  \
    highlevel_::welford_finalize(                                                                                      \
        ASCSIM_INVOKE_WITH(WelfordFinalize, Form, false, false, config.isCorrection ? "isCorrection" : nullptr),       \
        {mean, variance}, {inMean, inVariance}, counts, para, config.isCorrection);                                    \
  }
ASCSIM_BOTH_FORMS(ASCSIM_NORMALIZATION_APIS)
#undef ASCSIM_NORMALIZATION_APIS

}  // namespace AscendC
