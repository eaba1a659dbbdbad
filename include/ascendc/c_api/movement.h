// The C interface: copies among global memory and the Unified Buffer.
#pragma once

#include "c_api/common.h"

// `size` counts bytes; bursts and gaps count blocks.
#define ASCSIM_C_COPY(name, to, from)                                                                               \
  ASCSIM_C_FUNCTION(name, (typename = void), (void* dst, const void* src, uint32_t size),                           \
                    compat::copy_elements(c_api::to(dst), c_api::from(src), size, {site, isa::DType::u8}))          \
  ASCSIM_C_FUNCTION(                                                                                                \
      name, (typename = void),                                                                                      \
      (void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap),       \
      compat::copy_blocks(c_api::to(dst), c_api::from(src), isa::DType::u8, {n_burst, len_burst, src_gap, dst_gap}, \
                          site))
ASCSIM_C_COPY(asc_copy_gm2ub, local, global)
ASCSIM_C_COPY(asc_copy_ub2gm, global, local)
ASCSIM_C_COPY(asc_copy_ub2ub, local, local)
#undef ASCSIM_C_COPY

namespace ascsim::c_api {

template <typename T>
void copy_unaligned(const isa::Address& dst, const isa::Address& src, const AscendC::DataCopyExtParams& bursts,
                    uint8_t left, uint8_t right, isa::Site site) {
  const AscendC::DataCopyPadParams padding = {false, left, right, 0};
  compat::copy_unaligned(dst, src, compat::kDType<T>, {bursts, AscendC::PaddingMode::Normal, padding}, site);
}

}  // namespace ascsim::c_api

// The instruction is DataCopyPad's, so a gap in global memory counts bytes, although these pages say blocks.
#define ASCSIM_C_UNALIGNED_COPY(name, to, from)                                                                 \
  ASCSIM_C_FUNCTION(name, (typename T), (T * dst, const T* src, uint32_t size),                                 \
                    c_api::copy_unaligned<T>(c_api::to(dst), c_api::from(src), {1, size, 0, 0, 0}, 0, 0, site)) \
  ASCSIM_C_FUNCTION(                                                                                            \
      name, (typename T),                                                                                       \
      (T * dst, const T* src, uint16_t n_burst, uint32_t len_burst, uint8_t left_padding_num,                   \
       uint8_t right_padding_num, uint32_t src_gap, uint32_t dst_gap),                                          \
      c_api::copy_unaligned<T>(c_api::to(dst), c_api::from(src), {n_burst, len_burst, src_gap, dst_gap, 0},     \
                               left_padding_num, right_padding_num, site))
ASCSIM_C_UNALIGNED_COPY(asc_copy_gm2ub_align, local, global)
ASCSIM_C_UNALIGNED_COPY(asc_copy_ub2gm_align, global, local)
#undef ASCSIM_C_UNALIGNED_COPY

template <typename T>
void asc_set_copy_pad_val(T pad_value) {
  AscendC::SetPadValue(pad_value);
}
