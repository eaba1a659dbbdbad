// Fills and the masked copy (Memory矢量计算/数据填充 and 数据搬运/Copy*.md).
#pragma once

#include "ascsim/api/vector/map_call.h"

namespace ascsim::lowering {

// The count form, quickly.
void fill(Operation operation, isa::Address dst, uint64_t scalar, int32_t count, Site site);

// In counter mode the mask counts the elements of each repeat.
void masked_copy(Operation operation, isa::Address dst, isa::Address src, const Form& form, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T = BinaryDefaultType, typename D, typename V,
          typename = std::enable_if_t<!lower_::kIsLocalTensor<V>>>
void Duplicate(const LocalTensor<D>& dst, const V& scalarValue, int32_t count, ASCSIM_SITE) {
  lower_::expect_scalar_of<T, D, V>();
  lower_::fill(lower_::operation<D>("Duplicate", isa_::MapOp::fill), dst.address(), lower_::scalar_bits<D>(scalarValue),
               count, site);
}
template <typename T = BinaryDefaultType, bool isSetMask = true, typename D, typename V>
void Duplicate(const LocalTensor<D>& dst, const V& scalarValue, lower_::Mask mask, lower_::Repeats repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride, ASCSIM_SITE) {
  lower_::expect_scalar_of<T, D, V>();
  lower_::map(lower_::operation<D>("Duplicate", isa_::MapOp::fill), dst.address(), {lower_::term<D>(scalarValue), {}},
              lower_::Form::masked(mask, repeatTime, isSetMask, {dstBlockStride, dstRepeatStride}), site);
}
template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCSIM_SITE) {
  static_assert(lower_::kExtendedVectorApis<T>, "only dav-3510 duplicates an element of a tensor");
  lower_::map(lower_::operation<T>("Duplicate", isa_::MapOp::fill), dst.address(), {lower_::term<T>(src, true), {}},
              lower_::Form::first(count), site);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, int32_t count, ASCSIM_SITE) {
  lower_::map(lower_::operation<T>("CreateVecIndex", isa_::MapOp::index), dst.address(),
              {lower_::term<T>(firstValue), {}}, lower_::Form::first(count), site);
}
template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, lower_::Mask mask,
                    lower_::Repeats repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride, ASCSIM_SITE) {
  lower_::map(lower_::operation<T>("CreateVecIndex", isa_::MapOp::index), dst.address(),
              {lower_::term<T>(firstValue), {}},
              lower_::Form::masked(mask, repeatTime, true, {dstBlkStride, dstRepStride}), site);
}

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(uint16_t dst_stride, uint16_t src_stride, uint16_t dst_repeat, uint16_t src_repeat)
      : dstStride(dst_stride), srcStride(src_stride), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  uint16_t dstStride = DEFAULT_BLK_STRIDE, srcStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE, srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, lower_::Mask mask, lower_::Repeats repeatTime,
          const CopyRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::masked_copy(
      lower_::operation<T>("Copy", isa_::MapOp::copy), dst.address(), src.address(),
      lower_::Form::masked(mask, repeatTime, isSetMask, {repeatParams.dstStride, repeatParams.dstRepeatSize},
                           {repeatParams.srcStride, repeatParams.srcRepeatSize}),
      site);
}
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCSIM_SITE) {
  static_assert(lower_::kExtendedVectorApis<T>,
                "only dav-3510 has a Copy that takes a count; use DataCopy, or the form with a mask");
  lower_::map_tensor(lower_::operation<T>("Copy", isa_::MapOp::copy), dst.address(), src.address(), count, site);
}

}  // namespace AscendC
