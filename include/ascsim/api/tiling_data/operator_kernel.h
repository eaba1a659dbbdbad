// What the kernel of an operator project sees beside kernel_operator.h. The source that ascsim generates for each
// variant includes it, and defines TILING_KEY_VAR, DTYPE_<NAME>, ORIG_DTYPE_<NAME> and FORMAT_<NAME>.
#pragma once

#define ASCSIM_OPERATOR_KERNEL 1

#include "ascsim/api/tiling_data/kernel_tiling.h"
#include "ascsim/base/graph_types.h"

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// The generated source names the default struct itself, unless the kernel registers several under conditions.
#ifndef ASCSIM_DEFAULT_TILING
#define ASCSIM_DEFAULT_TILING AscsimDefaultTiling
#endif

#define ASCSIM_LOAD_TILING(variable, source) \
  ::ascsim::lowering::load_tiling(&variable, (uintptr_t)(source), sizeof(variable))

#define GET_TILING_DATA_WITH_STRUCT(Struct, variable, tiling) \
  Struct variable;                                            \
  ASCSIM_LOAD_TILING(variable, tiling);
#define GET_TILING_DATA(variable, tiling) \
  ASCSIM_DEFAULT_TILING variable;         \
  ASCSIM_LOAD_TILING(variable, tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, variable, tiling) \
  decltype(Struct::member) variable;                             \
  ASCSIM_LOAD_TILING(variable, &((const __gm__ Struct*)(tiling))->member);

#define __tiling_data_ptr__ __gm__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, pointer, tiling) __gm__ Struct* pointer = (__gm__ Struct*)(tiling);

namespace ascsim::lowering {
inline void load_tiling(const void* variable, uintptr_t source, size_t bytes) {
  __builtin_memcpy(const_cast<void*>(variable), reinterpret_cast<const void*>(source), bytes);
}

// Whether it can be launched with so many addresses.
template <size_t kCount, typename... Parameters>
constexpr bool takes_addresses(void (*)(Parameters...)) {
  return sizeof...(Parameters) == kCount && (std::is_pointer_v<Parameters> && ...);
}

// The COPY_TILING macros take a member, or its address.
template <typename T>
const T* tiling_source(const T& member) {
  return &member;
}
template <typename T>
T* tiling_source(T* const& pointer) {
  return pointer;
}
}  // namespace ascsim::lowering

#define COPY_TILING_WITH_STRUCT(Struct, source, pointer)                                \
  Struct ascsim_copy_##pointer;                                                         \
  ASCSIM_LOAD_TILING(ascsim_copy_##pointer, ::ascsim::lowering::tiling_source(source)); \
  Struct* pointer = &ascsim_copy_##pointer;
#define COPY_TILING_WITH_ARRAY(Element, count, source, pointer)                         \
  Element ascsim_copy_##pointer[count];                                                 \
  ASCSIM_LOAD_TILING(ascsim_copy_##pointer, ::ascsim::lowering::tiling_source(source)); \
  Element(*pointer)[count] = &ascsim_copy_##pointer;
