// The Matmul class. kernel_operator.h leaves it out, as the toolkit's does: kernels that do without it define a
// CubeFormat, or a `matmul`, of their own.
#pragma once

#include "ascsim/api/kernel_operator.h"
#include "ascsim/api/matmul/object.h"
#include "ascsim/api/tiling_data/kernel_tiling.h"

// The older name of the namespace.
namespace matmul {
using namespace AscendC;
}

#define ASCSIM_SESSION_AT(line) ascsim_matmul_session_##line
#define ASCSIM_SESSION(line) ASCSIM_SESSION_AT(line)

#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                                             \
  (static_cast<void>(tpipe), static_cast<void>(workspace),                                                   \
   ::ascsim::matmul::Session::for_each_object([](::ascsim::matmul::Object&) {}, ::ascsim::isa::Site::here(), \
                                              __VA_ARGS__))
#else
// The cube core serves its vector cores until they leave this scope, and then returns.
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                                                 \
  static_cast<void>(tpipe);                                                                                      \
  const ::ascsim::matmul::Session ASCSIM_SESSION(__LINE__)(workspace, ::ascsim::isa::Site::here(), __VA_ARGS__); \
  if (ASCSIM_SESSION(__LINE__).served()) return
#endif

#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
