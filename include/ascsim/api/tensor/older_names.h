// The spellings of the tensor API's first releases.
#pragma once

#include "ascsim/api/tensor/atoms.h"

namespace AscendC::Te {

#define ASCSIM_TE_POINTER(Name, Hardware)                 \
  template <typename T>                                   \
  auto Name(uint64_t byteOffset) {                        \
    return MakeMemPtr<Location::Hardware, T>(byteOffset); \
  }                                                       \
  template <typename T = void, typename Pointee>          \
  auto Name(Pointee* pointer) {                           \
    return MakeMemPtr<Location::Hardware>(pointer);       \
  }
ASCSIM_TE_POINTER(MakeGMmemPtr, GM)
ASCSIM_TE_POINTER(MakeUBmemPtr, UB)
ASCSIM_TE_POINTER(MakeL1memPtr, L1)
ASCSIM_TE_POINTER(MakeL0AmemPtr, L0A)
ASCSIM_TE_POINTER(MakeL0BmemPtr, L0B)
ASCSIM_TE_POINTER(MakeL0CmemPtr, L0C)
ASCSIM_TE_POINTER(MakeBiasmemPtr, BIAS)
ASCSIM_TE_POINTER(MakeFixbufmemPtr, FIXBUF)
#undef ASCSIM_TE_POINTER

#define ASCSIM_TE_LAYOUT(Name, Pattern)                              \
  template <typename T>                                              \
  using Name##LayoutFormat = FrameLayoutFormat<Pattern, T>;          \
  template <typename T>                                              \
  constexpr auto Make##Name##Layout(int64_t rows, int64_t columns) { \
    return MakeFrameLayout<Pattern, T>(rows, columns);               \
  }
ASCSIM_TE_LAYOUT(ND, NDExtLayoutPtn)
ASCSIM_TE_LAYOUT(DN, DNExtLayoutPtn)
ASCSIM_TE_LAYOUT(Nz, NZLayoutPtn)
ASCSIM_TE_LAYOUT(Zn, ZNLayoutPtn)
ASCSIM_TE_LAYOUT(Zz, ZZLayoutPtn)
#undef ASCSIM_TE_LAYOUT

constexpr auto MakeL0CLayout(int64_t rows, int64_t columns) { return MakeFrameLayout<NZLayoutPtn>(rows, columns); }

template <typename Operation, typename Trait = MmadTraitDefault>
constexpr auto MakeMad(const Operation& operation, const Trait& trait = {}) {
  return MakeMmad(operation, trait);
}

// The parameters may be Te's or the basic API's.
template <typename AtomType, typename Dst, typename Fm, typename Filter, typename Params = MmadParams>
void Mad(const MmadAtom<AtomType>& atom, const Dst& dst, const Fm& fm, const Filter& filter, const Params& p,
         ASCSIM_SITE) {
  Mmad(atom.with(MmadParams(p.m, p.n, p.k, p.unitFlag, p.cmatrixInitVal)), dst, fm, filter, site);
}
template <typename AtomType, typename Dst, typename Fm, typename Filter, typename Bias, typename Params = MmadParams>
void Mad(const MmadAtom<AtomType>& atom, const Dst& dst, const Fm& fm, const Filter& filter,
         const BaseTensor<Bias>& bias, const Params& p, ASCSIM_SITE) {
  Mmad(atom.with(MmadParams(p.m, p.n, p.k, p.unitFlag, p.cmatrixInitVal)), dst, fm, filter, bias, site);
}

}  // namespace AscendC::Te
