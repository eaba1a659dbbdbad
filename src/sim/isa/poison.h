// What new memory holds where no kernel may count on zeros.
#pragma once

#include <cstdint>
#include <span>

namespace ascsim::isa {

// At every even address. Repeated, it is a NaN in half, bfloat16, float and double, and a huge integer.
inline constexpr uint16_t kPoison = 0x7ffb;
// An integer may equal the poison by right, but this many bytes in a row do not.
inline constexpr uint32_t kSurePoisonBytes = 8;

void fill_with_poison(std::span<uint8_t> bytes);
bool is_poison(std::span<const uint8_t> bytes);
// The first stretch of aligned units that hold poison; empty if there is none. A unit has 2, 4 or 8 bytes: those of a
// float, since no arithmetic on defined values gives this NaN, or else kSurePoisonBytes.
std::span<const uint8_t> find_poison(std::span<const uint8_t> bytes, uint32_t unit);

}  // namespace ascsim::isa
