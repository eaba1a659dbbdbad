// The C interface: dav-3510's copy of up to five dimensions (C-API/vector_datamove/asc_ndim_copy_gm2ub.md).
#pragma once

#include "ascsim/api/c/strided_copies.h"

inline constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
  uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
  __extension__ struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

namespace ascsim::c_api {

// What the setters below have been given.
struct DimensionRegisters {
  static constexpr char kKey = 0;
  lowering::ManyDimensions shape;
};

inline lowering::ManyDimensions& dimensions() { return isa::registers<DimensionRegisters>().shape; }

inline void copy_dimensions(const isa::Address& dst, const isa::Address& src, isa::DType type,
                            const uint32_t (&sizes)[lowering::ManyDimensions::kMost], uint8_t left, uint8_t right,
                            bool constant_padding, isa::Site site) {
  lowering::ManyDimensions shape = dimensions();
  shape.count = lowering::ManyDimensions::kMost;
  for (uint32_t i = 0; i < shape.count; ++i) shape.each[i].size = sizes[i];
  shape.each[0].left = left;
  shape.each[0].right = right;
  shape.repeats_edges = !constant_padding;
  // A pair of 4-bit floats counts as one element.
  lowering::copy_dimensions(dst, src, isa::bits_of(type) == 4 ? isa::DType::u8 : type, shape, site);
}

}  // namespace ascsim::c_api

#define ASCSIM_C_DIMENSION(index)                                                           \
  inline void asc_set_ndim_loop##index##_stride(uint64_t dst_stride, uint64_t src_stride) { \
    ascsim::c_api::dimensions().each[index].dst_stride = dst_stride;                        \
    ascsim::c_api::dimensions().each[index].src_stride = src_stride;                        \
  }
ASCSIM_C_DIMENSION(0)
ASCSIM_C_DIMENSION(1)
ASCSIM_C_DIMENSION(2)
ASCSIM_C_DIMENSION(3)
ASCSIM_C_DIMENSION(4)
#undef ASCSIM_C_DIMENSION

inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) {
  uint64_t counts = config.config;
  for (uint32_t i = 1; i < ascsim::lowering::ManyDimensions::kMost; ++i, counts >>= 16) {
    ascsim::c_api::dimensions().each[i].left = counts & 0xff;
    ascsim::c_api::dimensions().each[i].right = counts >> 8 & 0xff;
  }
}
template <typename T>
void asc_set_ndim_pad_value(T pad_value) {
  ascsim::c_api::dimensions().value = ascsim::lowering::bits_of_value(pad_value);
}

ASCSIM_C_FUNCTION(asc_ndim_copy_gm2ub, (typename T),
                  (__ubuf__ T * dst, const __gm__ T* src, uint32_t loop0_size, uint32_t loop1_size, uint32_t loop2_size,
                   uint32_t loop3_size, uint32_t loop4_size, uint8_t loop0_lp_count, uint8_t loop0_rp_count,
                   bool padding_mode, ascsim::c_api::CacheMode),
                  c_api::copy_dimensions(c_api::local(dst), c_api::global(src), lowering::kDType<T>,
                                         {loop0_size, loop1_size, loop2_size, loop3_size, loop4_size}, loop0_lp_count,
                                         loop0_rp_count, padding_mode, site))
