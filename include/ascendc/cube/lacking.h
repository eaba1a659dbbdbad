// The cube's APIs that ascsim does not implement. A call fails to compile, by name.
#pragma once

#define ASCSIM_CUBE_LACKS(Name)                                                   \
  template <typename... Explicit, typename... Arguments>                          \
  void Name(const Arguments&...) {                                                \
    static_assert(sizeof...(Arguments) > 99, "ascsim does not implement " #Name); \
  }

namespace AscendC {

ASCSIM_CUBE_LACKS(MmadMx)
ASCSIM_CUBE_LACKS(Gemm)
ASCSIM_CUBE_LACKS(Conv2D)
ASCSIM_CUBE_LACKS(LoadImageToLocal)
ASCSIM_CUBE_LACKS(SetAippFunctions)
ASCSIM_CUBE_LACKS(LoadDataUnzip)
ASCSIM_CUBE_LACKS(LoadUnzipIndex)

}  // namespace AscendC

#undef ASCSIM_CUBE_LACKS
