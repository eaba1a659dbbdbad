// Transposition of small squares in 16-byte registers, which every host has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace ascsim::numeric {

template <typename Word>
inline constexpr size_t kSquareSide = 16 / sizeof(Word);

namespace detail {

template <size_t kFirst, typename Row, size_t... kLane>
Row interleave(Row a, Row b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (kFirst + kLane / 2 + kLane % 2 * sizeof...(kLane))...);
}

}  // namespace detail

// `dst(i)` and `src(i)` give the address of row i. All rows are read before any is written.
template <typename Word, typename DstRow, typename SrcRow>
void transpose_square(DstRow&& dst, SrcRow&& src) {
  typedef Word Row __attribute__((vector_size(16)));  // An alias would lose the attribute.
  constexpr size_t kSide = kSquareSide<Word>;
  Row rows[kSide], next[kSide];
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) std::memcpy(&rows[i], src(i), sizeof(Row));
#pragma GCC unroll 4
  for (size_t round = 1; round < kSide; round *= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      next[2 * i] = detail::interleave<0>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
      next[2 * i + 1] = detail::interleave<kSide / 2>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i) rows[i] = next[i];
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) std::memcpy(dst(i), &rows[i], sizeof(Row));
}

}  // namespace ascsim::numeric
