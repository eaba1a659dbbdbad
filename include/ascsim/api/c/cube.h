// The C interface: the cube unit, and the copies that feed and drain it.
#pragma once

#include "ascsim/api/c/movement.h"

inline constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
  uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
  __extension__ struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

inline constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
  uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
  __extension__ struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

inline constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 0x10000;
union asc_load3d_v2_config {
  uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
  __extension__ struct { uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39; };
};

namespace ascsim::c_api {

using isa::Space;

// Untyped memory holds 4-bit elements.
template <typename T>
lowering::CubeOperand operand(Space space, const T* pointer) {
  using Element = std::conditional_t<std::is_void_v<lowering::Plain<T>>, int4b_t, lowering::Plain<T>>;
  return {isa::raw_address(space, pointer), lowering::kDType<Element>, lowering::kBits<Element>};
}

template <typename T, typename... Types>
inline constexpr bool kIsAny = (std::is_same_v<T, Types> || ...);
template <typename T>
inline constexpr bool kLoadsAsFractals =
    kIsAny<T, half, bfloat16_t, float, int32_t, uint32_t, int8_t, uint8_t, int4b_t>;

inline isa::Address in_l1(const __cbuf__ void* pointer) { return isa::raw_address(Space::l1, pointer); }
inline isa::Address in_fixpipe_buffer(const __fbuf__ void* pointer) { return isa::raw_address(Space::fixbuf, pointer); }
inline isa::Address at_offset(Space space, uint64_t offset) {
  return isa::raw_address(space, reinterpret_cast<const void*>(offset));
}

// `value` is a half, or 32 bits.
template <typename Value>
void fill(const lowering::CubeOperand& dst, Value value, const asc_fill_value_config& config, isa::Site site) {
  using Bits = std::conditional_t<std::is_integral_v<Value>, uint32_t, Value>;
  lowering::fill("Fill", dst, config.repeat, config.blk_num, config.dst_gap, lowering::pattern_of<Bits>(value), site);
}

inline void set_image(const asc_l13d_fmatrix_config& config, bool right) {
  const uint8_t pads[] = {config.padding_left_size, config.padding_right_size, config.padding_top_size,
                          config.padding_bottom_size};
  lowering::set_image({pads, config.l1_height, config.l1_width}, right);
}

// `option` is k_direction_align, or on dav-3510 disable_gemv.
inline AscendC::MmadParams product(uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool option, bool from_bias,
                                   bool from_zero) {
  AscendC::MmadParams params(m, n, k, unit_flag, from_bias, from_zero);
  (ASCSIM_FEATURE(l0a_in_nz) ? params.disableGemv : params.kDirectionAlign) = option;
  return params;
}

// As asc_set_l0c2gm_config was given them.
struct DrainConfig {
  static constexpr char kKey = 0;
  uint64_t relu_address, quant_address;
  bool unit_flag;
};

inline void drain(const lowering::CubeOperand& dst, const lowering::CubeOperand& src,
                  AscendC::DataCopyCO12DstParams params, uint8_t unit_flag, isa::Site site) {
  if (params.reluPre > 1) isa::not_implemented(site, "a relu_pre above 1");
  if (dst.bits == 4) isa::not_implemented(site, "quantisation from L0C to int4b_t");
  params.unitFlag = unit_flag;
  lowering::drain(dst, src, params, site);
}

}  // namespace ascsim::c_api

// Into and out of L1. `size` counts bytes; bursts and gaps count blocks.

ASCSIM_C_COPY(asc_copy_gm2l1, in_l1, global)
ASCSIM_C_COPY(asc_copy_l12gm, global, in_l1)
ASCSIM_C_FUNCTION(asc_copy_gm2l1_nd2nz, (typename T),
                  (__cbuf__ T * dst, const __gm__ T* src, uint16_t nd_num, uint16_t n_value, uint16_t d_value,
                   uint16_t src_nd_matrix_stride, uint16_t src_d_value, uint16_t dst_nz_c0_stride,
                   uint16_t dst_nz_n_stride, uint16_t dst_nz_matrix_stride),
                  lowering::copy_to_nz(c_api::operand(isa::Space::l1, dst), c_api::global(src),
                                       {nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value, dst_nz_c0_stride,
                                        dst_nz_n_stride, dst_nz_matrix_stride},
                                       false, false, site))

// Whole fractals. To L1 this form has as many arguments as the one with bursts: pointers to one of its types choose it.
#define ASCSIM_C_LOAD(name, to, from)                                                               \
  ASCSIM_C_FUNCTION(                                                                                \
      name, (typename T, typename = std::enable_if_t<ascsim::c_api::kLoadsAsFractals<T>>),          \
      (ASCSIM_IN_##to T * dst, const ASCSIM_IN_##from T* src, uint16_t start_index, uint8_t repeat, \
       uint16_t src_stride, uint16_t dst_gap),                                                      \
      lowering::load_2d(c_api::operand(isa::Space::to, dst), c_api::from(src),                      \
                        AscendC::LoadData2DParams(start_index, repeat, src_stride, 0, dst_gap, false, 0), site))
ASCSIM_C_LOAD(asc_copy_gm2l1, l1, global)

#define ASCSIM_C_OPERAND(to)                                                                                         \
  ASCSIM_C_LOAD(asc_copy_gm2##to, to, global)                                                                        \
  ASCSIM_C_LOAD(asc_copy_l12##to, to, in_l1)                                                                         \
  ASCSIM_C_FUNCTION(asc_copy_l12##to, (typename T),                                                                  \
                    (ASCSIM_IN_##to T * dst, const __cbuf__ T* src, uint16_t k_extension, uint16_t m_extension,      \
                     uint16_t k_start_pt, uint16_t m_start_pt, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, \
                     uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, bool wider, bool higher,              \
                     bool transpose, bool f_matrix_ctrl, uint16_t channel_size),                                     \
                    lowering::load_3d("LoadData", c_api::operand(isa::Space::to, dst), c_api::in_l1(src),            \
                                      {stride_w, stride_h, filter_w, filter_h, dilation_w, dilation_h},              \
                                      {channel_size, k_extension, m_extension, k_start_pt, m_start_pt, transpose,    \
                                       false, wider, higher, f_matrix_ctrl},                                         \
                                      site))
ASCSIM_C_OPERAND(l0a)
ASCSIM_C_OPERAND(l0b)
#undef ASCSIM_C_OPERAND
#define ASCSIM_C_TRANSPOSED(to)                                                                               \
  ASCSIM_C_FUNCTION(                                                                                          \
      asc_copy_l12##to##_trans, (typename T),                                                                 \
      (ASCSIM_IN_##to T * dst, const __cbuf__ T* src, uint16_t index_id, uint8_t repeat, uint16_t src_stride, \
       uint16_t dst_gap, bool backwards, uint16_t dst_frac_gap),                                              \
      lowering::load_transposed(                                                                              \
          c_api::operand(isa::Space::to, dst), c_api::in_l1(src),                                             \
          AscendC::LoadData2dTransposeParams(index_id, repeat, src_stride, dst_gap, dst_frac_gap, backwards), site))
ASCSIM_C_TRANSPOSED(l0a)
// dav-3510 reads its last two arguments in another way.
#if !ASCSIM_FEATURE(vector_functions)
ASCSIM_C_TRANSPOSED(l0b)
#endif
#undef ASCSIM_C_TRANSPOSED
#undef ASCSIM_C_LOAD

ASCSIM_C_FUNCTION(asc_copy_l12l0b_sparse, (typename = void),
                  (__cb__ int8_t * dst, const __cbuf__ int8_t* src, const __cbuf__ int8_t* index, uint16_t start_index,
                   uint8_t repeat),
                  lowering::load_sparse(c_api::operand(isa::Space::l0b, dst), c_api::in_l1(src), c_api::in_l1(index),
                                        {start_index, repeat, 1, 0, 0, false, 0}, site))

// The image is the one that SetAippFunctions names.
ASCSIM_C_FUNCTION(asc_load_image_to_cbuf, (typename T),
                  (__cbuf__ T * dst, uint16_t hor_size, uint16_t ver_size, uint16_t hor_start_pos,
                   uint16_t ver_start_pos, uint16_t src_hor_size, uint8_t top_pad, uint8_t bot_pad, uint16_t left_pad,
                   uint16_t right_pad),
                  lowering::load_image(c_api::operand(isa::Space::l1, dst),
                                       {hor_size, ver_size, hor_start_pos, ver_start_pos, src_hor_size, top_pad,
                                        bot_pad, left_pad, right_pad},
                                       site))

#define ASCSIM_C_FILL(to)                                                                       \
  ASCSIM_C_FUNCTION(asc_fill_##to, (typename T, typename Value),                                \
                    (ASCSIM_IN_##to T * dst, Value value, const asc_fill_value_config& config), \
                    c_api::fill(c_api::operand(isa::Space::to, dst), value, config, site))
ASCSIM_C_FILL(l1)
ASCSIM_C_FILL(l0a)
ASCSIM_C_FILL(l0b)
#undef ASCSIM_C_FILL

inline void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& config) { ascsim::c_api::set_image(config, false); }
inline void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& config) { ascsim::c_api::set_image(config, true); }
// A 64-bit value is the register's bits; any other is an element.
template <typename T>
void asc_set_l13d_padding(T config) {
  AscendC::SetLoadDataPaddingValue(config);
}
inline void asc_set_l13d_rpt(const asc_load3d_v2_config& config) {
  AscendC::SetLoadDataRepeat(AscendC::LoadDataRepeatParam(config.rpt_stride, config.rpt_time, config.rpt_mode));
}
inline void asc_set_l13d_size(uint64_t value) { AscendC::SetLoadDataBoundary(static_cast<uint32_t>(value)); }

// The instructions are DataCopy's, so a burst counts 64 bytes of the bias table or 128 of the fixpipe buffer.

ASCSIM_C_FUNCTION(asc_copy_l12bt, (typename = void), (uint64_t dst, const __cbuf__ void* src, uint32_t size),
                  lowering::copy_elements(c_api::at_offset(isa::Space::bias, dst), c_api::in_l1(src), size,
                                          lowering::copy_call("DataCopy", isa::DType::f32, site)))
ASCSIM_C_FUNCTION(asc_copy_l12bt, (typename T),
                  (uint64_t dst, const __cbuf__ T* src, uint16_t conv_control, uint16_t n_burst, uint16_t len_burst,
                   uint16_t src_gap, uint16_t dst_gap),
                  lowering::copy_to_table(c_api::at_offset(isa::Space::bias, dst), c_api::in_l1(src), isa::DType::f32,
                                          conv_control == 0                                ? isa::DType::f32
                                          : std::is_same_v<lowering::Plain<T>, bfloat16_t> ? isa::DType::bf16
                                                                                           : isa::DType::f16,
                                          {n_burst, len_burst, src_gap, dst_gap}, site))
ASCSIM_C_COPY(asc_copy_l12fb, in_fixpipe_buffer, in_l1)

// The product

#define ASCSIM_C_PRODUCT(kind, align_k)                                                           \
  lowering::mmad(c_api::operand(isa::Space::l0c, c), c_api::operand(isa::Space::l0a, a),          \
                 c_api::operand(isa::Space::l0b, b), nullptr,                                     \
                 c_api::product(m, k, n, unit_flag, align_k, c_matrix_source, c_matrix_init_val), \
                 lowering::MmadKind::kind, site)
#define ASCSIM_C_MMAD(name)                                                                                        \
  ASCSIM_C_FUNCTION(name, (typename T, typename U),                                                                \
                    (__cc__ T * c, const __ca__ U* a, const __cb__ U* b, uint16_t m, uint16_t k, uint16_t n,       \
                     uint8_t unit_flag, bool k_direction_align, bool c_matrix_source, bool c_matrix_init_val),     \
                    ASCSIM_C_PRODUCT(plain, k_direction_align))                                                    \
  ASCSIM_C_FUNCTION(name, (typename T, typename U),                                                                \
                    (__cc__ T * c, const __ca__ U* a, const __cb__ U* b, uint16_t m, uint16_t k, uint16_t n,       \
                     uint8_t /*feat_offset*/, uint8_t /*smask_offset*/, uint8_t unit_flag, bool k_direction_align, \
                     bool is_weight_offset, bool c_matrix_source, bool c_matrix_init_val),                         \
                    if (is_weight_offset) isa::not_implemented(site, "is_weight_offset of " #name);                \
                    ASCSIM_C_PRODUCT(plain, k_direction_align))
ASCSIM_C_MMAD(asc_mmad)
ASCSIM_C_MMAD(asc_mmad_s4)
ASCSIM_C_FUNCTION(asc_mmad_sparse, (typename = void),
                  (__cc__ int32_t * c, const __ca__ int8_t* a, const __cb__ int8_t* b, uint16_t m, uint16_t k,
                   uint16_t n, uint8_t unit_flag, bool c_matrix_source, bool c_matrix_init_val),
                  ASCSIM_C_PRODUCT(sparse, false))
#undef ASCSIM_C_MMAD
#undef ASCSIM_C_PRODUCT

inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
inline void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
inline void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
inline void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

// Out of L0C. The instruction is DataCopy's, so between strips dst_stride counts blocks, although these pages say
// elements.

#define ASCSIM_C_DRAIN(to)                                                                                     \
  ASCSIM_C_FUNCTION(asc_copy_l0c2##to, (typename T, typename U),                                               \
                    (ASCSIM_IN_##to T * dst, const __cc__ U* src, uint16_t n_size, uint16_t m_size,            \
                     uint32_t dst_stride, uint16_t src_stride, uint8_t unit_flag_mode, uint64_t quant_pre,     \
                     uint8_t relu_pre, bool channel_split, bool nz2nd_en),                                     \
                    c_api::drain(c_api::operand(isa::Space::to, dst), c_api::operand(isa::Space::l0c, src),    \
                                 {n_size, m_size, dst_stride, src_stride, static_cast<QuantMode_t>(quant_pre), \
                                  relu_pre, channel_split, nz2nd_en},                                          \
                                 unit_flag_mode, site))
ASCSIM_C_DRAIN(gm)
ASCSIM_C_DRAIN(l1)
#undef ASCSIM_C_DRAIN

inline void asc_set_l0c_copy_params(uint16_t nd_num, uint16_t src_nd_stride, uint16_t dst_nd_stride) {
  AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride);
}
inline void asc_set_l0c_copy_prequant(uint64_t config) { AscendC::SetFixpipePreQuantFlag(config); }
// The addresses count bytes of the fixpipe buffer.
inline void asc_set_l0c2gm_config(uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag) {
  using namespace ascsim;
  isa::registers<c_api::DrainConfig>() = {relu_pre, quant_pre, enable_unit_flag};
  lowering::set_quantisation_tensor(c_api::at_offset(isa::Space::fixbuf, quant_pre));
  if (enable_unit_flag) lowering::clear_unit_flags();
}
inline uint64_t asc_get_l0c2gm_relu() { return ascsim::isa::registers<ascsim::c_api::DrainConfig>().relu_address; }
inline uint64_t asc_get_l0c2gm_prequant() { return ascsim::isa::registers<ascsim::c_api::DrainConfig>().quant_address; }
inline uint64_t asc_get_l0c2gm_unitflag() { return ascsim::isa::registers<ascsim::c_api::DrainConfig>().unit_flag; }
