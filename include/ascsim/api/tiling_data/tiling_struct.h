// The library's own tiling structs, each written once as a list of fields:
//
//   #define ASCSIM_FIELDS_SoftMaxTiling(FIELD) FIELD(uint32_t, srcM) FIELD(uint32_t, srcK)
//   ASCSIM_KERNEL_TILING(SoftMaxTiling)  // Here for kernels: the plain AscendC::tiling::SoftMaxTiling.
//   ASCSIM_HOST_TILING(SoftMaxTiling)    // In a host header (register/tilingdata_base.h): optiling::SoftMaxTiling.
//
// The host class derives from the plain struct and adds only functions (set_srcM, get_srcM, SaveToBuffer...), so a
// tiling function that takes the plain struct by reference serves both. kernel_tiling/kernel_tiling.h lists the
// headers that hold such structs, and makes their names global.
#pragma once

#include <cstdint>

#define ASCSIM_PLAIN_FIELD(type, name) type name = {};

// Inside a BEGIN_TILING_DATA_DEF class it starts at a multiple of 8 bytes, like every nested struct.
#define ASCSIM_KERNEL_TILING(Name)           \
  namespace AscendC::tiling {                \
  struct Name {                              \
    ASCSIM_FIELDS_##Name(ASCSIM_PLAIN_FIELD) \
  };                                         \
  }

namespace AscendC::tiling {}
