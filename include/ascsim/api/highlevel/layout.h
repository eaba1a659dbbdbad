// Broadcasts, padding and changes of layout (高阶API/张量变换).
#pragma once

#include "ascsim/api/highlevel/invocation.h"
#include "ascsim/api/vector/permute.h"

namespace AscendC {

struct PadParams {
  uint16_t leftPad = 0, rightPad = 0;
  int32_t padValue = 0;
};
struct UnPadParams {
  uint16_t leftPad = 0, rightPad = 0;
};

// The shapes are arguments too, so this need hold only their length.
struct BroadcastTiling {
  uint32_t rank = 0;
};

template <typename T, typename U>
struct TransDataParams {
  T srcLayout;
  U dstLayout;
};

}  // namespace AscendC

namespace ascsim::highlevel {

// Only `axis` may grow, or if that is negative any.
void broadcast(const Invocation& call, const Tensor& dst, const Tensor& src, uint32_t rank, int32_t axis,
               const uint32_t* dst_shape, const uint32_t* src_shape);
void pad(const Invocation& call, const Tensor& dst, const Tensor& src, const AscendC::PadParams& params,
         const AscendC::tiling::PadTiling& tiling);
void unpad(const Invocation& call, const Tensor& dst, const Tensor& src, const AscendC::UnPadParams& params,
           const AscendC::tiling::UnPadTiling& tiling);
void transpose(const Invocation& call, const Tensor& dst, const Tensor& src, AscendC::TransposeType type,
               const AscendC::tiling::ConfusionTransposeTiling& tiling);

struct Ncdhw {
  uint32_t n, c, d, plane;
};
void convert_format(const Invocation& call, const Tensor& dst, const Tensor& src, AscendC::TransDataConfig formats,
                    Ncdhw shape);

// Lets C++17 parse get<i>(shape), which then finds the tuple's own.
template <size_t index>
void get();

template <typename Layout>
Ncdhw ncdhw_of(const Layout& layout) {
  const auto shape = layout.GetShape();
  const auto size = [](auto value) { return static_cast<uint32_t>(value); };
  return {size(get<0>(shape)), size(get<1>(shape)), size(get<2>(shape)), size(get<3>(shape)) * size(get<4>(shape))};
}

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_TWO_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src
// The API table's Transpose is the basic one, so both of these go by the older name.
#define ASCSIM_RENAMED_APIS(Broadcast, Transpose, Form)                                              \
  template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                       \
  void Broadcast(ASCSIM_TWO_TENSORS, const uint32_t* dstShape, const uint32_t* srcShape,             \
                 ASCSIM_SCRATCH(Form) ASCSIM_SITE) {                                                 \
    static_assert((dim == 1 || dim == 2) && (axis == 0 || axis == 1),                                \
                  "a broadcast is of 1 or 2 dimensions, along axis 0 or 1");                         \
    highlevel_::broadcast(ASCSIM_INVOKE(Broadcast, Form), dst, src, dim, axis, dstShape, srcShape);  \
  }                                                                                                  \
  template <typename T>                                                                              \
  void Transpose(ASCSIM_TWO_TENSORS, ASCSIM_SCRATCH(Form) TransposeType transposeType,               \
                 const tiling::ConfusionTransposeTiling& tiling, ASCSIM_SITE) {                      \
    highlevel_::transpose(ASCSIM_INVOKE(ConfusionTranspose, Form), dst, src, transposeType, tiling); \
  }

#define ASCSIM_LAYOUT_APIS(Form)                                                                                    \
  ASCSIM_RENAMED_APIS(Broadcast, Transpose, Form)                                                                   \
  ASCSIM_RENAMED_APIS(BroadCast, ConfusionTranspose, Form)                                                          \
  template <typename T>                                                                                             \
  void Pad(ASCSIM_TWO_TENSORS, const PadParams& params, ASCSIM_SCRATCH(Form) const tiling::PadTiling& tiling,       \
           ASCSIM_SITE) {                                                                                           \
    highlevel_::pad(ASCSIM_INVOKE(Pad, Form), dst, src, params, tiling);                                            \
  }                                                                                                                 \
  template <typename T>                                                                                             \
  void UnPad(ASCSIM_TWO_TENSORS, const UnPadParams& params, ASCSIM_SCRATCH(Form) const tiling::UnPadTiling& tiling, \
             ASCSIM_SITE) {                                                                                         \
    highlevel_::unpad(ASCSIM_INVOKE(UnPad, Form), dst, src, params, tiling);                                        \
  }                                                                                                                 \
  template <const TransDataConfig& config, typename T, typename U, typename S>                                      \
  void TransData(ASCSIM_TWO_TENSORS, ASCSIM_SCRATCH(Form) const TransDataParams<U, S>& params, ASCSIM_SITE) {       \
    highlevel_::convert_format(ASCSIM_INVOKE(TransData, Form), dst, src, config,                                    \
                               config.srcFormat == DataFormat::NCDHW ? highlevel_::ncdhw_of(params.srcLayout)       \
                                                                     : highlevel_::ncdhw_of(params.dstLayout));     \
  }
ASCSIM_BOTH_FORMS(ASCSIM_LAYOUT_APIS)
#undef ASCSIM_LAYOUT_APIS
#undef ASCSIM_RENAMED_APIS

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* /*dstShape*/, const uint32_t* /*srcShape*/,
                            bool /*srcInnerPad*/, BroadcastTiling& tiling) {
  tiling.rank = rank;
}

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(ASCSIM_TWO_TENSORS, const uint32_t* dstShape, const uint32_t* srcShape, const BroadcastTiling* tiling,
               ASCSIM_SITE) {
  highlevel_::broadcast(ASCSIM_INVOKE_WITH(Broadcast, LEFT, false, false, "a BroadcastTiling"), dst, src, tiling->rank,
                        -1, dstShape, srcShape);
}
#undef ASCSIM_TWO_TENSORS

}  // namespace AscendC
