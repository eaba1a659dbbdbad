// Mmad and its modes (Mmad计算, Mmad计算辅助配置接口).
#pragma once

#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/cube/operand.h"

namespace AscendC {

// Positions and steps count blocks of scales: x along m or n, and y along k.
struct LoadData2DMxParams {
  uint16_t xStartPosition = 0, yStartPosition = 0;
  uint8_t xStep = 0, yStep = 0;
  uint16_t srcStride = 0, dstStride = 0;
};

struct MmadParams {
  uint16_t m = 0, n = 0, k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true, disableGemv = false;

  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t offset, bool sparse,
                       bool winogradA, bool winogradB)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulate),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromBias, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC

namespace ascsim::lowering {

enum class MmadKind : uint8_t { plain, sparse, scaled };

// `bias` may be null.
void mmad(const CubeOperand& dst, const CubeOperand& a, const CubeOperand& b, const isa::Address* bias,
          const AscendC::MmadParams& params, MmadKind kind, Site site);
// Where the scales of an operand in L0A or L0B lie.
isa::Address scales_of(const isa::Address& operand);
// Kernels divide an operand's address by 16, which here is one of the host's.
inline isa::Address scales_at(isa::Space space, uint64_t address) {
  return isa::raw_address(space, reinterpret_cast<void*>(address % (uint64_t{1} << 28)));
}
void load_scales(const isa::Address& dst, const isa::Address& src, const AscendC::LoadData2DMxParams& params,
                 Site site);
void refuse_bias(isa::DType bias, isa::DType sums, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

#define ASCSIM_MMAD(Name, kind)                                                                \
  template <typename T, typename U, typename S>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
            const MmadParams& mmadParams, ASCSIM_SITE) {                                       \
    lower_::mmad(dst, fm, filter, nullptr, mmadParams, lower_::MmadKind::kind, site);          \
  }                                                                                            \
  template <typename T, typename U, typename S, typename V>                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
            const LocalTensor<V>& bias, const MmadParams& mmadParams, ASCSIM_SITE) {           \
    if constexpr (lower_::kDType<V> != lower_::kDType<T>)                                      \
      lower_::refuse_bias(lower_::kDType<V>, lower_::kDType<T>, site);                         \
    lower_::mmad(dst, fm, filter, &bias.address(), mmadParams, lower_::MmadKind::kind, site);  \
  }
ASCSIM_MMAD(Mmad, plain)
ASCSIM_MMAD(MmadMx, scaled)
#undef ASCSIM_MMAD

// The operand of an MX product, with its scales.
template <typename T, typename U, typename Scale>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& srcMx,
              const LoadData2DParamsV2& loadDataParams, const LoadData2DMxParams& loadMxDataParams, ASCSIM_SITE) {
  lower_::load_2d(dst, src.address(), loadDataParams, site);
  lower_::load_scales(lower_::scales_of(dst.address()), srcMx.address(), loadMxDataParams, site);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& mmadParams, ASCSIM_SITE) {
  lower_::mmad(dst, fm, filter, nullptr, mmadParams, lower_::MmadKind::sparse, site);
}

void SetHF32Mode(bool hf32Mode);
void SetHF32TransMode(bool hf32TransMode);
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which the cube produces fractals changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*mmLayoutMode*/) {}

}  // namespace AscendC
