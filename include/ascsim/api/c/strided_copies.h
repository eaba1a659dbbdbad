// The C interface: dav-3510's forms of the copies, whose strides run from start to start, and its MX product.
#pragma once

#include "ascsim/api/c/cube.h"
#include "ascsim/isa/scalar.h"

// The L2 cache changes no result. The older overloads take the same numbers as uint8_t.
enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};
enum QuantMode_post { NoConv };
enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

namespace ascsim::c_api {

struct CacheMode {
  CacheMode(uint8_t mode) {
    if (mode != 0) isa::note_hint("the L2 cache mode of a copy");
  }
  CacheMode(asc_load_l2_cache_mode mode) : CacheMode(static_cast<uint8_t>(mode)) {}
  CacheMode(asc_store_l2_cache_mode mode) : CacheMode(static_cast<uint8_t>(mode)) {}
};

struct Bursts {
  uint32_t count, bytes;
  uint64_t src_stride, dst_stride;
  uint8_t left = 0, right = 0;
  bool constant_padding = false;
};

// Bursts that follow each other in the local memory are PaddingMode::Compact.
inline void copy_strided(const isa::Address& dst, const isa::Address& src, isa::DType type, const Bursts& bursts,
                         isa::Site site) {
  const bool inward = src.space == Space::gm, many = bursts.count > 1;
  const uint64_t local = inward ? bursts.dst_stride : bursts.src_stride;
  const uint64_t padded = bursts.bytes + (bursts.left + bursts.right) * isa::bits_of(type) / 8;
  const bool compact = many && local == bursts.bytes;
  if (many && !compact && local % isa::kBlockBytes != 0) {
    isa::error(isa::Rule::alignment, site,
               "the stride in the %s is neither the length of a burst nor a multiple of 32 bytes",
               isa::name_of((inward ? dst : src).space));
  }
  const auto gap = [&](bool is_local, uint64_t stride) {
    return static_cast<int64_t>(!many      ? 0
                                : is_local ? stride / isa::kBlockBytes - isa::divide_up(padded, isa::kBlockBytes)
                                           : stride - bursts.bytes);
  };
  const AscendC::DataCopyExtParams params(static_cast<uint16_t>(bursts.count), bursts.bytes,
                                          gap(!inward, bursts.src_stride), gap(inward, bursts.dst_stride), 0);
  const AscendC::DataCopyPadParams padding(bursts.constant_padding, bursts.left, bursts.right, isa::core().pad_value);
  lowering::Unaligned copy(params, compact ? AscendC::PaddingMode::Compact : AscendC::PaddingMode::Normal, padding);
  copy.may_overlap = true;
  lowering::copy_unaligned(dst, src, type, copy, site);
}

// What the setters below have been given.
struct CubeCopyRegisters {
  static constexpr char kKey = 0;
  struct {
    uint16_t matrices, row_stride, block_stride, matrix_stride;  // The strides count blocks.
  } nz;
  AscendC::Nz2DnParams drained;
};

inline void copy_to_nz(const lowering::CubeOperand& dst, const isa::Address& src, uint64_t line_bytes, uint16_t rows,
                       uint32_t columns, uint64_t matrix_bytes, bool column_major, bool small_blocks, isa::Site site) {
  const auto& nz = isa::registers<CubeCopyRegisters>().nz;
  const auto size = static_cast<uint32_t>(isa::divide_up(dst.bits, 8));
  lowering::copy_to_nz(dst, src,
                       {nz.matrices, rows, columns, matrix_bytes / size, line_bytes / size, nz.block_stride,
                        nz.row_stride, nz.matrix_stride * isa::kBlockBytes / size},
                       column_major, small_blocks, site);
}

// `others` is set if any option after the quantisation is.
inline void drain(const lowering::CubeOperand& dst, const lowering::CubeOperand& src, lowering::FixpipeFields fields,
                  lowering::FixpipeRoute route, bool others, isa::Site site) {
  if (others)
    isa::not_implemented(
        site, "clipping, a second quantisation, element-wise operations, padding or broadcasts on the way out of L0C");
  fields.deqScalar = lowering::quantisation_word();
  if (route.format != AscendC::CO2Layout::NZ) route.matrices = isa::registers<CubeCopyRegisters>().drained;
  if (route.format != AscendC::CO2Layout::COLUMN_MAJOR) route.matrices.srcNzC0Stride = 1;
  lowering::fixpipe(dst, src, nullptr, fields, route, site);
}

}  // namespace ascsim::c_api

#define ASCSIM_C_PADDED_LOAD(name, to)                                                                                 \
  ASCSIM_C_FUNCTION(                                                                                                   \
      name, (typename T),                                                                                              \
      (ASCSIM_IN_##to T * dst, const __gm__ T* src, uint32_t n_burst, uint32_t len_burst, uint8_t left, uint8_t right, \
       bool constant_pad, ascsim::c_api::CacheMode, uint64_t src_stride, uint32_t dst_stride),                         \
      c_api::copy_strided(c_api::to(dst), c_api::global(src), lowering::kDType<T>,                                     \
                          {n_burst, len_burst, src_stride, dst_stride, left, right, constant_pad}, site))
ASCSIM_C_PADDED_LOAD(asc_copy_gm2ub_align, local)
ASCSIM_C_PADDED_LOAD(asc_copy_gm2l1_align, in_l1)
#undef ASCSIM_C_PADDED_LOAD
ASCSIM_C_FUNCTION(asc_copy_ub2gm_align, (typename T),
                  (__gm__ T * dst, const __ubuf__ T* src, uint16_t n_burst, uint32_t len_burst,
                   ascsim::c_api::CacheMode, uint64_t dst_stride, uint32_t src_stride),
                  c_api::copy_strided(c_api::global(dst), c_api::local(src), lowering::kDType<T>,
                                      {n_burst, len_burst, src_stride, dst_stride}, site))

#define ASCSIM_C_LOOP_SETTER(name, path, first, second)                                          \
  inline void name(uint64_t first##_value, uint64_t second##_value, ASCSIM_SITE) {               \
    AscendC::LoopModeParams loops = ascsim::lowering::copy_loops(AscendC::DataCopyMVType::path); \
    loops.first = static_cast<decltype(loops.first)>(first##_value);                             \
    loops.second = static_cast<decltype(loops.second)>(second##_value);                          \
    AscendC::SetLoopModePara(loops, AscendC::DataCopyMVType::path, site);                        \
  }
#define ASCSIM_C_LOOPS(way, path)                                                          \
  ASCSIM_C_LOOP_SETTER(asc_set_##way##_loop_size, path, loop1Size, loop2Size)              \
  ASCSIM_C_LOOP_SETTER(asc_set_##way##_loop1_stride, path, loop1SrcStride, loop1DstStride) \
  ASCSIM_C_LOOP_SETTER(asc_set_##way##_loop2_stride, path, loop2SrcStride, loop2DstStride)
ASCSIM_C_LOOPS(gm2ub, OUT_TO_UB)
ASCSIM_C_LOOPS(ub2gm, UB_TO_OUT)
ASCSIM_C_LOOPS(gm2l1, kOutToL1)
#undef ASCSIM_C_LOOPS
#undef ASCSIM_C_LOOP_SETTER

// A core has one path or the other.
inline void asc_set_gm2ub_pad(uint32_t pad_val, ASCSIM_SITE) { AscendC::SetPadValue(pad_val, site); }
inline void asc_set_gm2l1_pad(uint32_t pad_val) {
  ascsim::isa::core().pad_value = pad_val;
  ascsim::isa::core().pad_value_set = true;
}

// Into and out of L1. Bursts and gaps count blocks.

ASCSIM_C_COPY(asc_copy_ub2l1, in_l1, local)
ASCSIM_C_FUNCTION(asc_copy_l12ub, (typename = void),
                  (__ubuf__ void* dst, const __cbuf__ void* src, bool sub_blockid, uint16_t n_burst, uint16_t len_burst,
                   uint16_t src_gap, uint16_t dst_gap),
                  lowering::copy_blocks(c_api::local(dst), c_api::in_l1(src), isa::DType::u8,
                                        {n_burst, len_burst, src_gap, dst_gap}, site, sub_blockid))
ASCSIM_C_FUNCTION(asc_copy_gm2l1, (typename = void),
                  (__cbuf__ void* dst, const __gm__ void* src, uint16_t n_burst, uint16_t len_burst,
                   uint8_t pad_func_mode, uint16_t src_gap, uint16_t dst_gap),
                  if (pad_func_mode != 0) isa::not_implemented(site, "a pad_func_mode of asc_copy_gm2l1 other than 0");
                  lowering::copy_blocks(c_api::in_l1(dst), c_api::global(src), isa::DType::u8,
                                        {n_burst, len_burst, src_gap, dst_gap}, site))

inline void asc_set_gm2l1_nz_para(uint64_t config) {
  auto& nz = ascsim::isa::registers<ascsim::c_api::CubeCopyRegisters>().nz;
  __builtin_memcpy(&nz, &config, sizeof(nz));
}
#define ASCSIM_C_TO_NZ(name, column_major)                                                                       \
  ASCSIM_C_FUNCTION(name, (typename T),                                                                          \
                    (__cbuf__ T * dst, const __gm__ T* src, uint64_t loop1_src_stride, ascsim::c_api::CacheMode, \
                     uint16_t n_value, uint32_t d_value, uint64_t loop4_src_stride, bool smallc0_en),            \
                    c_api::copy_to_nz(c_api::operand(isa::Space::l1, dst), c_api::global(src), loop1_src_stride, \
                                      n_value, d_value, loop4_src_stride, column_major, smallc0_en, site))
ASCSIM_C_TO_NZ(asc_copy_gm2l1_nd2nz, false)
ASCSIM_C_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef ASCSIM_C_TO_NZ

// Into L0A and L0B

#define ASCSIM_C_BLOCKS(name, to, transposed)                                                             \
  ASCSIM_C_FUNCTION(                                                                                      \
      name, (typename T),                                                                                 \
      (ASCSIM_IN_##to T * dst, const __cbuf__ T* src, uint16_t m_start, uint16_t k_start, uint8_t m_step, \
       uint8_t k_step, int16_t src_stride, uint16_t dst_stride),                                          \
      lowering::load_2d(                                                                                  \
          c_api::operand(isa::Space::to, dst), c_api::in_l1(src),                                         \
          AscendC::LoadData2DParamsV2(m_start, k_start, m_step, k_step, src_stride, dst_stride, transposed, 0), site))
#define ASCSIM_C_OPERAND(to)                                                                                           \
  ASCSIM_C_BLOCKS(asc_copy_l12##to, to, false)                                                                         \
  ASCSIM_C_BLOCKS(asc_copy_l12##to##_transpose, to, true)                                                              \
  ASCSIM_C_FUNCTION(asc_copy_l12##to##_mx, (typename = void),                                                          \
                    (uint64_t dst, const __cbuf__ fp8_e8m0_t* src, uint16_t x_start, uint16_t y_start, uint8_t x_step, \
                     uint8_t y_step, uint16_t src_stride, uint16_t dst_stride),                                        \
                    lowering::load_scales(lowering::scales_at(isa::Space::to##_scales, dst), c_api::in_l1(src),        \
                                          {x_start, y_start, x_step, y_step, src_stride, dst_stride}, site))
ASCSIM_C_OPERAND(l0a)
ASCSIM_C_OPERAND(l0b)
#undef ASCSIM_C_OPERAND
#undef ASCSIM_C_BLOCKS
ASCSIM_C_FUNCTION(asc_copy_l12l0b_trans, (typename T),
                  (__cb__ T * dst, const __cbuf__ T* src, uint16_t index_id, uint8_t repeat, uint16_t src_stride,
                   uint16_t dst_gap, uint16_t dst_frac_gap, uint16_t src_frac_gap),
                  lowering::load_transposed(c_api::operand(isa::Space::l0b, dst), c_api::in_l1(src),
                                            AscendC::LoadData2dTransposeParamsV2(index_id, repeat, src_stride, dst_gap,
                                                                                 dst_frac_gap, src_frac_gap),
                                            site))

inline void asc_enable_hif8(ASCSIM_SITE) { ascsim::lowering::write_control({45, 45}, 1, site); }
inline void asc_enable_fp8(ASCSIM_SITE) { ascsim::lowering::write_control({45, 45}, 0, site); }
ASCSIM_C_FUNCTION(asc_mmad_mx, (typename T, typename U),
                  (__cc__ float* c, const __ca__ T* a, const __cb__ U* b, uint16_t m, uint16_t k, uint16_t n,
                   uint8_t unit_flag, bool disable_gemv, bool c_matrix_source, bool c_matrix_init_val),
                  lowering::mmad(c_api::operand(isa::Space::l0c, c), c_api::operand(isa::Space::l0a, a),
                                 c_api::operand(isa::Space::l0b, b), nullptr,
                                 c_api::product(m, k, n, unit_flag, disable_gemv, c_matrix_source, c_matrix_init_val),
                                 lowering::MmadKind::scaled, site))

// Out of L0C

inline void asc_set_l0c2gm_nz2nd(uint64_t nd_num, uint64_t src_nd_stride, uint64_t dst_nd_stride) {
  AscendC::Nz2DnParams& drained = ascsim::isa::registers<ascsim::c_api::CubeCopyRegisters>().drained;
  drained = {static_cast<uint16_t>(nd_num), static_cast<uint16_t>(src_nd_stride), static_cast<uint32_t>(dst_nd_stride),
             drained.srcNzC0Stride};
}
inline void asc_set_l0c2gm_channel_para(uint64_t config) {
  ascsim::isa::registers<ascsim::c_api::CubeCopyRegisters>().drained.srcNzC0Stride =
      static_cast<uint16_t>(config >> 48);
}

// `...` is the parameters between the strides and clip_relu_pre.
#define ASCSIM_C_DRAIN(name, to, halves, sub_block, ...)                                                           \
  ASCSIM_C_FUNCTION(                                                                                               \
      name, (typename T, typename U),                                                                              \
      (ASCSIM_IN_##to T * dst, const __cc__ U* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,         \
       uint16_t src_stride, __VA_ARGS__, uint8_t clip_relu_pre, uint8_t unit_flag, uint64_t quant_pre,             \
       uint8_t relu_pre, bool split, bool nz2nd, uint64_t quant_post, uint8_t relu_post, bool clip_relu_post,      \
       uint8_t eltwise_op, bool eltwise_antq, bool c0_pad, bool broadcast, bool nz2dn),                            \
      using AscendC::CO2Layout;                                                                                    \
      c_api::drain(c_api::operand(c_api::to(dst).space, dst), c_api::operand(isa::Space::l0c, src),                \
                   {n_size, m_size, src_stride, dst_stride, relu_pre != 0, static_cast<QuantMode_t>(quant_pre), 0, \
                    unit_flag, split},                                                                             \
                   {nz2dn   ? CO2Layout::COLUMN_MAJOR                                                              \
                    : nz2nd ? CO2Layout::ROW_MAJOR                                                                 \
                            : CO2Layout::NZ,                                                                       \
                    {},                                                                                            \
                    halves,                                                                                        \
                    sub_block},                                                                                    \
                   relu_pre > 1 || (clip_relu_pre | quant_post | relu_post | eltwise_op) != 0 || clip_relu_post || \
                       eltwise_antq || c0_pad || broadcast,                                                        \
                   site))
ASCSIM_C_DRAIN(asc_copy_l0c2gm, global, 0, false, ascsim::c_api::CacheMode)
ASCSIM_C_DRAIN(asc_copy_l0c2l1, in_l1, 0, false, ascsim::c_api::CacheMode)
ASCSIM_C_DRAIN(asc_copy_l0c2ub, local, dual_dst_ctl, sub_blockid, uint8_t dual_dst_ctl, bool sub_blockid)
#undef ASCSIM_C_DRAIN

// Only modes that the copies refuse would read these.
inline void asc_set_l0c2gm_relu_alpha(uint64_t /*config*/) {}
inline void asc_set_l0c2gm_lrelu_alpha(float /*config*/) {}
inline void asc_set_l0c2gm_quant_post(uint64_t /*config*/) {}

// Synchronisation

inline void asc_dci(ASCSIM_SITE) {
  using namespace ascsim::isa;
  issue(CacheOp{{Kind::cache_op, Pipe::scalar, Unit::both, {}, {}, false, "asc_dci", site}, {}, true, true});
}

inline void asc_lock(pipe_t pipe, uint8_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK, ASCSIM_SITE) {
  if (mode != ASC_LOCK_BLOCK) ascsim::isa::not_implemented(site, "ASC_LOCK_NON_BLOCK");
  ascsim::isa::lock_mutex(ascsim::lowering::pipe_of(pipe), mutex_id, site);
}
inline void asc_unlock(pipe_t pipe, uint8_t mutex_id, ascMutexExecuteMode /*mode*/ = ASC_LOCK_BLOCK, ASCSIM_SITE) {
  ascsim::isa::unlock_mutex(ascsim::lowering::pipe_of(pipe), mutex_id, site);
}
// Mode 4 of CrossCoreSetFlag.
inline void asc_sync_intra_arrive(pipe_t pipe, uint64_t sync_id, ASCSIM_SITE) {
  ascsim::lowering::set_cross_core_flag(4, ascsim::lowering::pipe_of(pipe), static_cast<uint32_t>(sync_id), site);
}
inline void asc_sync_intra_wait(pipe_t pipe, uint64_t sync_id, ASCSIM_SITE) {
  ascsim::isa::cross_core_wait(4, ascsim::lowering::pipe_of(pipe), static_cast<uint32_t>(sync_id), site);
}
