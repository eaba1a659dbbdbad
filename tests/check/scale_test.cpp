// Races among many accesses that follow no stride.
#include <numeric>
#include <random>

#include "check/rules.h"
#include "sim/check/global_log.h"

namespace ascsim::testing {
namespace {

constexpr uint64_t kRows = 40'000;

std::vector<uint64_t> shuffled_rows() {
  std::vector<uint64_t> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, std::mt19937(1));
  return rows;
}

class Scale : public Rules {
 protected:
  const std::vector<uint64_t> rows = shuffled_rows();
  GlobalTensor<float> table = chip.input(std::vector<float>((kRows + 1) * 16));
};

TEST_F(Scale, OneRepeatedRowOfAScatterRaces) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        Duplicate(ub(0), static_cast<float>(GetBlockIdx()), 8);
        order<HardEvent::V_MTE3>();
        for (uint64_t i = GetBlockIdx(); i < kRows; i += 4)
          DataCopy(table[rows[wrong && i == 30'001 ? 8 : i] * 16], ub(0), 8);
      },
      4);
}

TEST_F(Scale, AStoreRacesWithOneRowOfAGather) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        if (GetBlockIdx() == 1) return table.SetValue(rows[20'000] * 16 + (wrong ? 0 : 1), 1);
        for (const uint64_t row : rows) table.GetValue(row * 16);
      },
      2);
}

TEST_F(Scale, ALoadRacesWithAStoreLongBefore) {
  for (const bool in_order : {false, true}) {
    expect_pair(Rule::pipe_race, [&](bool wrong) {
      Duplicate(ub(0), 1.0F, 8);
      order<HardEvent::V_MTE3>();
      for (const uint64_t row : rows) {
        DataCopy(table[row * 16], ub(0), 8);
        if (in_order) PipeBarrier<PIPE_MTE3>();
      }
      DataCopy(ub(256), table[rows[3] * 16 + (wrong ? 0 : 8)], 8);
    });
  }
}

TEST_F(Scale, OneOfAThousandReadersRacesWithAWriter) {
  expect_pair(Rule::core_race,
              [&](bool wrong) {
                if (GetBlockIdx() == 1000) return y.SetValue(wrong ? 63 : 64, 1);
                DataCopy(ub(0), y, GetBlockIdx() == 0 ? 64 : 56);
              },
              1001, {0, 1, false});
}

TEST(GlobalLog, SaysWhichLineItForgets) {
  std::vector<uint8_t> memory(kRows * 64);
  check::Region region({memory.data(), memory.size(), 1});
  const isa::CoreState core{};
  const check::Knowledge none;
  for (const int64_t bytes : {1 << 30, 1 << 20}) {
    std::atomic<int64_t> room = bytes;
    check::GlobalLog log(core, room);
    isa::Record store{isa::Kind::copy, isa::Pipe::mte3, isa::Unit::vector};
    store.site = isa::Site::here("k.asc", 7);
    for (const uint64_t row : shuffled_rows()) {
      ++store.sequence;
      log.add(store, {&memory[row * 64], &memory[row * 64 + 32], isa::Use::write}, region, {1, 0, {}, none, none});
    }
    EXPECT_EQ(log.dropped().line, bytes == 1 << 20 ? 7 : 0);
  }
}

}  // namespace
}  // namespace ascsim::testing
