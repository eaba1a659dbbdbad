// The split by rows, for operators that reduce or normalise along the last axis. No row is shared between cores.
#pragma once

#include "common.h"

namespace ascsim::tiling {

// Plain data, fit to be a tiling struct or a member of one. Lengths are in elements.
struct RowSplit {
  uint64_t rows, columns;
  uint64_t cores;         // For SetBlockDim; at least 1.
  uint64_t row_group;     // Cores take rows in groups of this many.
  uint64_t tile_rows;     // 1 if a row takes several tiles.
  uint64_t tile_columns;  // The pitch of a tile's rows, in whole blocks. 0 if the budget holds no tile.

  ASCSIM_TILING_FN bool fits() const { return tile_columns != 0; }
  // The size of a buffer.
  ASCSIM_TILING_FN uint64_t tile_elements() const { return tile_rows * tile_columns; }
};

struct RowOptions {
  // Make it the number of per-row results in a block, or in a cache line, and no two cores write into the same one.
  uint64_t row_group = 1;
  // A vector instruction repeats at most 255 times. Budget::fixed() must hold this many per-row results.
  uint64_t max_tile_rows = 255;
};

// A tile is as many whole rows as fit, each padded to a block, or else a piece of one row.
ASCSIM_TILING_FN RowSplit split_rows(uint64_t rows, uint64_t columns, uint64_t cores, const Budget& budget,
                                     const RowOptions& options = {}) {
  RowSplit split = {};
  split.rows = rows;
  split.columns = columns;
  split.row_group = larger(options.row_group, 1);
  const uint64_t groups = divide_up(rows, split.row_group);
  split.cores = larger(smaller(cores, groups), 1);

  const uint64_t room = budget.tile_elements();
  const uint64_t pitch = round_up(larger(columns, 1), budget.unit_elements());
  const uint64_t most_rows = smaller(divide_up(groups, split.cores) * split.row_group, options.max_tile_rows);
  split.tile_columns = smaller(pitch, room);
  split.tile_rows = larger(smaller(room / pitch, most_rows), 1);
  // Whole groups, so that each tile's results start where a group's do.
  if (split.tile_rows > split.row_group) split.tile_rows -= split.tile_rows % split.row_group;
  return split;
}

// One core's rows, tile by tile. No two cores differ by more than one group.
ASCSIM_TILING_FN Tiles row_tiles(const RowSplit& split, uint64_t core) {
  const uint64_t groups = divide_up(split.rows, split.row_group);
  const uint64_t each = groups / split.cores, big_cores = groups % split.cores;
  const uint64_t first = core * each + smaller(core, big_cores);
  const uint64_t count = core < big_cores ? each + 1 : each;
  return {clipped(first * split.row_group, count * split.row_group, split.rows), split.tile_rows};
}

// The pieces of a row. There is only one if whole rows fit.
ASCSIM_TILING_FN Tiles column_tiles(const RowSplit& split) {
  return {{0, split.fits() ? split.columns : 0}, split.tile_columns};
}

}  // namespace ascsim::tiling
