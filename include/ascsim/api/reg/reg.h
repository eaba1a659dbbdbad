// Register programming, and the calls that start a vector function of either kind.
#pragma once

#include "ascsim/api/debug/dump.h"
#include "ascsim/api/reg/across.h"
#include "ascsim/api/reg/memory.h"
#include "ascsim/api/simt/dim3.h"

namespace ascsim::lowering {

struct RegisterScope {
  explicit RegisterScope(ASCSIM_SITE) { isa::begin_register_function(site); }
  ~RegisterScope() { isa::end_register_function(); }
  RegisterScope(const RegisterScope&) = delete;
  RegisterScope& operator=(const RegisterScope&) = delete;
};

// A dim3, with the line that passes it.
struct ThreadShape {
  ThreadShape(dim3 threads, ASCSIM_SITE) : extent{threads.x, threads.y, threads.z}, at(site) {}
  isa::Extent extent;
  Site at;
};

template <typename First = void, typename...>
inline constexpr bool kStartsWithShape = std::is_same_v<std::decay_t<First>, dim3>;

template <typename Argument>
void check_thread_argument([[maybe_unused]] const Argument& argument, [[maybe_unused]] Site site) {
  if constexpr (std::is_pointer_v<Argument>) isa::check_thread_argument((const void*)argument, site);
}

}  // namespace ascsim::lowering

#define __VEC_SCOPE__ if (const ::ascsim::lowering::RegisterScope ascsim_scope; true)

// ascsim's compiler opens the scope in the function itself, which may also be called directly.
#ifdef ASCSIM_TRANSLATOR
#define ASCSIM_REGISTER_SCOPE
#else
#define ASCSIM_REGISTER_SCOPE __VEC_SCOPE__
#endif

#define ASCSIM_VF_CALL(name)                                                                                 \
  template <auto kFunction, typename... Arguments>                                                           \
  std::enable_if_t<!ascsim::lowering::kStartsWithShape<Arguments..., void>> name(Arguments&&... arguments) { \
    ASCSIM_REGISTER_SCOPE kFunction(static_cast<Arguments&&>(arguments)...);                                 \
  }                                                                                                          \
  template <auto kFunction, typename... Arguments>                                                           \
  void name(ascsim::lowering::ThreadShape shape, Arguments&&... arguments) {                                 \
    (ascsim::lowering::check_thread_argument(arguments, shape.at), ...);                                     \
    const auto thread = [&] { kFunction(arguments...); };                                                    \
    const auto body = [](const void* each) {                                                                 \
      do (*static_cast<decltype(&thread)>(each))();                                                          \
      while (ascsim::isa::next_thread());                                                                    \
    };                                                                                                       \
    ascsim::isa::run_threads(shape.extent, {}, body, &thread, shape.at);                                     \
  }

ASCSIM_VF_CALL(asc_vf_call)

#define ASCSIM_DUMP_REGISTER(name)                                                 \
  template <typename T, typename U, typename = AscendC::Reg::inner::IfRegister<U>> \
  void name(const U& input, uint32_t desc, uint32_t dump_size) {                   \
    using namespace ascsim::lowering;                                              \
    if (kPrintsInKernels<std::enable_if_t<sizeof(T) != 0>>)                        \
      print_register(input.reg[0].bytes, kDType<T>, dump_size, desc);              \
  }
ASCSIM_DUMP_REGISTER(asc_dump)
ASCSIM_DUMP_REGISTER(asc_dump_reg)
#undef ASCSIM_DUMP_REGISTER

namespace AscendC {

ASCSIM_VF_CALL(VF_CALL)
namespace Simt {
using AscendC::VF_CALL;
}

inline constexpr uint32_t VECTOR_REG_WIDTH = isa_::kRepeatBytes, VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;

}  // namespace AscendC

#undef ASCSIM_VF_CALL
#undef ASCSIM_REGISTER_SCOPE
