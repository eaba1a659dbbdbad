// The scalar unit's intrinsics: bits, registers and synchronisation. Include intrinsics/intrinsics.h instead.
#pragma once

inline int64_t bcnt0(uint64_t value) { return asc_zero_bits_cnt(value); }
inline int64_t bcnt1(uint64_t value) { return asc_popc(value); }
inline int64_t clz(uint64_t value) { return asc_clz(value); }
inline int64_t sff0(uint64_t value) { return asc_ffz(value); }
inline int64_t sff1(uint64_t value) { return asc_ffs(value); }
inline int64_t sflbits(int64_t value) { return asc_sflbits(value); }
inline uint64_t sbitset0(uint64_t bits, int64_t index) { return asc_clear_nthbit(bits, index); }
inline uint64_t sbitset1(uint64_t bits, int64_t index) { return asc_set_nthbit(bits, index); }

inline int64_t get_coreid() { return asc_get_core_id(); }
inline int64_t get_sys_cnt() { return asc_get_system_cycle(); }
// The address of that offset in the Unified Buffer.
inline uint64_t get_imm(uint64_t offset) { return asc_get_phy_buf_addr(offset); }
inline int64_t get_para_base(ASCSIM_SITE) { return reinterpret_cast<intptr_t>(ascsim::lowering::argument_block(site)); }
inline int64_t get_ctrl() { return asc_get_ctrl(); }
inline void set_ctrl(uint64_t config, ASCSIM_SITE) { asc_set_ctrl(config, site); }

// Each sets one field of CTRL. A type turns atomics on.
#define ASCSIM_ATOMIC(name, low, high, value) \
  inline void set_atomic_##name(ASCSIM_SITE) { AscendC::SetCtrlSpr<low, high>(value, site); }
ASCSIM_ATOMIC(f32, 6, 8, 1)
ASCSIM_ATOMIC(f16, 6, 8, 2)
ASCSIM_ATOMIC(s16, 6, 8, 3)
ASCSIM_ATOMIC(s32, 6, 8, 4)
ASCSIM_ATOMIC(s8, 6, 8, 5)
ASCSIM_ATOMIC(bf16, 6, 8, 6)
ASCSIM_ATOMIC(add, 9, 10, 0)
ASCSIM_ATOMIC(max, 9, 10, 1)
ASCSIM_ATOMIC(min, 9, 10, 2)
#undef ASCSIM_ATOMIC

inline void dsb(mem_dsb_t memory, ASCSIM_SITE) { asc_sync_data_barrier(memory, site); }

inline void set_ffts_base_addr(uint64_t address) { asc_set_ffts_base_addr(address); }
// Bits 4 and 5 of `config` are the mode, and bits 8 to 11 the flag.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config, ASCSIM_SITE) {
  ascsim::isa::cross_core_set(config >> 4 & 3, ascsim::lowering::pipe_of(pipe), config >> 8 & 15, site);
}
inline void wait_flag_dev(uint16_t flag, ASCSIM_SITE) { AscendC::CrossCoreWaitFlag(flag, site); }
