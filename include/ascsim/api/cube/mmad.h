// Mmad and its modes (Mmad计算, Mmad计算辅助配置接口).
#pragma once

#include "ascsim/api/cube/operand.h"

namespace AscendC {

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

// `bias` may be null.
void mmad(const CubeOperand& dst, const CubeOperand& a, const CubeOperand& b, const isa::Address* bias,
          const AscendC::MmadParams& params, bool sparse, Site site);
void refuse_bias(isa::DType bias, isa::DType sums, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const MmadParams& mmadParams, ASCSIM_SITE) {
  lower_::mmad(dst, fm, filter, nullptr, mmadParams, false, site);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& mmadParams, ASCSIM_SITE) {
  if constexpr (lower_::kDType<V> != lower_::kDType<T>) lower_::refuse_bias(lower_::kDType<V>, lower_::kDType<T>, site);
  lower_::mmad(dst, fm, filter, &bias.address(), mmadParams, false, site);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& mmadParams, ASCSIM_SITE) {
  lower_::mmad(dst, fm, filter, nullptr, mmadParams, true, site);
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
