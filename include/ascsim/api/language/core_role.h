// Which kind of core the code runs on. ascsim's compiler defines g_coreType as a constant, and compiles a source that
// uses it once for each kind. Under any other compiler it is a test at run time.
#pragma once

#include "ascsim/isa/core.h"

namespace AscendC {
inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
}  // namespace AscendC

namespace ascsim::lowering {

struct CoreType {
  operator int32_t() const {
    const isa::Unit unit = isa::core().unit;
    return unit == isa::Unit::cube ? AscendC::AIC : unit == isa::Unit::vector ? AscendC::AIV : AscendC::MIX;
  }
};

// The compiler knows these names.
constexpr bool on_cube_core(int32_t type) { return type == AscendC::AIC; }
constexpr bool on_vector_core(int32_t type) { return type == AscendC::AIV; }

}  // namespace ascsim::lowering

#ifdef ASCSIM_TRANSLATOR
#define ASCSIM_ROLE_TEST(test) constexpr(test(g_coreType))
#else
inline constexpr ascsim::lowering::CoreType g_coreType;
#define ASCSIM_ROLE_TEST(test) (test(g_coreType))
#endif
#define ASCEND_IS_AIC ASCSIM_ROLE_TEST(::ascsim::lowering::on_cube_core)
#define ASCEND_IS_AIV ASCSIM_ROLE_TEST(::ascsim::lowering::on_vector_core)
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIC ASCSIM_ROLE_TEST(!::ascsim::lowering::on_cube_core)
#define ASCEND_IS_NOT_AIV ASCSIM_ROLE_TEST(!::ascsim::lowering::on_vector_core)
