// The big and small core split, for operators that treat a tensor as one run of elements.
#pragma once

#include "common.h"

namespace ascsim::tiling {

// Plain data, fit to be a tiling struct or a member of one. Lengths are in elements. The first eight fields have the
// names and the meaning that Ascend C tutorials give them, so they count whole blocks; core_tiles() is exact.
struct ElementSplit {
  uint64_t smallCoreDataNum;   // A small core's length.
  uint64_t bigCoreDataNum;     // A big core's: one block more.
  uint64_t finalBigTileNum;    // Tiles on a big core.
  uint64_t finalSmallTileNum;  // Tiles on a small core.
  uint64_t tileDataNum;        // A whole tile, and so the size of a buffer. 0 if the budget holds none.
  uint64_t smallTailDataNum;   // A small core's last tile.
  uint64_t bigTailDataNum;     // A big core's last tile.
  uint64_t tailBlockNum;       // The number of big cores. They come first.
  uint64_t totalDataNum;       // The tensor's exact length.
  uint64_t coreNum;            // For SetBlockDim; at least 1.

  ASCSIM_TILING_FN bool fits() const { return tileDataNum != 0; }
};

// Deals whole blocks to at most `cores` cores, so that no two differ by more than one.
ASCSIM_TILING_FN ElementSplit split_elements(uint64_t elements, uint64_t cores, const Budget& budget) {
  const uint64_t unit = budget.unit_elements();
  const uint64_t units = divide_up(elements, unit);
  ElementSplit split = {};
  split.totalDataNum = elements;
  split.coreNum = larger(smaller(cores, units), 1);
  split.tileDataNum = budget.tile_elements();
  if (!split.fits()) return split;

  split.tailBlockNum = units % split.coreNum;
  split.smallCoreDataNum = units / split.coreNum * unit;
  split.bigCoreDataNum = split.smallCoreDataNum + unit;
  const Tiles small = {{0, split.smallCoreDataNum}, split.tileDataNum};
  const Tiles big = {{0, split.bigCoreDataNum}, split.tileDataNum};
  split.finalSmallTileNum = small.count();
  split.finalBigTileNum = big.count();
  split.smallTailDataNum = units == 0 ? 0 : small[small.count() - 1].count;
  split.bigTailDataNum = big[big.count() - 1].count;
  return split;
}

// One core's tiles, as offsets into the whole tensor. Only the last tile of the last core can end inside a block.
ASCSIM_TILING_FN Tiles core_tiles(const ElementSplit& split, uint64_t core) {
  const uint64_t big_before = smaller(core, split.tailBlockNum);
  const uint64_t offset = big_before * split.bigCoreDataNum + (core - big_before) * split.smallCoreDataNum;
  const uint64_t count = core < split.tailBlockNum ? split.bigCoreDataNum : split.smallCoreDataNum;
  return {clipped(offset, count, split.totalDataNum), split.tileDataNum};
}

}  // namespace ascsim::tiling
