// A tensor as the cube's APIs hand it to the library.
#pragma once

#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"

namespace ascsim::lowering {

struct CubeOperand {
  CubeOperand(const isa::Address& address, isa::DType element_type, uint32_t element_bits)
      : at(address), type(element_type), bits(element_bits) {}
  template <typename T>
  CubeOperand(const AscendC::LocalTensor<T>& tensor) : CubeOperand(tensor.address(), kDType<T>, kBits<T>) {}
  template <typename T>
  CubeOperand(const AscendC::GlobalTensor<T>& tensor) : CubeOperand(tensor.address(), kDType<T>, kBits<T>) {}

  isa::Address at;
  isa::DType type;
  uint32_t bits;
};

// Where the pages say that a value or a tensor of another type than `Wanted` fails to compile.
template <typename Wanted, typename Given>
constexpr void expect_element() {
#ifdef ASCSIM_STRICT
  static_assert(std::is_same_v<AscendC::PrimT<Wanted>, AscendC::PrimT<Given>>,
                "initValue and padValue must have the tensor's type, and a quantisation tensor must be uint64_t "
                "[device-dialect]");
#endif
}

// A value, repeated to fill four bytes.
template <typename T>
uint32_t pattern_of(const T& value) {
  constexpr uint32_t kMask = kBits<T> >= 32 ? ~0U : (1U << kBits<T> % 32) - 1;
  return (static_cast<uint32_t>(bits_of_value(value)) & kMask) * (~0U / kMask);
}

}  // namespace ascsim::lowering
