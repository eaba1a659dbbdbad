// APIs that fill a tensor, or the parts of it that a mask names (高阶API/索引计算, 数据过滤 and 张量变换/Fill).
#pragma once

#include "ascsim/api/highlevel/invocation.h"
#include "ascsim/api/memory/global_tensor.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct DropOutShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

}  // namespace AscendC

namespace ascsim::highlevel {

// Values are the bits of an element.
void progression(const Invocation& call, const Tensor& dst, uint64_t first, uint64_t step, int32_t count);
void fill_global(const Invocation& call, const isa::Address& dst, isa::DType type, uint64_t count, uint64_t value,
                 bool precedes_buffers);

// dst is src where the mask is 0, or with `keeps_marked` where it is not. Elsewhere it is `other`.
void select_by_elements(const Invocation& call, const Tensor& dst, const Tensor& src, float other, const Tensor& mask,
                        bool keeps_marked, const AscendC::SelectWithBytesMaskShapeInfo& shape);
void drop_out(const Invocation& call, const Tensor& dst, const Tensor& src, const Tensor& mask, float keep,
              uint32_t mode, const AscendC::DropOutShapeInfo& shape);

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_PROGRESSION(Api)                                                                                   \
  template <typename T>                                                                                           \
  void Api(const LocalTensor<T>& dst, lower_::Exactly<T> firstValue, lower_::Exactly<T> diffValue, int32_t count, \
           ASCSIM_SITE) {                                                                                         \
    highlevel_::progression(ASCSIM_INVOKE(Api, LEFT), dst, lower_::bits_of_value(firstValue),                     \
                            lower_::bits_of_value(diffValue), count);                                             \
  }
ASCSIM_PROGRESSION(Arange)
ASCSIM_PROGRESSION(ArithProgression)
#undef ASCSIM_PROGRESSION

// The API table's Fill is the cube unit's, so these all go by the older name. InitOutput has no page.
#define ASCSIM_GLOBAL_FILL(Api, qualifier, precedes_buffers)                                               \
  template <typename T>                                                                                    \
  void Api(qualifier GlobalTensor<T>& dst, uint64_t size, lower_::Exactly<T> value = T(0), ASCSIM_SITE) {  \
    highlevel_::fill_global(ASCSIM_INVOKE(InitGlobalMemory, LEFT), dst.address(), lower_::kDType<T>, size, \
                            lower_::bits_of_value(value), precedes_buffers);                               \
  }
ASCSIM_GLOBAL_FILL(Fill, ASCSIM_VARIABLE, true)
ASCSIM_GLOBAL_FILL(InitGlobalMemory, ASCSIM_VARIABLE, true)
ASCSIM_GLOBAL_FILL(InitOutput, const, false)
#undef ASCSIM_GLOBAL_FILL

#define ASCSIM_BYTE_SELECT(Api)                                                                                        \
  template <typename T, typename U, bool isReuseMask = true>                                                           \
  void Api(const LocalTensor<T>& dst, const LocalTensor<T>& src0, float src1, const LocalTensor<U>& mask,              \
           ASCSIM_SCRATCH(GIVEN) const SelectWithBytesMaskShapeInfo& info, ASCSIM_SITE) {                              \
    highlevel_::select_by_elements(ASCSIM_INVOKE_WITH(SelectWithBytesMask, GIVEN, isReuseMask), dst, src0, src1, mask, \
                                   false, info);                                                                       \
  }                                                                                                                    \
  template <typename T, typename U, bool isReuseMask = true>                                                           \
  void Api(const LocalTensor<T>& dst, float src0, const LocalTensor<T>& src1, const LocalTensor<U>& mask,              \
           ASCSIM_SCRATCH(GIVEN) const SelectWithBytesMaskShapeInfo& info, ASCSIM_SITE) {                              \
    highlevel_::select_by_elements(ASCSIM_INVOKE_WITH(SelectWithBytesMask, GIVEN, isReuseMask), dst, src1, src0, mask, \
                                   true, info);                                                                        \
  }
ASCSIM_BYTE_SELECT(Select)
ASCSIM_BYTE_SELECT(SelectWithBytesMask)
#undef ASCSIM_BYTE_SELECT

#define ASCSIM_DROPOUT(Form)                                                                           \
  template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                          \
  void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, \
               ASCSIM_SCRATCH(Form) float keepProb, const DropOutShapeInfo& info, ASCSIM_SITE) {       \
    static_assert(dropOutMode <= 4, "dropOutMode is from 0 to 4");                                     \
    highlevel_::drop_out(ASCSIM_INVOKE(DropOut, Form), dst, src, mask, keepProb, dropOutMode, info);   \
  }
ASCSIM_BOTH_FORMS(ASCSIM_DROPOUT)
#undef ASCSIM_DROPOUT

}  // namespace AscendC
