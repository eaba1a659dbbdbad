// Atomic modes for copies to global memory, and the scalar unit's atomics (基础API/原子操作).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/isa/rules.h"
#include "ascsim/isa/scalar.h"

namespace ascsim::lowering {

inline void set_atomic(const char* api, isa::AtomicOp op, isa::DType type, Site site) {
  const isa::ApiScope scope(api, site, type);
  isa::core().atomic = op;
  isa::core().atomic_type = type;
  isa::core().atomic_site = site;
}

// The register of SetStoreAtomicConfig, which no documented instruction reads.
struct StoreAtomicConfig {
  static constexpr char kKey = 0;
  uint16_t type, op;
};

// Only the core that holds the turn gets past the announcement, so a plain update is atomic.
template <typename T, typename Update>
T update_atomically(const char* api, T* address, Update update, Site site) {
  isa::announce_uncached(api, isa::raw_address(isa::Space::gm, address), kDType<T>, isa::ScalarUse::atomic, site);
  const T old = *static_cast<volatile T*>(address);
  *static_cast<volatile T*>(address) = update(old);
  return old;
}

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T>
void SetAtomicAdd(ASCSIM_SITE) {
  lower_::set_atomic("SetAtomicAdd", isa_::AtomicOp::add, lower_::kDType<T>, site);
}
template <typename T>
void SetAtomicMax(ASCSIM_SITE) {
  lower_::set_atomic("SetAtomicMax", isa_::AtomicOp::max, lower_::kDType<T>, site);
}
template <typename T>
void SetAtomicMin(ASCSIM_SITE) {
  lower_::set_atomic("SetAtomicMin", isa_::AtomicOp::min, lower_::kDType<T>, site);
}
template <typename T>
void SetAtomicType() {
  isa_::core().atomic_type = lower_::kDType<T>;
}
inline void DisableDmaAtomic() { isa_::core().atomic = isa_::AtomicOp::none; }
inline void SetAtomicNone() { DisableDmaAtomic(); }

enum class AtomicDtype { ATOMIC_NONE = 0, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM = 0 };

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
  isa_::registers<lower_::StoreAtomicConfig>() = {static_cast<uint16_t>(type), static_cast<uint16_t>(op)};
}
inline void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
  const auto& config = isa_::registers<lower_::StoreAtomicConfig>();
  atomicType = config.type;
  atomicOp = config.op;
}

#define ASCSIM_SCALAR_ATOMIC(Name, result)                                                         \
  template <typename T>                                                                            \
  T Name(__gm__ T* address, lower_::Exactly<T> value, ASCSIM_SITE) {                               \
    return lower_::update_atomically(                                                              \
        #Name, lower_::plain(address), [&]([[maybe_unused]] T old) -> T { return result; }, site); \
  }
ASCSIM_SCALAR_ATOMIC(AtomicAdd, old + value)
ASCSIM_SCALAR_ATOMIC(AtomicMax, old < value ? value : old)
ASCSIM_SCALAR_ATOMIC(AtomicMin, value < old ? value : old)
ASCSIM_SCALAR_ATOMIC(AtomicExch, value)
#undef ASCSIM_SCALAR_ATOMIC

template <typename T>
T AtomicCas(__gm__ T* address, lower_::Exactly<T> value1, lower_::Exactly<T> value2, ASCSIM_SITE) {
  return lower_::update_atomically(
      "AtomicCas", lower_::plain(address), [&](T old) { return old == value1 ? value2 : old; }, site);
}

}  // namespace AscendC
