// Comparisons, selections and the compare mask (Memory矢量计算/比较与选择).
#pragma once

#include "ascsim/api/vector/map_call.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace ascsim::lowering {

// A null `bits` stands for the compare mask, or in a selection's mode 2 for the address that it holds.
void compare(Operation operation, const isa::Address* bits, const Sources& sources, const Form& form, Site site);
void select(Operation operation, isa::Address dst, const isa::Address* bits, const Sources& sources, const Form& form,
            Site site);
void move_compare_mask(const char* api, MapOp op, isa::Address at, Site site);

// The toolkit hands a comparison's operands straight to an intrinsic, so a type that has none fails its build.
template <typename T>
Operation comparison(const char* api, AscendC::CMPMODE mode) {
#ifdef ASCSIM_STRICT
  static_assert(kExtendedVectorApis<T> || kBits<T> == 16 || kBits<T> == 32,
                "before dav-3510 only 16-bit and 32-bit elements can be compared: Cast them first, to a type that "
                "holds their values [device-dialect]");
#endif
  return operation<T>(api, MapOp::compare, mode);
}

// Two tensors, unless the mode makes one of them a scalar.
template <typename A, typename B>
Sources selection_sources(const A& a, const B& b, AscendC::SELMODE mode, const AscendC::BinaryConfig& config) {
  if constexpr (kIsLocalTensor<A> && kIsLocalTensor<B>) {
    if constexpr (kExtendedVectorApis<A>) {
      if (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE) return with_scalar(a, b, config);
    }
    return {tensor_term(a), term<typename A::PrimType>(b)};
  } else {
    return with_scalar(a, b, config);
  }
}

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             int32_t count, ASCSIM_SITE) {
  lower_::compare(lower_::comparison<T>("Compare", cmpMode), &dst.address(),
                  {lower_::tensor_term(src0), lower_::tensor_term(src1)}, lower_::Form::first(count), site);
}
template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             lower_::Mask mask, lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::compare(lower_::comparison<T>("Compare", cmpMode), &dst.address(),
                  {lower_::tensor_term(src0), lower_::tensor_term(src1)},
                  lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);
}
// Into the compare mask.
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, lower_::Mask mask,
             const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::compare(lower_::comparison<T>("Compare", cmpMode), nullptr,
                  {lower_::tensor_term(src0), lower_::tensor_term(src1)},
                  lower_::Form::masked(mask, 1, isSetMask, repeatParams), site);
}

#define ASCSIM_COMPARE_SCALAR_API(Name)                                                                             \
  template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,                \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D, typename S, typename V>                 \
  void Name(const LocalTensor<D>& dst, const S& src0, const V& src1, CMPMODE cmpMode, int32_t count, ASCSIM_SITE) { \
    lower_::compare(lower_::comparison<lower_::ElementOfEither<S, V>>(#Name, cmpMode), &dst.address(),              \
                    lower_::with_scalar(src0, src1, config), lower_::Form::first(count), site);                     \
  }                                                                                                                 \
  template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,                \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D, typename S, typename V>                 \
  void Name(const LocalTensor<D>& dst, const S& src0, const V& src1, CMPMODE cmpMode, lower_::Mask mask,            \
            lower_::Repeats repeatTime, const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {                       \
    lower_::compare(lower_::comparison<lower_::ElementOfEither<S, V>>(#Name, cmpMode), &dst.address(),              \
                    lower_::with_scalar(src0, src1, config),                                                        \
                    lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                         \
  }
ASCSIM_COMPARE_SCALAR_API(Compares)
ASCSIM_COMPARE_SCALAR_API(CompareScalar)
#undef ASCSIM_COMPARE_SCALAR_API

template <typename T0 = BinaryDefaultType, typename T1, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D,
          typename S, typename V>
void Select(const LocalTensor<D>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1, SELMODE selMode,
            int32_t count, ASCSIM_SITE) {
  auto operation = lower_::same_types<D, D, S, V>("Select", isa_::MapOp::select);
  operation.mode = static_cast<uint8_t>(selMode);
  lower_::select(operation, dst.address(), &selMask.address(), lower_::selection_sources(src0, src1, selMode, config),
                 lower_::Form::first(count), site);
}
template <typename T0 = BinaryDefaultType, typename T1, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D, typename S, typename V>
void Select(const LocalTensor<D>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1, SELMODE selMode,
            lower_::Mask mask, lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  auto operation = lower_::same_types<D, D, S, V>("Select", isa_::MapOp::select);
  operation.mode = static_cast<uint8_t>(selMode);
  lower_::select(operation, dst.address(), &selMask.address(), lower_::selection_sources(src0, src1, selMode, config),
                 lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);
}
// Mode 1, with the scalar in the compare mask.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::select(lower_::operation<T>("Select", isa_::MapOp::select, SELMODE::VSEL_TENSOR_SCALAR_MODE), dst.address(),
                 &selMask.address(), {lower_::tensor_term(src0), {isa_::Input::compare_mask, {}, 0}},
                 lower_::Form::masked(MASK_PLACEHOLDER, repeatTime, false, repeatParams), site);
}
// Modes 0 and 2, with the bits or their address in the compare mask.
template <typename T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::select(lower_::operation<T>("Select", isa_::MapOp::select, selMode), dst.address(), nullptr,
                 {lower_::tensor_term(src0), lower_::tensor_term(src1)},
                 lower_::Form::masked(MASK_PLACEHOLDER, repeatTime, false, repeatParams), site);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, ASCSIM_SITE) {
  lower_::move_compare_mask("SetCmpMask", isa_::MapOp::load_compare_mask, src.address(), site);
}
template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, ASCSIM_SITE) {
  lower_::move_compare_mask("GetCmpMask", isa_::MapOp::store_compare_mask, dst.address(), site);
}

}  // namespace AscendC
