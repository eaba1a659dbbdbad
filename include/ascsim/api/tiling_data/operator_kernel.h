// What the kernel of an operator project sees beside kernel_operator.h. The source that ascsim generates for each
// variant includes it, and defines TILING_KEY_VAR, DTYPE_<NAME>, ORIG_DTYPE_<NAME> and FORMAT_<NAME>.
#pragma once

#define ASCSIM_OPERATOR_KERNEL 1

#include "ascsim/api/tiling_data/kernel_tiling.h"
#include "ascsim/base/graph_types.h"

// The toolkit builds only the device code of such a source, so a leftover <<<>>> need not compile. After this word the
// rewriter drops them.
struct ascsim_device_only;

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// The generated source names the default struct itself, unless the kernel registers several under conditions.
#define REGISTER_TILING_DEFAULT(...) using AscsimDefaultTiling [[maybe_unused]] = __VA_ARGS__
#ifndef ASCSIM_DEFAULT_TILING
#define ASCSIM_DEFAULT_TILING AscsimDefaultTiling
#endif
// The toolkit learns the size of the tiling data from these. Here the host's own figure is used.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

#define ASCSIM_LOAD_TILING(variable, source) __builtin_memcpy((void*)&variable, (const void*)(source), sizeof(variable))

#define GET_TILING_DATA_WITH_STRUCT(Struct, variable, tiling) \
  Struct variable;                                            \
  ASCSIM_LOAD_TILING(variable, tiling);
#define GET_TILING_DATA(variable, tiling) \
  ASCSIM_DEFAULT_TILING variable;         \
  ASCSIM_LOAD_TILING(variable, tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, variable, tiling) \
  decltype(Struct::member) variable;                             \
  ASCSIM_LOAD_TILING(variable, &((const Struct*)(tiling))->member);

#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, pointer, tiling) Struct* pointer = (Struct*)(tiling);

namespace ascsim::lowering {
// The COPY_TILING macros take a member, or its address.
template <typename T>
const void* tiling_source(const T& member) {
  return &member;
}
template <typename T>
const void* tiling_source(T* const& pointer) {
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
