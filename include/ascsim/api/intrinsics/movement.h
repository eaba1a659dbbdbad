// The intrinsics that move data, and the cube's. No `sid` has an effect. Include intrinsics/intrinsics.h instead.
#pragma once

enum pad_t { PAD_NONE = 0 };
enum addr_cal_mode_t { inc = 0, dec };

#define ASCSIM_COPY(name, function, to, from, ...)                                                              \
  ASCSIM_INTRINSIC(name, (typename = void),                                                                     \
                   (to void* dst, const from void* src, uint8_t /*sid*/, uint16_t burst_count, uint16_t length, \
                    uint16_t src_gap, uint16_t dst_gap, ##__VA_ARGS__),                                         \
                   function(dst, src, burst_count, length, src_gap, dst_gap, site))
ASCSIM_COPY(copy_gm_to_ubuf, asc_copy_gm2ub, __ubuf__, __gm__)
ASCSIM_COPY(copy_ubuf_to_gm, asc_copy_ub2gm, __gm__, __ubuf__)
ASCSIM_COPY(copy_ubuf_to_ubuf, asc_copy_ub2ub, __ubuf__, __ubuf__)
ASCSIM_COPY(copy_cbuf_to_gm, asc_copy_l12gm, __gm__, __cbuf__)
ASCSIM_COPY(copy_gm_to_cbuf, asc_copy_gm2l1, __cbuf__, __gm__, pad_t = PAD_NONE)
#undef ASCSIM_COPY

// The name gives the size of an element, whatever the pointers point to.
#define ASCSIM_UNALIGNED(name, type, to, from)                                                                         \
  ASCSIM_INTRINSIC(name, (typename = void),                                                                            \
                   (ASCSIM_IN_##to void* dst, const ASCSIM_IN_##from void* src, uint8_t /*sid*/, uint16_t burst_count, \
                    uint32_t length, uint8_t left, uint8_t right, uint32_t src_gap, uint32_t dst_gap),                 \
                   c_api::copy_unaligned(c_api::to(dst), c_api::from(src), c_api::untyped(isa::DType::type),           \
                                         {burst_count, length, src_gap, dst_gap, 0}, left, right, site))
#define ASCSIM_BY_WIDTH(bits, suffix)                                                                                \
  ASCSIM_UNALIGNED(copy_gm_to_ubuf_align_b##bits, u##bits, local, global)                                            \
  ASCSIM_UNALIGNED(copy_ubuf_to_gm_align_b##bits, u##bits, global, local)                                            \
  ASCSIM_INTRINSIC(                                                                                                  \
      copy_gm_to_cbuf_multi_nd2nz_##suffix, (typename = void),                                                       \
      (__cbuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, uint16_t matrices, uint16_t rows,                \
       uint16_t columns, uint16_t src_matrix, uint16_t src_row, uint16_t dst_block, uint16_t dst_row,                \
       uint16_t dst_matrix),                                                                                         \
      asc_copy_gm2l1_nd2nz(static_cast<__cbuf__ int##bits##_t*>(dst), static_cast<const __gm__ int##bits##_t*>(src), \
                           matrices, rows, columns, src_matrix, src_row, dst_block, dst_row, dst_matrix, site))
ASCSIM_BY_WIDTH(8, b8)
ASCSIM_BY_WIDTH(16, b16)
ASCSIM_BY_WIDTH(32, b32s)
#undef ASCSIM_BY_WIDTH
#undef ASCSIM_UNALIGNED

inline void set_mov_pad_val(uint64_t bits) { asc_set_copy_pad_val(bits); }

#define ASCSIM_LOAD(name, to, from)                                                                               \
  ASCSIM_INTRINSIC(                                                                                               \
      name, (typename T),                                                                                         \
      (ASCSIM_IN_##to T * dst, const __cbuf__ T* src, uint16_t start, uint8_t repeat, uint16_t src_stride,        \
       uint16_t dst_gap, uint8_t sid, bool transpose, uint8_t backwards),                                         \
      lowering::load_2d(c_api::operand(isa::Space::to, dst), c_api::from(src),                                    \
                        AscendC::LoadData2DParams(start, repeat, src_stride, sid, dst_gap, transpose, backwards), \
                        site))
#define ASCSIM_OPERAND(name, to)                                                                           \
  ASCSIM_LOAD(load_cbuf_to_##name, to, in_l1)                                                              \
  ASCSIM_INTRINSIC(                                                                                        \
      load_cbuf_to_##name##_transpose, (typename T),                                                       \
      (ASCSIM_IN_##to T * dst, const __cbuf__ T* src, uint16_t start, uint8_t repeat, uint16_t src_stride, \
       uint16_t dst_gap, bool backwards, uint16_t fractal_gap),                                            \
      asc_copy_l12##to##_trans(dst, src, start, repeat, src_stride, dst_gap, backwards, fractal_gap, site))
ASCSIM_OPERAND(ca, l0a)
ASCSIM_OPERAND(cb, l0b)
#undef ASCSIM_OPERAND
#undef ASCSIM_LOAD

// `config` is an asc_fill_value_config.
#define ASCSIM_CREATE(name, to)                                                                                \
  ASCSIM_INTRINSIC(name, (typename T, typename Value), (ASCSIM_IN_##to T * dst, uint64_t config, Value value), \
                   asc_fill_##to(dst, value, asc_fill_value_config{config}, site))
ASCSIM_CREATE(create_cbuf_matrix, l1)
ASCSIM_CREATE(create_ca_matrix, l0a)
ASCSIM_CREATE(create_cb_matrix, l0b)
#undef ASCSIM_CREATE

ASCSIM_INTRINSIC(copy_cbuf_to_bt, (typename = void),
                 (uint64_t dst, const __cbuf__ void* src, uint16_t widen, uint16_t bursts, uint16_t length,
                  uint16_t src_gap, uint16_t dst_gap),
                 asc_copy_l12bt(dst, src, widen, bursts, length, src_gap, dst_gap, site))
ASCSIM_INTRINSIC(copy_cbuf_to_fbuf, (typename = void),
                 (__fbuf__ void* dst, const __cbuf__ void* src, uint16_t bursts, uint16_t length, uint16_t src_gap,
                  uint16_t dst_gap),
                 asc_copy_l12fb(dst, src, bursts, length, src_gap, dst_gap, site))

ASCSIM_INTRINSIC(mad, (typename T, typename U),
                 (__cc__ T * c, const __ca__ U* a, const __cb__ U* b, uint16_t m, uint16_t k, uint16_t n,
                  uint8_t unit_flag, bool align_k, bool from_bias, bool from_zero),
                 asc_mmad(c, a, b, m, k, n, unit_flag, align_k, from_bias, from_zero, site))

#define ASCSIM_DRAIN(name, to)                                                                                    \
  ASCSIM_INTRINSIC(                                                                                               \
      name, (typename T, typename U),                                                                             \
      (ASCSIM_IN_##to T * dst, const __cc__ U* src, uint8_t /*sid*/, uint16_t n, uint16_t m, uint32_t dst_stride, \
       uint16_t src_stride, uint8_t unit_flag, uint64_t quantisation, uint8_t relu, bool split, bool to_rows),    \
      asc_copy_l0c2##to(dst, src, n, m, dst_stride, src_stride, unit_flag, quantisation, relu, split, to_rows, site))
ASCSIM_DRAIN(copy_matrix_cc_to_gm, gm)
ASCSIM_DRAIN(copy_matrix_cc_to_cbuf, l1)
#undef ASCSIM_DRAIN

// The three arguments of asc_set_l0c_copy_params, in 16 bits each from the lowest.
inline void set_nd_para(uint64_t config) {
  asc_set_l0c_copy_params(static_cast<uint16_t>(config), static_cast<uint16_t>(config >> 16),
                          static_cast<uint16_t>(config >> 32));
}
inline void set_quant_pre(uint64_t word) { asc_set_l0c_copy_prequant(word); }
inline void set_padding(uint64_t bits) { asc_set_l13d_padding(bits); }
inline void set_fmatrix(uint64_t config) { asc_set_l13d_fmatrix({config}); }
inline void set_fmatrix_b(uint64_t config) { asc_set_l13d_fmatrix_b({config}); }
