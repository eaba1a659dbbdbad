// Between the kernel's pointers, which name their memory in their type, and the library's, which do not.
#pragma once

#include "ascsim/api/language/qualifiers.h"

namespace ascsim::lowering {

template <typename T>
struct WithoutSpace {
  using Type = T;
};
#ifdef ASCSIM_SPACES
#define ASCSIM_WITHOUT_SPACE(number)                              \
  template <typename T>                                           \
  struct WithoutSpace<T __attribute__((address_space(number)))> { \
    using Type = T;                                               \
  };
ASCSIM_WITHOUT_SPACE(1)
ASCSIM_WITHOUT_SPACE(2)
ASCSIM_WITHOUT_SPACE(3)
ASCSIM_WITHOUT_SPACE(4)
ASCSIM_WITHOUT_SPACE(5)
ASCSIM_WITHOUT_SPACE(6)
ASCSIM_WITHOUT_SPACE(7)
ASCSIM_WITHOUT_SPACE(8)
ASCSIM_WITHOUT_SPACE(9)
#undef ASCSIM_WITHOUT_SPACE
#endif
template <typename T>
using Plain = typename WithoutSpace<T>::Type;

// The compiler announces no access through the result.
template <typename T>
Plain<T>* plain(T* pointer) {
  return (Plain<T>*)pointer;
}
template <typename T>
__gm__ T* in_global_memory(T* pointer) {
  return (__gm__ T*)pointer;
}

}  // namespace ascsim::lowering
