// The C interface: copies among global memory and the Unified Buffer.
#pragma once

#include "ascsim/api/c/common.h"

namespace ascsim::c_api {

// The elements of a copy that has no types: those of an atomic mode that is on, unless `stand_in` has another width.
// Bytes stand in for any.
inline isa::DType untyped(isa::DType stand_in) {
  const isa::CoreState& core = isa::core();
  const bool fits = stand_in == isa::DType::u8 || isa::bits_of(stand_in) == isa::bits_of(core.atomic_type);
  return core.atomic != isa::AtomicOp::none && fits ? core.atomic_type : stand_in;
}

inline void copy_unaligned(const isa::Address& dst, const isa::Address& src, isa::DType type,
                           const AscendC::DataCopyExtParams& bursts, uint8_t left, uint8_t right, isa::Site site) {
  const AscendC::DataCopyPadParams padding = {false, left, right, 0};
  lowering::copy_unaligned(dst, src, type, {bursts, AscendC::PaddingMode::Normal, padding}, site);
}

}  // namespace ascsim::c_api

// `size` counts bytes; bursts and gaps count blocks.
#define ASCSIM_C_COPY(name, to, from)                                                                               \
  ASCSIM_C_FUNCTION(name, (typename = void),                                                                        \
                    (ASCSIM_IN_##to void* dst, const ASCSIM_IN_##from void* src, uint32_t size),                    \
                    lowering::copy_elements(c_api::to(dst), c_api::from(src), size,                                 \
                                            lowering::copy_call("DataCopy", c_api::untyped(isa::DType::u8), site))) \
  ASCSIM_C_FUNCTION(name, (typename = void),                                                                        \
                    (ASCSIM_IN_##to void* dst, const ASCSIM_IN_##from void* src, uint16_t burst_count,              \
                     uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap),                                       \
                    lowering::copy_blocks(c_api::to(dst), c_api::from(src), c_api::untyped(isa::DType::u8),         \
                                          {burst_count, len_burst, src_gap, dst_gap}, site))
ASCSIM_C_COPY(asc_copy_gm2ub, local, global)
ASCSIM_C_COPY(asc_copy_ub2gm, global, local)
ASCSIM_C_COPY(asc_copy_ub2ub, local, local)

// The instruction is DataCopyPad's, so a gap in global memory counts bytes, although these pages say blocks.
#define ASCSIM_C_UNALIGNED_COPY(name, to, from)                                                                     \
  ASCSIM_C_FUNCTION(                                                                                                \
      name, (typename T), (ASCSIM_IN_##to T * dst, const ASCSIM_IN_##from T* src, uint32_t size),                   \
      c_api::copy_unaligned(c_api::to(dst), c_api::from(src), lowering::kDType<T>, {1, size, 0, 0, 0}, 0, 0, site)) \
  ASCSIM_C_FUNCTION(                                                                                                \
      name, (typename T),                                                                                           \
      (ASCSIM_IN_##to T * dst, const ASCSIM_IN_##from T* src, uint16_t burst_count, uint32_t len_burst,             \
       uint8_t left_pad_count, uint8_t right_pad_count, uint32_t src_gap, uint32_t dst_gap),                        \
      c_api::copy_unaligned(c_api::to(dst), c_api::from(src), lowering::kDType<T>,                                  \
                            {burst_count, len_burst, src_gap, dst_gap, 0}, left_pad_count, right_pad_count, site))
ASCSIM_C_UNALIGNED_COPY(asc_copy_gm2ub_align, local, global)
ASCSIM_C_UNALIGNED_COPY(asc_copy_ub2gm_align, global, local)
#undef ASCSIM_C_UNALIGNED_COPY

template <typename T>
void asc_set_copy_pad_val(T pad_value, ASCSIM_SITE) {
  AscendC::SetPadValue(pad_value, site);
}
