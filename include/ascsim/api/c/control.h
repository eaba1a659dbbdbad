// The C interface: synchronisation, system variables, modes, the cache and scalar helpers.
#pragma once

#include "ascsim/api/c/common.h"
#include "ascsim/isa/scalar.h"
#include "ascsim/isa/watch.h"

namespace ascsim::c_api {

// Cross-core flags need no address here.
struct FlagAddress {
  static constexpr char kKey = 0;
  uint64_t value;
};

}  // namespace ascsim::c_api

inline void asc_init() { AscendC::InitSocState(); }

inline void asc_sync(ASCSIM_SITE) { pipe_barrier(PIPE_ALL, site); }
inline void asc_sync_vec(ASCSIM_SITE) { asc_sync(site); }
inline void asc_sync_pipe(pipe_t pipe, ASCSIM_SITE) { pipe_barrier(pipe, site); }
inline void asc_sync_notify(pipe_t pipe, pipe_t tpipe, int32_t id, ASCSIM_SITE) { set_flag(pipe, tpipe, id, site); }
inline void asc_sync_wait(pipe_t pipe, pipe_t tpipe, int32_t id, ASCSIM_SITE) { wait_flag(pipe, tpipe, id, site); }

enum mem_dsb_t { DSB_ALL = 0, DSB_DDR, DSB_UB, DSB_SEQ };
inline void asc_sync_data_barrier(mem_dsb_t /*arg*/, ASCSIM_SITE) {
  AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(site);
}

// Whatever follows waits for that pipe.
#define ASCSIM_C_DRAIN(name, pipe)        \
  inline void name(int id, ASCSIM_SITE) { \
    set_flag(pipe, PIPE_S, id, site);     \
    wait_flag(pipe, PIPE_S, id, site);    \
  }
ASCSIM_C_DRAIN(asc_sync_mte2, PIPE_MTE2)
ASCSIM_C_DRAIN(asc_sync_mte3, PIPE_MTE3)
#undef ASCSIM_C_DRAIN

#define ASCSIM_C_CROSS_CORE(scope, mode)                                                                       \
  inline void asc_sync_##scope##_arrive(pipe_t pipe, int64_t flag_id, ASCSIM_SITE) {                           \
    ascsim::isa::cross_core_set(mode, ascsim::lowering::pipe_of(pipe), static_cast<uint32_t>(flag_id), site);  \
  }                                                                                                            \
  inline void asc_sync_##scope##_wait(pipe_t pipe, int64_t flag_id, ASCSIM_SITE) {                             \
    ascsim::isa::cross_core_wait(mode, ascsim::lowering::pipe_of(pipe), static_cast<uint32_t>(flag_id), site); \
  }
ASCSIM_C_CROSS_CORE(inter, 0)
ASCSIM_C_CROSS_CORE(subblock, 1)
ASCSIM_C_CROSS_CORE(block, 2)
#undef ASCSIM_C_CROSS_CORE

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline int64_t asc_get_core_id() { return ascsim::isa::physical_core(); }
inline int64_t asc_get_ctrl() { return ascsim::lowering::read_control({0, 63}); }
inline void asc_set_ctrl(uint64_t config, ASCSIM_SITE) {
  ascsim::lowering::write_control({0, 63}, static_cast<int64_t>(config), site);
}
inline void asc_set_ffts_base_addr(uint64_t config) {
  ascsim::isa::registers<ascsim::c_api::FlagAddress>().value = config;
}
inline int64_t asc_get_ffts_base_addr() {
  return static_cast<int64_t>(ascsim::isa::registers<ascsim::c_api::FlagAddress>().value);
}
inline int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }
inline int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
inline void asc_get_arch_ver(uint32_t& core_version) { AscendC::GetArchVersion(core_version); }
// In the Unified Buffer.
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
  return reinterpret_cast<uintptr_t>(ascsim::c_api::local(nullptr).ptr + offset);
}

inline void asc_set_mask_count(ASCSIM_SITE) { AscendC::SetMaskCount(site); }
inline void asc_set_mask_norm() { AscendC::SetMaskNorm(); }
inline void asc_set_vector_mask(uint64_t mask1, uint64_t mask0) { ascsim::lowering::set_mask_register(mask1, mask0); }

#define ASCSIM_C_ATOMICS(suffix, T)                                                        \
  inline void asc_set_atomic_add_##suffix(ASCSIM_SITE) { AscendC::SetAtomicAdd<T>(site); } \
  inline void asc_set_atomic_max_##suffix(ASCSIM_SITE) { AscendC::SetAtomicMax<T>(site); } \
  inline void asc_set_atomic_min_##suffix(ASCSIM_SITE) { AscendC::SetAtomicMin<T>(site); }
ASCSIM_C_ATOMICS(int8, int8_t)
ASCSIM_C_ATOMICS(int16, int16_t)
ASCSIM_C_ATOMICS(int, int32_t)
ASCSIM_C_ATOMICS(bfloat, bfloat16_t)
ASCSIM_C_ATOMICS(float16, half)
ASCSIM_C_ATOMICS(float, float)
#undef ASCSIM_C_ATOMICS
inline void asc_set_atomic_none() { AscendC::DisableDmaAtomic(); }

inline constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
  uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
  __extension__ struct { uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59; };
};
inline void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op) {
  ascsim::isa::registers<ascsim::lowering::StoreAtomicConfig>() = {type, op};
}
inline void asc_set_store_atomic_config_v2(uint16_t type, uint16_t op) { asc_set_store_atomic_config_v1(type, op); }
inline void asc_get_store_atomic_config(asc_store_atomic_config& config) {
  const auto& held = ascsim::isa::registers<ascsim::lowering::StoreAtomicConfig>();
  config.config = (held.type & 7U) | (held.op & 3U) << 3;
}

template <typename T, typename Value>
void asc_store_dev(__gm__ T* addr, Value value, ASCSIM_SITE) {
  AscendC::WriteGmByPassDCache(addr, static_cast<T>(value), site);
}

inline void asc_ub_dcci_single(const __ubuf__ void* dst, ASCSIM_SITE) {
  ascsim::lowering::clean_cache(ascsim::c_api::local(dst), false, site);
}
inline void asc_dcci_entire_ub(ASCSIM_SITE) {
  ascsim::lowering::clean_cache(ascsim::c_api::local(nullptr), true, site);
}
inline void asc_dcci_entire_atomic(ASCSIM_SITE) { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC, site); }
inline void asc_dcci_single(const __gm__ void* dst, ASCSIM_SITE) { dcci(dst, SINGLE_CACHE_LINE, CACHELINE_OUT, site); }
inline void asc_dcci_entire_all(ASCSIM_SITE) { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL, site); }
inline void asc_dcci_entire_out(ASCSIM_SITE) { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT, site); }
// Prefetching changes no result.
inline void asc_datacache_preload(const uint64_t* /*address*/, int64_t /*offset*/) {
  ascsim::isa::note_hint("asc_datacache_preload");
}
inline void asc_icache_preload(const void* /*addr*/, int64_t /*prefetch_len*/) {
  ascsim::isa::note_hint("asc_icache_preload");
}
inline int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }

inline int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return bits | uint64_t{1} << (idx & 63); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return bits & ~(uint64_t{1} << (idx & 63)); }
