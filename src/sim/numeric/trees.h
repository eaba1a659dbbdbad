// Reductions as binary trees over neighbours. Counts of inputs are multiples of 32.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim::numeric {

// The routines use up to this many elements beyond half the count in `out`.
inline constexpr size_t kTreeSlack = 32;

// What every node of a sum is rounded to.
enum class Node : uint8_t { single, half, saturated_half };

// out[i] is the sum of the ith run of 2^levels inputs.
void tree_sums(float* out, const float* in, size_t count, uint32_t levels, Node node);

// Keys are integers that order as floats do, or in reverse. Either way every NaN has the highest.
void order_keys(int32_t* keys, const float* in, size_t count, bool reversed);
inline constexpr int32_t kNanKey = INT32_MAX;
// Of a value that is no NaN.
constexpr int32_t key_of(float value, bool reversed) {
  const auto bits = __builtin_bit_cast(int32_t, value), key = bits < 0 ? bits ^ INT32_MAX : bits;
  return reversed ? ~key : key;
}
constexpr float value_of_key(int32_t key, bool reversed) {
  if (reversed && key != kNanKey) key = ~key;
  return __builtin_bit_cast(float, key < 0 ? key ^ INT32_MAX : key);
}

void tree_maxima(int32_t* out, const int32_t* keys, size_t count, uint32_t levels);

// The position of the first such key, which must exist.
uint32_t find_key(const int32_t* keys, int32_t key);

}  // namespace ascsim::numeric
