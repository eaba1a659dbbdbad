// Brcb, gathers, scatters, transpositions and the other APIs that move elements between lanes.
#pragma once

#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/vector/mask.h"
#include "ascsim/isa/permute.h"

namespace AscendC {

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(uint16_t block_stride, uint16_t repeat_stride)
      : dstRepStride(repeat_stride), dstBlkStride(block_stride) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE, dstBlkStride = DEFAULT_BLK_STRIDE;
  // Reserved.
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE, src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
inline constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;  // As older releases spelt it.

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(uint8_t block_stride, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
      : src0BlockStride(block_stride),
        repeatTimes(repeats),
        src0RepeatStride(src0Repeat),
        src1RepeatStride(src1Repeat) {}

  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n_size, uint16_t c_size, uint16_t h_size, uint16_t w_size, TransposeType type)
      : nSize(n_size), cSize(c_size), hSize(h_size), wSize(w_size), transposeType(type) {}

  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dst_stride, uint16_t src_stride)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dst_stride),
        srcRepStride(src_stride) {}

  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

namespace ascsim::lowering {

// What every Permute has.
struct Permutation {
  const char* api;
  isa::DType type;
  uint32_t bits;
  isa::Address dst, src;
  Site site;
};

template <typename T>
Permutation permutation(const char* api, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                        Site site) {
  return {api, kDType<T>, kBits<T>, dst.address(), src.address(), site};
}

// The chip's 8 bits of a repeat count, with a report if that changes it.
uint32_t byte_of_repeats(const char* api, Repeats repeats, Site site);

// Op::spread, which has no table, or Op::gather_blocks.
void fill_blocks(isa::Permute::Op op, const Permutation& call, const isa::Address& table, Repeats repeats,
                 const AscendC::BrcbRepeatParams& strides);
// Op::gather or Op::scatter.
void move_indexed(isa::Permute::Op op, const Permutation& call, const isa::Address& table, uint32_t base,
                  uint32_t count);
void move_indexed(isa::Permute::Op op, const Permutation& call, const isa::Address& table, uint32_t base, Mask mask,
                  Repeats repeats, uint32_t repeat_stride);
// The pattern is in `table` unless that is null. Returns how many elements were kept.
uint64_t gather_mask(const Permutation& call, const isa::Address* table, uint8_t pattern, bool counted, uint32_t count,
                     const AscendC::GatherMaskParams& params);
void mirror_blocks(const Permutation& call, uint8_t mode, bool right, const isa::Lanes& lanes,
                   const AscendC::UnaryRepeatParams& strides);
void interpolate(const Permutation& call, const isa::Address& table, const isa::Permute::Interpolation& terms,
                 Mask mask, uint32_t block_stride, uint32_t repeat_elements, uint32_t repeats,
                 const isa::Address& work);
void rearrange(const Permutation& call, const isa::Permute::Rearrangement& loops);
void transpose_square(const Permutation& call);
void transpose(const Permutation& call, const isa::Address& work, const AscendC::TransposeParamsExt& params);
void transpose_blocks(isa::DType type, const isa::Address* dst, const isa::Address* src,
                      const AscendC::TransDataTo5HDParams& params, Site site);
void transpose_blocks(isa::DType type, const uint64_t* dst, const uint64_t* src,
                      const AscendC::TransDataTo5HDParams& params, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, lower_::Repeats repeatTime,
          const BrcbRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::fill_blocks(isa_::Permute::Op::spread, lower_::permutation("Brcb", dst, src, site), {}, repeatTime,
                      repeatParams);
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             lower_::Repeats repeatTime, const GatherRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::fill_blocks(isa_::Permute::Op::gather_blocks, lower_::permutation("Gatherb", dst, src, site),
                      offset.address(), repeatTime, repeatParams);
}

#define ASCSIM_INDEXED(Api, op)                                                                                        \
  template <typename T>                                                                                                \
  void Api(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,                  \
           uint32_t baseAddr, uint32_t count, ASCSIM_SITE) {                                                           \
    lower_::move_indexed(isa_::Permute::Op::op, lower_::permutation(#Api, dst, src, site), offset.address(), baseAddr, \
                         count);                                                                                       \
  }                                                                                                                    \
  template <typename T>                                                                                                \
  void Api(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,                  \
           uint32_t baseAddr, lower_::Mask mask, lower_::Repeats repeatTime, uint16_t repStride, ASCSIM_SITE) {        \
    lower_::move_indexed(isa_::Permute::Op::op, lower_::permutation(#Api, dst, src, site), offset.address(), baseAddr, \
                         mask, repeatTime, repStride);                                                                 \
  }
ASCSIM_INDEXED(Gather, gather)
ASCSIM_INDEXED(Scatter, scatter)
#undef ASCSIM_INDEXED

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, ASCSIM_SITE) {
  lower_::expect_offered(lower_::kBits<T> == lower_::kBits<U>, "GatherMask whose pattern differs in width from src0",
                         "ReinterpretCast the pattern to the unsigned type of that width", site);
  rsvdCnt = lower_::gather_mask(lower_::permutation("GatherMask", dst, src0, site), &src1Pattern.address(), 0,
                                reduceMode, mask, params);
}
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, ASCSIM_SITE) {
  rsvdCnt = lower_::gather_mask(lower_::permutation("GatherMask", dst, src0, site), nullptr, src1Pattern, reduceMode,
                                mask, params);
}

template <typename T>
void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t padMode, bool padSide, uint32_t count,
                   ASCSIM_SITE) {
  lower_::mirror_blocks(lower_::permutation("VectorPadding", dst, src, site), padMode, padSide,
                        lower_::counted_lanes("VectorPadding", count, site), {});
}
template <typename T, bool isSetMask = true>
void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t padMode, bool padSide,
                   lower_::Mask mask, lower_::Repeats repeatTime, const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::mirror_blocks(
      lower_::permutation("VectorPadding", dst, src, site), padMode, padSide,
      lower_::masked_lanes("VectorPadding", mask, repeatTime, isa_::kRepeatBytes / sizeof(PrimT<T>), isSetMask, site),
      repeatParams);
}

template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, lower_::Mask mask,
                           uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                           const LocalTensor<uint8_t>& sharedTmpBuffer, ASCSIM_SITE) {
  static_assert(std::is_same_v<PrimT<T>, half>, "BilinearInterpolation takes only half [unsupported-type]");
  lower_::interpolate(lower_::permutation("BilinearInterpolation", dst, src0, site), src0Offset.address(),
                      {src1.address(), hRepeat, repeatMode}, mask, dstBlkStride, vROffset, vRepeat,
                      sharedTmpBuffer.address());
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_SITE) {
  lower_::transpose_square(lower_::permutation("Transpose", dst, src, site));
}
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& transposeParams, ASCSIM_SITE) {
  lower_::transpose(lower_::permutation("Transpose", dst, src, site), sharedTmpBuffer.address(), transposeParams);
}

template <typename T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params, ASCSIM_SITE) {
  lower_::transpose_blocks(lower_::kDType<T>, dstList, srcList, params, site);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, ASCSIM_SITE) {
  uint64_t to[NCHW_CONV_ADDR_LIST_SIZE], from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = dst.GetValue(i, site);
    from[i] = src.GetValue(i, site);
  }
  TransDataTo5HD<T>(to, from, params, site);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    ASCSIM_SITE) {
  isa_::Address to[NCHW_CONV_ADDR_LIST_SIZE], from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = dstList[i].address();
    from[i] = srcList[i].address();
  }
  lower_::transpose_blocks(lower_::kDType<T>, to, from, params, site);
}

}  // namespace AscendC
