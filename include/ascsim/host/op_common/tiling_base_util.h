// Small helpers of tiling functions.
#pragma once

#include "ascsim/host/op_common/platform_util.h"

namespace Ops::Base {

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one = {1};
  return shape.IsScalar() ? one : shape;
}

// Whether the chip's vector unit is programmed through registers.
template <typename Context>
bool IsRegbaseSocVersion(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCurNpuArch() == NpuArch::DAV_3510;
}

}  // namespace Ops::Base

// Each repository once had its own copy of these.
#define ASCSIM_REPOSITORY_TILING(Repository) \
  namespace Ops::Repository::OpTiling {      \
  using namespace ::Ops::Base;               \
  }
ASCSIM_REPOSITORY_TILING(Math)
ASCSIM_REPOSITORY_TILING(NN)
ASCSIM_REPOSITORY_TILING(Cv)
ASCSIM_REPOSITORY_TILING(Transformer)
#undef ASCSIM_REPOSITORY_TILING
