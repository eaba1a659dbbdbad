// The data cache, line by line.
#include "check/rules.h"

namespace ascsim::testing {
namespace {

void flush_line(const GlobalTensor<float>& at) { DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(at); }

// Stores eight floats, and waits for that.
void store_block(const GlobalTensor<float>& at) {
  Duplicate(ub(0), 2.0F, 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(at, ub(0), 8);
  PipeBarrier<PIPE_ALL>();
}

TEST_F(Rules, ALoadIsStaleOnlyInTheBytesThatWereCopiedOver) {
  expect_pair(Rule::core_race, [&](bool wrong) {
    y.GetValue(0);
    store_block(y[8]);
    y.GetValue(wrong ? 8 : 7);
  });
  expect_pair(Rule::core_race, [&](bool wrong) {
    y.GetValue(0);
    store_block(y);
    flush_line(y[wrong ? 16 : 15]);
    y.GetValue(0);
  });
}

TEST_F(Rules, ACopyMissesStoresThatAreStillCached) {
  expect_pair(Rule::pipe_race, [&](bool wrong) {
    for (int i = 0; i < 32; ++i) y.SetValue(i, 1);
    flush_line(y);
    DataCopy(ub(0), y, wrong ? 24 : 16);
  });
}

TEST_F(Rules, ACopyAndAScalarStoreNeedLinesOfTheirOwn) {
  expect_pair(Rule::core_race, [&](bool wrong) {
    y.SetValue(wrong ? 8 : 16, 1);
    store_block(y);
  });
  expect_pair(Rule::core_race, [&](bool wrong) {
    if (wrong) y.GetValue(8);
    store_block(y);
    y.SetValue(8, 1);
  });
  expect_pair(
      Rule::core_race, [&](bool wrong) { GetBlockIdx() == 0 ? store_block(y) : y.SetValue(wrong ? 8 : 16, 1); }, 2);
}

TEST_F(Rules, ALineThatWentUnusedForLongHasLeftTheCache) {
  const GlobalTensor<float> table = chip.input(std::vector<float>(1 << 16));
  expect_pair(Rule::core_race, [&](bool wrong) {
    y.GetValue(0);
    for (uint64_t line = 0; line < (wrong ? 1000 : 2100); ++line) table.GetValue(line * 16);
    store_block(y);
    y.GetValue(0);
  });
}

TEST_F(Rules, AFlushCoversOnlyItsOwnLine) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        if (GetBlockIdx() == 0) {
          for (int i = 0; i < 48; ++i) y.SetValue(i, 1);
          flush_line(y);
          flush_line(y[32]);
        }
        SyncAll();
        if (GetBlockIdx() == 1) DataCopy(ub(0), y[wrong ? 16 : 32], 16);
      },
      2);
}

TEST_F(Rules, ABarrierDoesNotRefreshTheCache) {
  const findings::Finding finding = expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        if (GetBlockIdx() == 1) y.GetValue(8);
        if (GetBlockIdx() == 0) store_block(y);
        SyncAll();
        if (!wrong) flush_line(y);
        if (GetBlockIdx() == 1) y.GetValue(0);
      },
      2);
  EXPECT_THAT(finding.notes.back().message, HasSubstr("DataCacheCleanAndInvalid after synchronising"));
}

}  // namespace
}  // namespace ascsim::testing
