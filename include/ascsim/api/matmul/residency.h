// How a tiling shares L1 between A and B. The host's tilers and GetMatmulApiTiling both use it.
#pragma once

#include "ascsim/api/tiling_data/matmul.h"
#include "ascsim/isa/record.h"

namespace ascsim::matmul {

using Tiling = AscendC::tiling::TCubeTiling;

inline constexpr uint32_t kAccumulatorBytes = 4;  // Of an element in L0C or the bias table.

// The side of the squares in which the cube unit transposes elements of this width.
constexpr uint32_t square_side(uint32_t bits) { return bits >= 16 ? 16 : 256 / bits; }

// What baseK must be a multiple of (TCubeTiling结构体.md, table 2).
constexpr uint32_t base_k_unit(uint32_t bits, bool a_transposed, bool b_transposed) {
  return !a_transposed && b_transposed ? 256 / bits : 16;
}

// One operand's part of L1, counted in base blocks.
struct Share {
  int64_t block_bytes, outer_blocks;
  int64_t step = 1, step_k = 1, buffers = 1;

  constexpr int64_t depth() const { return step * step_k * buffers; }
  constexpr int64_t bytes() const { return depth() * block_bytes; }

  constexpr Share whole(int64_t k_blocks) const { return {block_bytes, outer_blocks, outer_blocks, k_blocks, 1}; }
  constexpr Share panels(int64_t k_blocks, int64_t count) const {
    return {block_bytes, outer_blocks, 1, k_blocks, count};
  }
  // Two buffers, as long along K as the budget allows.
  constexpr Share streamed(int64_t k_blocks, int64_t budget) const {
    int64_t length = 1;
    while (length < k_blocks && 4 * length * block_bytes <= budget) length *= 2;
    return panels(length < k_blocks ? length : k_blocks, 2);
  }
};

// Sets the steps and depths from the single-core shape, the base blocks and iterateOrder. False if nothing fits.
//
// The operand whose blocks change with every tile is `fast`. The other keeps a step of 1, so that tiles come in the
// plain order that kernels assume when they place the results of GetTensorC.
constexpr bool share_l1(Tiling& tiling, int64_t a_block_bytes, int64_t b_block_bytes, int64_t room) {
  const auto count = [](int64_t size, int64_t base) { return (size + base - 1) / base; };
  const int64_t k_blocks = count(tiling.singleCoreK, tiling.baseK);
  const Share a = {a_block_bytes, count(tiling.singleCoreM, tiling.baseM)};
  const Share b = {b_block_bytes, count(tiling.singleCoreN, tiling.baseN)};
  const bool m_first = tiling.iterateOrder != 1;
  const Share fast = m_first ? a : b, slow = m_first ? b : a;
  // These parts of L1 give the steps that the matmul_high_performance example reports of the vendor's tiler.
  // They are parts of all of it: the few bytes that are reserved, or hold a bias, must not halve a step.
  const int64_t whole = (room + 8191) / 8192 * 8192;
  const Share fast_stream = fast.streamed(k_blocks, whole / 8), slow_stream = slow.streamed(k_blocks, whole / 2);
  const int64_t rounds = tiling.BatchNum > 1 ? 2 : 1;
  Share fast_whole = fast.whole(k_blocks);
  fast_whole.buffers = rounds;

  const Share choices[][2] = {
      {fast_whole, slow.panels(k_blocks, slow.outer_blocks > 1 ? 2 : rounds)},
      {fast_stream, slow.panels(k_blocks, slow.outer_blocks > 1 ? 2 : 1)},
      {fast.whole(k_blocks), slow_stream},
      {fast_stream, slow.panels(k_blocks, 1)},
      {fast_stream, slow_stream},
      {fast.panels(1, 2), slow.panels(1, 2)},
      {fast.panels(1, 1), slow.panels(1, 1)},
  };
  for (const auto& choice : choices) {
    if (choice[0].bytes() + choice[1].bytes() > room) continue;
    Share left = choice[m_first ? 0 : 1], right = choice[m_first ? 1 : 0];
    // MDL wants one operand's number of loads along K to divide the other's (TCubeTiling结构体.md, table 3).
    const int64_t left_loads = count(k_blocks, left.step_k), right_loads = count(k_blocks, right.step_k);
    if (left_loads % right_loads != 0 && right_loads % left_loads != 0) {
      left.step_k = right.step_k = left.step_k < right.step_k ? left.step_k : right.step_k;
    }
    tiling.stepM = static_cast<int32_t>(left.step);
    tiling.stepKa = static_cast<int32_t>(left.step_k);
    tiling.depthA1 = static_cast<int32_t>(left.depth());
    tiling.stepN = static_cast<int32_t>(right.step);
    tiling.stepKb = static_cast<int32_t>(right.step_k);
    tiling.depthB1 = static_cast<int32_t>(right.depth());
    return true;
  }
  return false;
}

}  // namespace ascsim::matmul
