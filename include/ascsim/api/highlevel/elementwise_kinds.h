// What kernels and host-side tiling both know of the high-level APIs that work element by element.
#pragma once

#include <cstdint>

namespace ascsim::highlevel {

enum class Elementwise : uint8_t {
  Acos,
  Acosh,
  Asin,
  Asinh,
  Atan,
  Atanh,
  Axpy,
  Ceil,
  ClampMax,
  ClampMin,
  Cos,
  Cosh,
  Digamma,
  Erf,
  Erfc,
  Exp,
  FasterGelu,
  FasterGeluV2,
  Floor,
  Fmod,
  Frac,
  GeGLU,
  Gelu,
  Lgamma,
  Log,
  Log2,
  Log10,
  Power,
  ReGlu,
  Round,
  Sigmoid,
  Sign,
  Silu,
  Sin,
  Sinh,
  SwiGLU,
  Swish,
  Tan,
  Tanh,
  Trunc,
  Xor,
  // dav-3510 only
  BitwiseAnd,
  BitwiseNot,
  BitwiseOr,
  BitwiseXor,
  Hypot,
  Rint,
};

// How many tensors of its input's size an API keeps in scratch memory. It needs at least one repeat of each.
uint32_t scratch_tensors(Elementwise api, uint32_t element_bytes);

}  // namespace ascsim::highlevel

// dav-3510's choices of algorithm. The first of each is the default, and the second is more precise.
namespace AscendC {

#define ASCSIM_ALGORITHM_CHOICE(Name, usual, other, constant) \
  enum class Name##Algo{usual, other};                        \
  struct Name##Config {                                       \
    Name##Algo algo = Name##Algo::usual;                      \
  };                                                          \
  constexpr Name##Config constant = {};
ASCSIM_ALGORITHM_CHOICE(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION, defaultAtanConfig)
ASCSIM_ALGORITHM_CHOICE(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, defaultCosConfig)
ASCSIM_ALGORITHM_CHOICE(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION, defaultErfConfig)
ASCSIM_ALGORITHM_CHOICE(Power, INTRINSIC, DOUBLE_FLOAT_TECH, defaultPowerConfig)
ASCSIM_ALGORITHM_CHOICE(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, defaultSinConfig)
ASCSIM_ALGORITHM_CHOICE(Tanh, INTRINSIC, SUBSECTION_COMPENSATION, DEFAULT_TANH_CONFIG)
#undef ASCSIM_ALGORITHM_CHOICE

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};

}  // namespace AscendC
