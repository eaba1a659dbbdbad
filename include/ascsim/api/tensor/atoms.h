// The tensor API's Copy and Mmad (矩阵计算（TensorAPI）).
#pragma once

#include "ascsim/api/cube/mmad.h"
#include "ascsim/api/tensor/view.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct CopyL0C2GMTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false, enableChannelSplit = false;

  constexpr CopyL0C2GMTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false, bool split = false)
      : roundMode(rounding), enableRelu(relu), enableChannelSplit(split) {}
};

struct CopyL0C2UBTrait : CopyL0C2GMTrait {
  DualDstMode dualDstCtl;

  constexpr CopyL0C2UBTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false, bool split = false,
                            DualDstMode halves = DUAL_DST_DISABLE)
      : CopyL0C2GMTrait(rounding, relu, split), dualDstCtl(halves) {}
};

struct FixpipeParams {
  uint8_t unitFlag;
  bool subBlockId;

  constexpr FixpipeParams(uint8_t flag = 0, bool subBlock = false) : unitFlag(flag), subBlockId(subBlock) {}
};

template <typename T>
struct Img2ColParams : lower_::FilterFields {
  uint16_t mExtension = 0, kExtension = 0;
  uint8_t padList[PAD_SIZE] = {};
  bool filterSizeW = false, filterSizeH = false, transpose = false, fMatrixCtrl = false;
  T padValue = 0;
};

#define ASCSIM_TE_COPY(Name, from, to, Trait)                                      \
  struct Name##TraitDefault {                                                      \
    using TraitType = Trait;                                                       \
    static constexpr TraitType value = {};                                         \
  };                                                                               \
  struct Name {                                                                    \
    using DefaultTrait = Name##TraitDefault;                                       \
    static constexpr const char* kName = #Name;                                    \
    static constexpr isa_::Space kFrom = isa_::Space::from, kTo = isa_::Space::to; \
  }
ASCSIM_TE_COPY(CopyGM2L1, gm, l1, Std::ignore_t);
ASCSIM_TE_COPY(CopyGM2UB, gm, ub, Std::ignore_t);
ASCSIM_TE_COPY(CopyUB2GM, ub, gm, Std::ignore_t);
ASCSIM_TE_COPY(CopyUB2UB, ub, ub, Std::ignore_t);
ASCSIM_TE_COPY(CopyUB2L1, ub, l1, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12UB, l1, ub, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12L0A, l1, l0a, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12L0B, l1, l0b, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12L0, l1, l0a, Std::ignore_t);  // The older spelling, for L0B too.
ASCSIM_TE_COPY(CopyL12L0ScaleA, l1, l0a_scales, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12L0ScaleB, l1, l0b_scales, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12BT, l1, bias, Std::ignore_t);
ASCSIM_TE_COPY(CopyL12FB, l1, fixbuf, Std::ignore_t);
ASCSIM_TE_COPY(CopyL0C2GM, l0c, gm, CopyL0C2GMTrait);
ASCSIM_TE_COPY(CopyL0C2UB, l0c, ub, CopyL0C2UBTrait);
#undef ASCSIM_TE_COPY

template <typename Operation, typename Trait = typename Operation::DefaultTrait, typename Params = FixpipeParams>
struct CopyTraits {};

template <typename AtomType>
struct CopyAtom;
template <typename Operation, typename Trait, typename Params>
struct CopyAtom<CopyTraits<Operation, Trait, Params>> {
  Params params = {};

  template <typename Given>
  constexpr auto with(const Given& given) const {
    return CopyAtom<CopyTraits<Operation, Trait, Given>>{given};
  }

  template <typename Dst, typename Src>
  void Call(const BaseTensor<Dst>& dst, const BaseTensor<Src>& src, ASCSIM_SITE) const {
    run(lower_::te::view_of(dst), lower_::te::view_of(src), {}, site);
  }
  template <typename Dst, typename Src>
  void Call(const BaseTensor<Dst>& dst, const BaseTensor<Src>& src, uint64_t quant, ASCSIM_SITE) const {
    lower_::te::Drain drain;
    drain.word = &quant;
    run(lower_::te::view_of(dst), lower_::te::view_of(src), drain, site);
  }
  template <typename Dst, typename Src, typename Quant>
  void Call(const BaseTensor<Dst>& dst, const BaseTensor<Src>& src, const BaseTensor<Quant>& quant, ASCSIM_SITE) const {
    const lower_::te::View words = lower_::te::view_of(quant);
    lower_::te::Drain drain;
    drain.words = &words;
    run(lower_::te::view_of(dst), lower_::te::view_of(src), drain, site);
  }
  // The older spelling of with().
  template <typename Dst, typename Src>
  void Call(const BaseTensor<Dst>& dst, const BaseTensor<Src>& src, const FixpipeParams& given, ASCSIM_SITE) const {
    with(given).Call(dst, src, site);
  }

 private:
  void run(const lower_::te::View& dst, const lower_::te::View& src, lower_::te::Drain drain, isa_::Site site) const {
    const bool right = Std::is_same_v<Operation, CopyL12L0> && dst.data.at.space == isa_::Space::l0b;
    lower_::te::expect_path(Operation::kName, right ? isa_::Space::l0b : Operation::kTo, Operation::kFrom, dst, src,
                            site);
    if constexpr (Std::is_same_v<Params, FixpipeParams>) {
      if constexpr (Operation::kFrom == isa_::Space::l0c) {
        drain.relu = Trait::value.enableRelu;
        drain.split = Trait::value.enableChannelSplit;
        drain.unit_flag = params.unitFlag;
        drain.sub_block = params.subBlockId;
      }
      if constexpr (Std::is_same_v<Operation, CopyL0C2UB>) drain.halves = Trait::value.dualDstCtl;
      lower_::te::copy(dst, src, drain, site);
    } else {
      lower_::te::unfold(dst, src, params.padList, lower_::pattern_of(params.padValue), params,
                         {0, params.kExtension, params.mExtension, 0, 0, params.transpose, false, params.filterSizeW,
                          params.filterSizeH, params.fMatrixCtrl},
                         site);
    }
  }
};

template <typename Operation, typename Trait = typename Operation::DefaultTrait>
constexpr auto MakeCopy(const Operation& /*copyOperation*/, const Trait& /*copyTrait*/ = {}) {
  return CopyAtom<CopyTraits<Operation, Trait>>();
}

template <typename AtomType, typename Dst, typename Src>
void Copy(const CopyAtom<AtomType>& atomCopy, const BaseTensor<Dst>& dst, const BaseTensor<Src>& src, ASCSIM_SITE) {
  atomCopy.Call(dst, src, site);
}
template <typename AtomType, typename Dst, typename Src, typename QuantParam>
void Copy(const CopyAtom<AtomType>& atomCopy, const BaseTensor<Dst>& dst, const BaseTensor<Src>& src,
          const QuantParam& quant, ASCSIM_SITE) {
  atomCopy.Call(dst, src, quant, site);
}

struct MmadParams {
  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = false;

  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}
};

enum class MmadType : uint8_t { NORMAL, MX };

struct MmadTrait {
  int32_t fmOffset;
  bool kDirectionAlign, cmatrixSource, disableGemv;
  MmadType mmadType;

  constexpr MmadTrait(int32_t offset = 0, bool aligned = false, bool fromBias = false, bool noGemv = true,
                      MmadType type = MmadType::NORMAL)
      : fmOffset(offset), kDirectionAlign(aligned), cmatrixSource(fromBias), disableGemv(noGemv), mmadType(type) {}
};

struct MmadTraitDefault {
  using TraitType = MmadTrait;
  static constexpr TraitType value = {};
};
struct MmadOperation {};
template <typename Operation, typename Trait = MmadTraitDefault>
struct MmadTraits {};

template <typename AtomType>
struct MmadAtom;
template <typename Operation, typename Trait>
struct MmadAtom<MmadTraits<Operation, Trait>> {
  MmadParams params = {};

  constexpr MmadAtom with(const MmadParams& given) const { return {given}; }

  // Ours. `bias` may be null.
  template <typename Dst, typename Fm, typename Filter>
  void run(const Dst& dst, const Fm& fm, const Filter& filter, const isa_::Address* bias, isa_::Site site) const {
    AscendC::MmadParams shape(params.m, params.n, params.k, params.unitFlag, Trait::value.cmatrixSource,
                              params.cmatrixInitVal && bias == nullptr);
    shape.disableGemv = Trait::value.disableGemv;
    using lower_::te::view_of;
    lower_::mmad(view_of(dst).data, view_of(fm).data, view_of(filter).data, bias, shape,
                 Trait::value.mmadType == MmadType::MX ? lower_::MmadKind::scaled : lower_::MmadKind::plain, site);
  }
};

template <typename Operation, typename Trait = MmadTraitDefault>
constexpr auto MakeMmad(const Operation& /*mmadOperation*/, const Trait& /*mmadTrait*/ = {}) {
  return MmadAtom<MmadTraits<Operation, Trait>>();
}

template <typename AtomType, typename Dst, typename Fm, typename Filter>
void Mmad(const MmadAtom<AtomType>& atomMmad, const Dst& dst, const Fm& fm, const Filter& filter, ASCSIM_SITE) {
  atomMmad.run(dst, fm, filter, nullptr, site);
}
template <typename AtomType, typename Dst, typename Fm, typename Filter, typename Bias>
void Mmad(const MmadAtom<AtomType>& atomMmad, const Dst& dst, const Fm& fm, const Filter& filter,
          const BaseTensor<Bias>& bias, ASCSIM_SITE) {
  const isa_::Address table = lower_::te::address_of(bias.Data().Get());
  atomMmad.run(dst, fm, filter, &table, site);
}

}  // namespace AscendC::Te
