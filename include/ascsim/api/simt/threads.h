// What SIMT threads do together: barriers, fences, a warp's collectives and atomics (api/SIMT-API).
#pragma once

#include "ascsim/api/simt/dim3.h"
#include "ascsim/api/simt/vectors.h"
#include "ascsim/isa/compiled.h"
#include "ascsim/isa/rules.h"
#include "ascsim/isa/vector_function.h"

namespace ascsim::lowering {

inline uint32_t lane_of_thread() { return isa::thread_rank() % isa::kWarpLanes; }

template <typename T>
T value_of_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

// The value that the lane `from` brings.
template <typename T>
T shuffle(T value, uint32_t from, const char* api, Site site) {
  const isa::Meeting& met = isa::meet_warp(bits_of_value(value), api, site);
  if (ASCSIM_LIKELY((met.lanes >> from & 1) != 0)) return value_of_bits<T>(met.values[from]);
  isa::error(isa::Rule::uninitialized_read, site,
             "%s reads lane %u, which does not take part, so its result is undefined\n"
             "call it from every lane of the warp, outside any branch",
             api, from);
  return value_of_bits<T>(~uint64_t{0});
}

// The first lane of the running thread's group of `width`.
inline uint32_t first_lane_of(int32_t width, const char* api, Site site) {
  if (width < 1 || width > static_cast<int32_t>(isa::kWarpLanes) || (width & (width - 1)) != 0)
    isa::trap(isa::Rule::parameter_range, site, "the width of %s is %d, and must be a power of two up to 32", api,
              width);
  return lane_of_thread() & -width;
}

struct Votes {
  uint32_t cast, in_favour;
};
inline Votes vote(bool in_favour, const char* api, Site site) {
  const isa::Meeting& met = isa::meet_warp(in_favour, api, site);
  uint32_t bits = 0;
  for (uint32_t lane = 0; lane < isa::kWarpLanes; ++lane) bits |= static_cast<uint32_t>(met.values[lane] & 1) << lane;
  return {met.lanes, bits & met.lanes};
}

// As a tree, whose first level pairs neighbours.
template <typename T, typename Combine>
T reduce_warp(T value, Combine combine, const char* api, Site site) {
  const isa::Meeting& met = isa::meet_warp(bits_of_value(value), api, site);
  T values[isa::kWarpLanes];
  uint32_t present = met.lanes;
  for (uint32_t lane = 0; lane < isa::kWarpLanes; ++lane) values[lane] = value_of_bits<T>(met.values[lane]);
  for (uint32_t apart = 1; apart < isa::kWarpLanes; apart *= 2) {
    for (uint32_t lane = 0; lane < isa::kWarpLanes; lane += 2 * apart) {
      if ((present >> (lane + apart) & 1) == 0) continue;
      values[lane] = (present >> lane & 1) != 0 ? combine(values[lane], values[lane + apart]) : values[lane + apart];
      present |= 1U << lane;
    }
  }
  return values[0];
}

template <typename T>
inline constexpr isa::DType kLaneType = kDType<T>;
template <typename T>
inline constexpr isa::DType kLaneType<Pair<T>> = kDType<T>;

template <typename T>
using Pointee = std::remove_cv_t<Plain<T>>;

template <typename T>
Pointee<T> update(isa::ThreadAtomic op, T* address, Pointee<T> value, Pointee<T> expected, const char* api, Site site) {
  constexpr isa::DType kType = kLaneType<Pointee<T>>;
  static_assert(sizeof(T) >= 2 && (sizeof(T) > 2 || isa::is_float(kType)) && kType != isa::DType::f64 &&
                    kType != isa::DType::none,
                "the device compiler refuses an atomic operation on this type [device-dialect]");
  return value_of_bits<Pointee<T>>(isa::update_atomically(op, (void*)address, kType,
                                                          8 * sizeof(T) / isa::bits_of(kType), bits_of_value(value),
                                                          bits_of_value(expected), api, site));
}

}  // namespace ascsim::lowering

// These are found only if the source declares nothing of their names.
namespace ascsim::intrinsics {

inline constexpr int32_t warpSize = isa::kWarpLanes;

#ifdef ASCSIM_DEVICE_PASS
template <isa::Extent isa::FunctionState::*kMember>
struct BuiltInShape {
  static unsigned int get_x() { return (isa::core().function.*kMember).x; }
  static unsigned int get_y() { return (isa::core().function.*kMember).y; }
  static unsigned int get_z() { return (isa::core().function.*kMember).z; }
  operator dim3() const { return isa::core().function.*kMember; }
  __declspec(property(get = get_x)) unsigned int x;
  __declspec(property(get = get_y)) unsigned int y;
  __declspec(property(get = get_z)) unsigned int z;
};
inline constexpr BuiltInShape<&isa::FunctionState::thread> threadIdx;
inline constexpr BuiltInShape<&isa::FunctionState::threads> blockDim;
inline constexpr BuiltInShape<&isa::FunctionState::block> blockIdx;
inline constexpr BuiltInShape<&isa::FunctionState::blocks> gridDim;
#endif

inline void asc_syncthreads(ASCSIM_SITE) { isa::wait_for_threads(0, isa::kMaxThreads, "asc_syncthreads", site); }
inline void __syncthreads(ASCSIM_SITE) { asc_syncthreads(site); }
inline void asc_threadfence(ASCSIM_SITE) { isa::fence_thread(true, site); }
inline void asc_threadfence_block(ASCSIM_SITE) { isa::fence_thread(false, site); }
inline void asc_nop() {}
// The threads' cache is not modelled: their loads always find what was stored.
inline void asc_dcci_entire(const __gm__ void* /*dst*/) {}
inline void asc_dcci_single(const __gm__ void* /*dst*/) {}

inline int32_t laneid() { return static_cast<int32_t>(lowering::lane_of_thread()); }
inline int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
inline int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }

inline uint32_t asc_activemask(ASCSIM_SITE) { return lowering::vote(true, "asc_activemask", site).cast; }
inline uint32_t asc_ballot(int32_t predicate, ASCSIM_SITE) {
  return lowering::vote(predicate != 0, "asc_ballot", site).in_favour;
}
inline int32_t asc_any(int32_t predicate, ASCSIM_SITE) {
  return lowering::vote(predicate != 0, "asc_any", site).in_favour != 0;
}
inline int32_t asc_all(int32_t predicate, ASCSIM_SITE) {
  return lowering::vote(predicate == 0, "asc_all", site).in_favour == 0;
}

// `source` is of the lane's own place `own` in its group. A lane that would read outside the group keeps its value.
#define ASCSIM_SHUFFLE(name, Offset, source)                                                      \
  template <typename T>                                                                           \
  T name(T var, Offset offset, int32_t width = warpSize, ASCSIM_SITE) {                           \
    const uint32_t first = lowering::first_lane_of(width, #name, site);                           \
    const int64_t own = laneid() - first, from = source;                                          \
    return lowering::shuffle(var, first + (from >= 0 && from < width ? from : own), #name, site); \
  }
ASCSIM_SHUFFLE(asc_shfl, int32_t, offset&(width - 1))
ASCSIM_SHUFFLE(asc_shfl_up, uint32_t, own - offset)
ASCSIM_SHUFFLE(asc_shfl_down, uint32_t, own + offset)
ASCSIM_SHUFFLE(asc_shfl_xor, int32_t, own ^ offset)
#undef ASCSIM_SHUFFLE

#define ASCSIM_WARP_REDUCTION(name, result)                        \
  template <typename T>                                            \
  T name(T value, ASCSIM_SITE) {                                   \
    return lowering::reduce_warp(                                  \
        value, [](T a, T b) -> T { return result; }, #name, site); \
  }
ASCSIM_WARP_REDUCTION(asc_reduce_add, a + b)
ASCSIM_WARP_REDUCTION(asc_reduce_max, a > b || a != a ? a : b)
ASCSIM_WARP_REDUCTION(asc_reduce_min, a < b || a != a ? a : b)
#undef ASCSIM_WARP_REDUCTION

#define ASCSIM_ATOMIC(name, op)                                                     \
  template <typename T>                                                             \
  lowering::Pointee<T> name(T* address, lowering::Pointee<T> val, ASCSIM_SITE) {    \
    return lowering::update(isa::ThreadAtomic::op, address, val, val, #name, site); \
  }
ASCSIM_ATOMIC(asc_atomic_add, add)
ASCSIM_ATOMIC(asc_atomic_sub, sub)
ASCSIM_ATOMIC(asc_atomic_max, max)
ASCSIM_ATOMIC(asc_atomic_min, min)
ASCSIM_ATOMIC(asc_atomic_and, bit_and)
ASCSIM_ATOMIC(asc_atomic_or, bit_or)
ASCSIM_ATOMIC(asc_atomic_xor, bit_xor)
ASCSIM_ATOMIC(asc_atomic_exch, exchange)
ASCSIM_ATOMIC(asc_atomic_inc, inc)
ASCSIM_ATOMIC(asc_atomic_dec, dec)
#undef ASCSIM_ATOMIC
template <typename T>
lowering::Pointee<T> asc_atomic_cas(T* address, lowering::Pointee<T> compare, lowering::Pointee<T> val, ASCSIM_SITE) {
  return lowering::update(isa::ThreadAtomic::compare_exchange, address, val, compare, "asc_atomic_cas", site);
}

template <typename T>
__attribute__((always_inline)) lowering::Pointee<T> asc_ldca(T* address, ASCSIM_SITE) {
  if (isa::must_announce()) isa::announce_plain_pointer((const void*)address, sizeof(T), isa::PointerUse::load, site);
  return *(const lowering::Pointee<T>*)address;
}
template <typename T>
__attribute__((always_inline)) lowering::Pointee<T> asc_ldcg(T* address, ASCSIM_SITE) {
  isa::announce_coherent((const void*)address, sizeof(T), false, "asc_ldcg", site);
  return *(const lowering::Pointee<T>*)address;
}
#define ASCSIM_STORE(name)                                                                        \
  template <typename T>                                                                           \
  __attribute__((always_inline)) void name(T* address, lowering::Pointee<T> val, ASCSIM_SITE) {   \
    if (isa::must_announce())                                                                     \
      isa::announce_plain_pointer((const void*)address, sizeof(T), isa::PointerUse::store, site); \
    *(lowering::Pointee<T>*)address = val;                                                        \
  }
ASCSIM_STORE(asc_stcg)
ASCSIM_STORE(asc_stwt)
#undef ASCSIM_STORE

// Every address is generic here.
#define ASCSIM_ADDRESS_SPACE(Name, name, place)                                                                \
  template <typename T>                                                                                        \
  unsigned int __is##Name(T* pointer) {                                                                        \
    return isa::whereabouts_of((const void*)pointer) == isa::Whereabouts::place;                               \
  }                                                                                                            \
  template <typename T>                                                                                        \
  size_t __cvta_generic_to_##name(T* pointer) {                                                                \
    return isa::Whereabouts::place == isa::Whereabouts::unified ? (uint32_t)(size_t)pointer : (size_t)pointer; \
  }                                                                                                            \
  inline void* __cvta_##name##_to_generic(size_t address) {                                                    \
    const bool is_unified = isa::Whereabouts::place == isa::Whereabouts::unified;                              \
    return isa::raw_address(is_unified ? isa::Space::ub : isa::Space::gm, address).ptr;                        \
  }
ASCSIM_ADDRESS_SPACE(Global, global, global)
ASCSIM_ADDRESS_SPACE(Ubuf, ubuf, unified)
ASCSIM_ADDRESS_SPACE(Local, local, local)
#undef ASCSIM_ADDRESS_SPACE

}  // namespace ascsim::intrinsics
