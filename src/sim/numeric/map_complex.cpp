// Complex arithmetic, a lane at a time. It is carried out in float, and each part is rounded once more.
#include <cmath>
#include <cstring>

#include "ascsim/isa/dtype_of.h"
#include "sim/numeric/map.h"

namespace ascsim::numeric {
namespace {

using Pair = Complex<float>;

template <isa::MapOp kOp>
Pair combine(Pair a, Pair b) {
  if (kOp == isa::MapOp::add) return {a.real + b.real, a.imag + b.imag};
  if (kOp == isa::MapOp::sub) return {a.real - b.real, a.imag - b.imag};
  if (kOp == isa::MapOp::mul) return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  if (kOp == isa::MapOp::abs) return {std::sqrt(a.real * a.real + a.imag * a.imag), 0};
  const float norm = b.real * b.real + b.imag * b.imag;
  return {(a.real * b.real + a.imag * b.imag) / norm, (a.imag * b.real - a.real * b.imag) / norm};
}

// MapOp::abs writes real numbers.
template <typename Part, isa::MapOp kOp>
void map_complex(const MapCall& call) {
  const auto read = [&](const uint8_t* tensor, uint64_t index) {
    Complex<Part> value;
    std::memcpy(&value, tensor != nullptr ? tensor + index * sizeof(value) : static_cast<const void*>(&call.scalar),
                sizeof(value));
    return Pair(value.real, value.imag);
  };
  const auto rounded = [](float part) {
    return static_cast<Part>(part == part ? part : __builtin_bit_cast(float, INT32_MAX));
  };
  constexpr size_t kBytes = kOp == isa::MapOp::abs ? sizeof(Part) : 2 * sizeof(Part);
  for (uint64_t i = 0; i < call.count; ++i) {
    const Pair exact = combine<kOp>(read(call.a, i), read(call.b, i));
    const Complex<Part> result(rounded(exact.real), rounded(exact.imag));
    std::memcpy(call.dst + i * kBytes, &result, kBytes);
  }
}

template <typename Part, isa::MapOp... kOps>
void list_complex(MapRoutines& routines) {
  ((routines.at(kOps, isa::dtype_of<Complex<Part>>()) = map_complex<Part, kOps>), ...);
}

}  // namespace

void list_complex_routines(MapRoutines& routines) {
  using isa::MapOp;
  list_complex<half, MapOp::add, MapOp::sub, MapOp::mul, MapOp::div, MapOp::abs>(routines);
  list_complex<float, MapOp::add, MapOp::sub, MapOp::mul, MapOp::div, MapOp::abs>(routines);
}

}  // namespace ascsim::numeric
