// The operands of a product of 8-bit or 4-bit floats.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::numeric {

// Widens 32 elements of each of the first `rows` rows of a fractal into two fractals of bfloat16_t, `apart` bytes from
// each other. If there are `scales`, those of the rows lie two bytes apart.
void widen_group(isa::DType type, uint8_t* dst, size_t apart, const uint8_t* src, const uint8_t* scales, uint32_t rows);

}  // namespace ascsim::numeric
