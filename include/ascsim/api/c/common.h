// What the functions of the C interface share. Their operands are raw pointers, which nothing orders automatically.
#pragma once

#include "ascsim/api/kernel_operator.h"

namespace ascsim::c_api {

template <typename Pointer>
isa::Address local(Pointer pointer) {
  return isa::raw_address(isa::Space::ub, pointer);
}
template <typename Pointer>
isa::Address global(Pointer pointer) {
  return isa::raw_address(isa::Space::gm, pointer);
}

template <typename T>
AscendC::LocalTensor<T> tensor(const __ubuf__ T* pointer) {
  return AscendC::LocalTensor<T>(local(pointer));
}

inline lowering::Term vector(const __ubuf__ void* pointer) { return {isa::Input::tensor, local(pointer), 0}; }

// The strided forms take their mask from the register.
inline lowering::Form strided(lowering::Repeats repeats, lowering::Form::Strides dst, lowering::Form::Strides src0 = {},
                              lowering::Form::Strides src1 = {}) {
  return lowering::Form::masked(AscendC::MASK_PLACEHOLDER, repeats, false, dst, src0, src1);
}

}  // namespace ascsim::c_api

using AscendC::int4b_t;

// The qualifier for each name by which these macros' users give a memory.
#define ASCSIM_IN_global __gm__
#define ASCSIM_IN_local __ubuf__
#define ASCSIM_IN_in_l1 __cbuf__
#define ASCSIM_IN_in_fixpipe_buffer __fbuf__
#define ASCSIM_IN_l1 __cbuf__
#define ASCSIM_IN_l0a __ca__
#define ASCSIM_IN_l0b __cb__
#define ASCSIM_IN_gm __gm__

#define ASCSIM_C_LIST(...) __VA_ARGS__

// Declares `name`, and `name_sync`, which then waits for every pipe. The two lists are in parentheses.
#define ASCSIM_C_FUNCTION(name, templates, parameters, ...) \
  template <ASCSIM_C_LIST templates>                        \
  void name(ASCSIM_C_LIST parameters, ASCSIM_SITE) {        \
    using namespace ::ascsim;                               \
    __VA_ARGS__;                                            \
  }                                                         \
  template <ASCSIM_C_LIST templates>                        \
  void name##_sync(ASCSIM_C_LIST parameters, ASCSIM_SITE) { \
    using namespace ::ascsim;                               \
    __VA_ARGS__;                                            \
    pipe_barrier(PIPE_ALL, site);                           \
  }
