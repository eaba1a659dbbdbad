// Which core computes which block of a matrix product, and in which round.
#pragma once

#include "common.h"

namespace ascsim::tiling {

// The cube unit works on 16 x 16 fractals, so a part of one costs as much as a whole one.
constexpr uint64_t kFractal = 16;

// A rectangle of the result.
struct Block {
  Range rows, columns;

  ASCSIM_TILING_FN bool empty() const { return rows.count == 0 || columns.count == 0; }
};

// An m x n result, cut into tiles of base_m x base_n. Neither base may be 0.
struct Grid {
  uint64_t m, n, base_m, base_n;
  // The order of the tiles: down a window of this many rows of tiles, then along it, and back along the next one, so
  // that the tiles of a round share their operands in L2. The last window also takes the rows that are left over.
  // 0 is row by row.
  uint64_t window = 0;

  ASCSIM_TILING_FN uint64_t rows() const { return divide_up(m, base_m); }
  ASCSIM_TILING_FN uint64_t columns() const { return divide_up(n, base_n); }
  ASCSIM_TILING_FN uint64_t tiles() const { return rows() * columns(); }

  // `index` must be below tiles().
  ASCSIM_TILING_FN Block operator[](uint64_t index) const {
    const uint64_t height = smaller(larger(window, 1), rows());
    const uint64_t last_band = rows() / height - 1;
    const uint64_t band = smaller(index / (height * columns()), last_band);
    const uint64_t band_rows = band == last_band ? rows() - band * height : height;
    const uint64_t within = index - band * height * columns();
    const uint64_t row = band * height + within % band_rows;
    const uint64_t step = within / band_rows;
    const uint64_t column = window != 0 && band % 2 == 1 ? columns() - 1 - step : step;
    return {clipped(row * base_m, base_m, m), clipped(column * base_n, base_n, n)};
  }
};

// How each tile of the last round is cut, to give work to the cores that the round would leave idle.
struct TailSplit {
  uint64_t m_parts = 1, n_parts = 1;
  uint64_t unit = 1;  // The sides of a part are multiples of this, except at the tile's edge.

  ASCSIM_TILING_FN uint64_t parts() const { return m_parts * n_parts; }
  // Empty if the tile is too small to have so many.
  ASCSIM_TILING_FN Block part(const Block& tile, uint64_t index) const {
    const Tiles rows = {tile.rows, round_up(divide_up(tile.rows.count, m_parts), unit)};
    const Tiles columns = {tile.columns, round_up(divide_up(tile.columns.count, n_parts), unit)};
    return {rows[index % m_parts], columns[index / m_parts]};
  }
};

// From 1 to `cores`; 0 for an empty grid.
ASCSIM_TILING_FN uint64_t last_round_tiles(const Grid& grid, uint64_t cores) {
  return grid.tiles() == 0 ? 0 : (grid.tiles() - 1) % cores + 1;
}

// The usual rule: add a cut along m and one along n in turn, for as long as every part finds a core.
ASCSIM_TILING_FN TailSplit greedy_tail_split(const Grid& grid, uint64_t cores) {
  TailSplit split;
  const uint64_t most = grid.tiles() == 0 ? 1 : cores / last_round_tiles(grid, cores);
  while (split.parts() + split.n_parts <= most) {
    ++split.m_parts;
    if (split.parts() + split.m_parts <= most) ++split.n_parts;
  }
  return split;
}

struct MatmulSchedule {
  Grid grid;
  uint64_t cores;  // At least 1.
  TailSplit tail = {};

  ASCSIM_TILING_FN uint64_t rounds() const { return divide_up(grid.tiles(), cores); }

  // Empty if the core is idle in that round.
  ASCSIM_TILING_FN Block block(uint64_t round, uint64_t core) const {
    if (round + 1 < rounds()) return grid[round * cores + core];
    const uint64_t tile = round * cores + core / tail.parts();
    return tile < grid.tiles() ? tail.part(grid[tile], core % tail.parts()) : Block{};
  }
};

// What the slowest core does in the last round, for each fractal of k.
struct TailCost {
  uint64_t multiplies;  // Fractals of the result.
  uint64_t loads;       // Fractals of the two operands.
};

ASCSIM_TILING_FN TailCost tail_cost(const MatmulSchedule& schedule) {
  TailCost cost = {0, 0};
  const uint64_t tiles = schedule.grid.tiles();
  for (uint64_t i = tiles - last_round_tiles(schedule.grid, schedule.cores); i < tiles; ++i) {
    const Block largest = schedule.tail.part(schedule.grid[i], 0);
    const uint64_t high = divide_up(largest.rows.count, kFractal), wide = divide_up(largest.columns.count, kFractal);
    cost = {larger(cost.multiplies, high * wide), larger(cost.loads, high + wide)};
  }
  return cost;
}

// The cut into whole fractals with the fewest multiplies, and then the fewest loads, among those that load no more
// than the greedy one. It weighs up to `cores` cuts, so call it on the host.
ASCSIM_TILING_FN TailSplit best_tail_split(const Grid& grid, uint64_t cores) {
  TailSplit best = greedy_tail_split(grid, cores);
  if (grid.tiles() == 0) return best;
  best.unit = kFractal;
  TailCost least = tail_cost({grid, cores, best});
  const uint64_t most_loads = least.loads, most_parts = cores / last_round_tiles(grid, cores);
  for (uint64_t m_parts = 1; m_parts <= most_parts; ++m_parts) {
    const TailSplit split = {m_parts, most_parts / m_parts, kFractal};
    const TailCost cost = tail_cost({grid, cores, split});
    const bool better =
        cost.multiplies != least.multiplies ? cost.multiplies < least.multiplies : cost.loads < least.loads;
    if (better && cost.loads <= most_loads) {
      best = split;
      least = cost;
    }
  }
  return best;
}

}  // namespace ascsim::tiling
