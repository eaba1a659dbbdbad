#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <vector>

#include "ascsim/tiling/elements.h"
#include "ascsim/tiling/matmul.h"
#include "ascsim/tiling/rows.h"

namespace ascsim::tiling {
namespace {

uint64_t any(uint64_t low, uint64_t high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Every magnitude up to 2^bits is as likely as any other.
uint64_t any_size(uint64_t bits) { return any(0, uint64_t{1} << any(0, bits)); }

// Whether the tiles follow each other from `next`, which moves past them. Long runs are checked at both ends.
bool follow(const Tiles& tiles, uint64_t& next) {
  for (uint64_t i = 0; i < tiles.count(); ++i) {
    if (i == 50 && tiles.count() > 100) {
      next += (tiles.count() - 100) * tiles.size;
      i = tiles.count() - 50;
    }
    const Range tile = tiles[i];
    if (tile.offset != next || tile.count == 0 || tile.count > tiles.size) return false;
    next += tile.count;
  }
  return true;
}

struct Buffers {
  uint64_t ub = any(16384, 262144), scratch = any(0, 2000);
  uint64_t in_count = any(1, 4), in_bytes = uint64_t{1} << any(0, 3);
  uint64_t out_count = any(1, 4), out_bytes = uint64_t{1} << any(0, 3);
  uint64_t alignment = uint64_t{32} << any(0, 2);

  Budget budget() const {
    return Budget(ub).tiles(in_count, in_bytes).tiles(out_count, out_bytes).fixed(2, scratch).align(alignment);
  }
  uint64_t unit() const { return alignment / std::min(in_bytes, out_bytes); }
  bool hold(uint64_t elements) const {
    const auto blocks = [](uint64_t bytes) { return (bytes + 31) / 32; };
    return in_count * blocks(elements * in_bytes) + out_count * blocks(elements * out_bytes) + 2 * blocks(scratch) <=
           ub / 32;
  }
};

void check_elements(uint64_t elements, uint64_t cores, const Buffers& buffers) {
  const ElementSplit split = split_elements(elements, cores, buffers.budget());
  const uint64_t unit = buffers.unit();
  RC_ASSERT(buffers.hold(split.tileDataNum) && !buffers.hold(split.tileDataNum + unit));
  RC_ASSERT(split.tileDataNum % unit == 0U);
  RC_ASSERT(split.coreNum == std::clamp<uint64_t>((elements + unit - 1) / unit, 1, cores));
  uint64_t next = 0, least = elements, most = 0;
  for (uint64_t core = 0; core < split.coreNum; ++core) {
    const Tiles tiles = core_tiles(split, core);
    RC_ASSERT(next % unit == 0U);
    RC_ASSERT(follow(tiles, next));
    const uint64_t units = (tiles.range.count + unit - 1) / unit;
    least = std::min(least, units);
    most = std::max(most, units);
    const bool big = core < split.tailBlockNum;
    RC_ASSERT(units * unit == (big ? split.bigCoreDataNum : split.smallCoreDataNum));
    RC_ASSERT(tiles.count() == (big ? split.finalBigTileNum : split.finalSmallTileNum));
    const uint64_t tail = big ? split.bigTailDataNum : split.smallTailDataNum;
    RC_ASSERT(elements == 0 || (tiles.count() - 1) * split.tileDataNum + tail == units * unit);
  }
  RC_ASSERT(next == elements);
  RC_ASSERT(most - least <= 1U);
  RC_ASSERT(core_tiles(split, split.coreNum).count() == 0U);
}

RC_GTEST_PROP(Elements, CoverOnceFitAndBalance, ()) {
  const Buffers buffers;
  const uint64_t cores = any(1, 64), top = uint64_t{1} << 40;
  for (const uint64_t elements : {uint64_t{0}, uint64_t{1}, any(0, 5000), any_size(40), any_size(40), top - 1, top}) {
    check_elements(elements, cores, buffers);
  }
}

// 1,000,003 halves are 62,501 blocks: 48 x 1302 + 5. Six buffers of 980 blocks fill 188,160 bytes.
TEST(Elements, WorkedExample) {
  const ElementSplit split = split_elements(1000003, 48, Budget(188160).tiles(6, 2));
  EXPECT_EQ(split.tileDataNum, 980U * 16);
  EXPECT_EQ(split.tailBlockNum, 5U);
  EXPECT_EQ(split.smallCoreDataNum, 1302U * 16);
  EXPECT_EQ(split.bigCoreDataNum, 1303U * 16);
  EXPECT_EQ(split.finalSmallTileNum, 2U);
  EXPECT_EQ(split.finalBigTileNum, 2U);
  EXPECT_EQ(split.smallTailDataNum, 322U * 16);
  EXPECT_EQ(split.bigTailDataNum, 323U * 16);
  EXPECT_EQ(core_tiles(split, 47)[1].count, 321U * 16 + 3);
}

TEST(Budgets, LimitsAndBuffersThatCannotFit) {
  EXPECT_EQ(Budget(65536).tiles(2, 4).limit(1001).tile_elements(), 1000U);
  EXPECT_EQ(Budget(65536).tiles(2, 4).limit(3).tile_elements(), 8U);
  EXPECT_EQ(Budget(65536).tiles(1, 12).unit_elements(), 8U);
  const Budget full = Budget(1024).fixed(1, 4096).tiles(1, 2);
  const ElementSplit split = split_elements(100, 8, full);
  EXPECT_FALSE(split.fits());
  EXPECT_EQ(core_tiles(split, 0).count(), 0U);
  EXPECT_FALSE(split_rows(4, 4, 8, full).fits());
  EXPECT_EQ(column_tiles(split_rows(4, 4, 8, full)).count(), 0U);
}

RC_GTEST_PROP(Rows, CoverOnceFitAndBalance, ()) {
  const Buffers buffers;
  const uint64_t row_bits = any(0, 40), cores = any(1, 64);
  const uint64_t rows = any_size(row_bits), columns = any_size(40 - row_bits);
  const RowOptions options = {any(1, 32), any(1, 255)};
  const RowSplit split = split_rows(rows, columns, cores, buffers.budget(), options);
  RC_ASSERT(buffers.hold(split.tile_elements()) && split.tile_rows <= options.max_tile_rows);
  RC_ASSERT(split.tile_columns % buffers.unit() == 0U && split.cores <= cores);
  uint64_t next = 0, least = rows, most = 0;
  for (uint64_t core = 0; core < split.cores; ++core) {
    RC_ASSERT(next % options.row_group == 0U);
    const Tiles tiles = row_tiles(split, core);
    RC_ASSERT(follow(tiles, next));
    const uint64_t groups = (tiles.range.count + options.row_group - 1) / options.row_group;
    least = std::min(least, groups);
    most = std::max(most, groups);
  }
  RC_ASSERT(next == rows && most - least <= 1U);
  uint64_t column = 0;
  RC_ASSERT(follow(column_tiles(split), column) && column == columns);
  if (column_tiles(split).count() > 1)
    RC_ASSERT(split.tile_rows == 1U && !buffers.hold(round_up(columns, buffers.unit())));
}

TEST(Matmul, TheWindowGoesDownAlongAndBack) {
  const Grid grid = {5, 3, 1, 1, 2};
  std::vector<uint64_t> order(15);
  for (uint64_t i = 0; i < 15; ++i) order[grid[i].rows.offset * 3 + grid[i].columns.offset] = i;
  EXPECT_EQ(order, (std::vector<uint64_t>{0, 2, 4, 1, 3, 5, 12, 9, 6, 13, 10, 7, 14, 11, 8}));
  EXPECT_EQ((Grid{5, 3, 1, 1}[3].columns.offset), 0U);
}

// The greedy rule visits 1x1, 2x1, 2x2, 3x2, 3x3 and so on. When a cut along n no longer fits, no later one does.
TEST(Matmul, TheGreedySplitIsTheLargestNearSquare) {
  for (const uint64_t cores : {20, 24, 32}) {
    for (uint64_t rows = 1; rows <= 64; ++rows) {
      for (uint64_t columns = 1; columns <= 64; ++columns) {
        const uint64_t left = rows * columns % cores, most = left == 0 ? 1 : cores / left;
        uint64_t side = 1;
        while ((side + 1) * (side + 1) <= most) ++side;
        const TailSplit split = greedy_tail_split({rows * 256, columns * 256, 256, 256}, cores);
        ASSERT_EQ(split.n_parts, side) << rows << "x" << columns << " on " << cores;
        ASSERT_EQ(split.m_parts, most / side) << rows << "x" << columns << " on " << cores;
      }
    }
  }
}

RC_GTEST_PROP(Matmul, EveryScheduleCoversTheResultOnce, ()) {
  const Grid grid = {any(0, 150), any(0, 150), any(1, 64), any(1, 64), any(0, 5)};
  const uint64_t cores = any(1, 32);
  for (const TailSplit& tail : {TailSplit{}, greedy_tail_split(grid, cores), best_tail_split(grid, cores)}) {
    const MatmulSchedule schedule = {grid, cores, tail};
    std::vector<int> visits(grid.m * grid.n);
    for (uint64_t i = 0; i < schedule.rounds() * cores; ++i) {
      const auto [rows, columns] = schedule.block(i / cores, i % cores);
      RC_ASSERT(rows.count <= grid.base_m && columns.count <= grid.base_n);
      RC_ASSERT(rows.offset + rows.count <= grid.m && columns.offset + columns.count <= grid.n);
      for (uint64_t j = 0; j < rows.count * columns.count; ++j) {
        ++visits[(rows.offset + j / columns.count) * grid.n + columns.offset + j % columns.count];
      }
    }
    RC_ASSERT(std::ranges::all_of(visits, [](int count) { return count == 1; }));
  }
}

RC_GTEST_PROP(Matmul, TheBestSplitIsNeverWorse, ()) {
  const Grid grid = {any_size(20), any_size(20), 16 * any(1, 16), 16 * any(1, 16), any(0, 4)};
  const uint64_t cores = any(1, 32);
  const TailCost greedy = tail_cost({grid, cores, greedy_tail_split(grid, cores)});
  const TailCost best = tail_cost({grid, cores, best_tail_split(grid, cores)});
  RC_ASSERT(best.multiplies <= greedy.multiplies && best.loads <= greedy.loads);
}

// Four tiles of 128 x 512 are left for 32 cores. Greedy parts are 32 x 256, and 128 x 64 is as small but squarer.
TEST(Matmul, TheBestSplitFollowsTheShapeOfATile) {
  const Grid grid = {768, 3072, 128, 512};
  const TailSplit best = best_tail_split(grid, 32);
  EXPECT_EQ(tail_cost({grid, 32, greedy_tail_split(grid, 32)}).loads, 18U);
  EXPECT_EQ(best.parts(), 8U);
  EXPECT_EQ(tail_cost({grid, 32, best}).loads, 12U);
}

}  // namespace
}  // namespace ascsim::tiling
