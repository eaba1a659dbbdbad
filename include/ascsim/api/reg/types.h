// Registers and masks (api/SIMD-API/基础API/Reg矢量计算/寄存器数据类型), and how the instructions take them.
#pragma once

#include "ascsim/api/language/small_types.h"
#include "ascsim/api/vector/arithmetic.h"
#include "ascsim/api/vector/cast.h"
#include "ascsim/api/vector/compare.h"
#include "ascsim/api/vector/reduce.h"
#include "ascsim/isa/registers.h"

#define ASCSIM_INLINE inline __attribute__((always_inline))

namespace AscendC {

enum class SpecialPurposeReg { AR = 74 };

namespace Reg {

namespace reg_ = ::ascsim::isa::reg;
using AscendC::ReduceType, AscendC::SpecialPurposeReg;

struct DefaultType {};
struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class HighLowPart { LOWEST, HIGHEST };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static constexpr RegTrait trait = regTrait;

  RegTensor() = default;
  // The same bits.
  template <typename Other>
  explicit RegTensor(const RegTensor<Other, regTrait>& other) {
    for (int i = 0; i < REG_NUM; ++i) reg[i] = other.reg[i];
  }

  reg_::Vector reg[REG_NUM];
};

struct MaskReg : reg_::Bits {
  MaskReg() = default;
  MaskReg(const reg_::Bits& bits) : reg_::Bits(bits) {}
};

struct AddrReg {
  uint32_t bytes;
};

using UnalignReg = reg_::SideRegister;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

// Ours, up to the end of the namespace `inner`.
namespace inner {

using isa_::DType;

template <typename U>
inline constexpr DType kType = lower_::kDType<typename U::ActualT>;
template <typename U>
inline constexpr uint32_t kStride = sizeof(typename U::ActualT) / U::REG_NUM;
// Keeps a template to registers.
template <typename U>
using IfRegister = decltype(U::REG_NUM);

template <typename U>
ASCSIM_INLINE reg_::Operand operand(const U& tensor) {
  return {const_cast<reg_::Vector*>(tensor.reg), kType<U>, U::REG_NUM};
}

template <typename T, typename Scalar>
ASCSIM_INLINE uint64_t scalar_bits(Scalar value) {
  // A small float has no literals, so kernels give its bits.
  if constexpr (sizeof(T) == 1 && std::is_class_v<T> && std::is_integral_v<Scalar>) {
    return static_cast<uint8_t>(value);
  } else {
    return lower_::bits_of_value(static_cast<T>(value));
  }
}

// Sets of types, as bits.
template <typename... Types>
constexpr uint32_t set_of(Types... types) {
  return ((1U << static_cast<int>(types)) | ...);
}
inline constexpr uint32_t kAny = ~0U, kFloats = set_of(DType::f16, DType::f32), kBrain = set_of(DType::bf16),
                          kComplex = set_of(DType::c32, DType::c64), kBytes = set_of(DType::s8, DType::u8),
                          kSigned = set_of(DType::s8, DType::s16, DType::s32, DType::s64),
                          kWords = set_of(DType::s16, DType::u16, DType::s32, DType::u32, DType::s64, DType::u64),
                          kNumbers = kFloats | kBrain | kBytes | kWords;

template <uint32_t kTaken, typename U>
ASCSIM_INLINE void require_type() {
  static_assert((kTaken & set_of(kType<U>)) != 0,
                "the device compiler refuses this instruction for registers of this type [device-dialect]");
}

}  // namespace inner

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_INLINE MaskReg CreateMask() {
  constexpr uint32_t kStride = sizeof(T) / regTrait.REG_NUM, kLanes = isa_::kRepeatBytes / kStride;
  constexpr uint32_t kFirst[] = {kLanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, kLanes / 2, kLanes / 4, 0, 0};
  constexpr reg_::Bits kMask = [] {
    constexpr uint32_t kStep = mode == MaskPattern::M3 ? 3 : mode == MaskPattern::M4 ? 4 : 0;
    reg_::Bits mask = {};
    for (uint32_t lane = 0; lane < kLanes && kStep != 0; lane += kStep)
      mask.words[lane * kStride / 64] |= uint64_t{1} << lane * kStride % 64;
    return mask;
  }();
  if constexpr (mode == MaskPattern::M3 || mode == MaskPattern::M4) return kMask;
  return reg_::first_elements(kFirst[static_cast<int>(mode)], kStride);
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
  constexpr uint32_t kStride = sizeof(T) / regTrait.REG_NUM, kLanes = isa_::kRepeatBytes / kStride;
  const uint32_t wanted = scalarValue;
  scalarValue = wanted < kLanes ? 0 : wanted - kLanes;
  return reg_::first_elements(wanted, kStride);
}

template <typename T>
MaskReg MoveMask() {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4,
                "the device compiler refuses MoveMask for this type [device-dialect]");
  return reg_::spread_bits(isa_::core().mask, sizeof(T));
}

template <typename T>
ASCSIM_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                    uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                    uint32_t stride3 = 0) {
  return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t{sizeof(T)}};
}

template <SpecialPurposeReg spr>
void ClearSpr() {
  reg_::clear_count();
}

}  // namespace Reg

namespace MicroAPI = Reg;

template <SpecialPurposeReg spr>
void ClearSpr() {
  isa_::reg::clear_count();
}

template <SpecialPurposeReg spr>
int64_t GetSpr(ASCSIM_SITE) {
  isa_::issue(isa_::ReadRegister{
      {isa_::Kind::read_register, isa_::Pipe::scalar, isa_::Unit::vector, {}, {}, false, "GetSpr", site},
      isa_::Pipe::vector});
  return isa_::reg::read_count();
}

}  // namespace AscendC
