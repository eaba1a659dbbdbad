// Cores, pipes and faults, with the checker off.
#include <gmock/gmock.h>

#include <numeric>

#include "support/kernel_test.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

machine::Options unchecked(uint32_t threads = 2, double timeout = 0) { return {threads, timeout, 0, false}; }

template <typename T>
LocalTensor<T> ub(uint32_t offset, uint32_t count) {
  return {TPosition::VECCALC, offset, count};
}

TEST(Cores, EveryBlockRunsOnceInWaves) {
  Chip chip("Ascend910B1", unchecked());
  auto seen = chip.input(std::vector<int32_t>(1000));
  EXPECT_CLEAN(chip.run([&] { seen(GetBlockIdx()) += static_cast<int32_t>(GetBlockNum()); }, 1000));
  EXPECT_THAT(chip.read(seen), Each(1000));
}

TEST(Cores, AMixedBlockHasOneCubeAndTwoVectorCores) {
  Chip chip("Ascend910B1", unchecked());
  auto cubes = chip.input(std::vector<int64_t>(2)), vectors = chip.input(std::vector<int64_t>(4));
  EXPECT_CLEAN(chip.run(
      [&] { (isa::core().unit == isa::Unit::cube ? cubes : vectors)(GetBlockIdx()) = block_idx * 10 + GetTaskRatio(); },
      2, kMixedCores));
  EXPECT_THAT(chip.read(cubes), ElementsAre(1, 11));
  EXPECT_THAT(chip.read(vectors), ElementsAre(2, 2, 12, 12));
}

TEST(Cores, OffsetsPass4GiB) {
  Chip chip("Ascend910B1", unchecked());
  constexpr uint64_t kFar = (uint64_t{5} << 30) / sizeof(int32_t);
  auto big = chip.output<int32_t>(kFar + 8);
  EXPECT_CLEAN(chip.run([&] {
    ub<int32_t>(0, 8).SetValue(7, 42);
    DataCopy(big[kFar], ub<int32_t>(0, 8), 8);
  }));
  EXPECT_EQ(big.GetValue(kFar + 7), 42);
}

TEST(Pipes, AWaitBeforeItsSetHoldsUpOnlyItsPipe) {
  Chip chip("Ascend910B1", unchecked());
  auto x = chip.input(std::vector<int32_t>(8, 5)), y = chip.output<int32_t>(8);
  EXPECT_CLEAN(chip.run([&] {
    WaitFlag<HardEvent::MTE2_MTE3>(0);
    DataCopy(y, ub<int32_t>(0, 8), 8);
    DataCopy(ub<int32_t>(0, 8), x, 8);
    SetFlag<HardEvent::MTE2_MTE3>(0);
  }));
  EXPECT_THAT(chip.read(y), Each(5));
}

TEST(Pipes, AMutexIsGrantedInOrderOfIssue) {
  Chip chip("dav-3510", unchecked());
  auto x = chip.input(std::vector<int32_t>(8, 5)), y = chip.output<int32_t>(8);
  EXPECT_CLEAN(chip.run([&] {
    WaitFlag<HardEvent::S_MTE2>(0);
    Mutex::Lock<PIPE_MTE2>(3);
    DataCopy(ub<int32_t>(0, 8), x, 8);
    Mutex::Unlock<PIPE_MTE2>(3);
    Mutex::Lock<PIPE_MTE3>(3);
    DataCopy(y, ub<int32_t>(0, 8), 8);
    Mutex::Unlock<PIPE_MTE3>(3);
    SetFlag<HardEvent::S_MTE2>(0);
  }));
  EXPECT_THAT(chip.read(y), Each(5));
}

TEST(Pipes, ADeadlockGivesTheChainOfWaits) {
  Chip chip("Ascend910B1", unchecked());
  const int line = __LINE__ + 2;
  const Result result = chip.run([&] {
    WaitFlag<HardEvent::MTE3_MTE2>(1);
    SetFlag<HardEvent::MTE2_S>(0);
    WaitFlag<HardEvent::MTE2_S>(0);
  });
  const findings::Finding* finding = result.find(isa::Rule::deadlock);
  ASSERT_NE(finding, nullptr);
  EXPECT_EQ(finding->location.line, line);
  EXPECT_THAT(finding->message, HasSubstr("MTE3_MTE2 with id 1"));
  EXPECT_EQ(finding->notes.back().location.line, line + 2);
}

TEST(CrossCore, SyncAllOrdersEveryCore) {
  for (const uint32_t threads : {1, 2, 5}) {
    Chip chip("Ascend910B1", unchecked(threads));
    auto marks = chip.input(std::vector<int32_t>(48)), sums = chip.input(std::vector<int32_t>(48));
    EXPECT_CLEAN(chip.run(
        [&] {
          for (int round = 1; round <= 20; ++round) {
            marks(GetBlockIdx()) = round;
            SyncAll();
            for (int core = 0; core < 48; ++core) sums(GetBlockIdx()) += marks(core);
            SyncAll();
          }
        },
        48, kSyncedVectorCores));
    EXPECT_THAT(chip.read(sums), Each(48 * 210));
  }
}

// Each block appends its number to one decimal total, which only the order of the blocks can get right.
TEST(CrossCore, BlocksPassAValueDownAChain) {
  for (const bool by_events : {false, true}) {
    Chip chip;
    auto total = chip.input(std::vector<int32_t>(8)), workspace = chip.input(std::vector<int32_t>(1024));
    EXPECT_CLEAN(chip.run(
        [&] {
          LocalTensor<int32_t> local = ub<int32_t>(0, 8), scratch = ub<int32_t>(32, 256);
          const auto block = static_cast<int32_t>(GetBlockIdx());
          if (!by_events) InitDetermineComputeWorkspace(workspace, scratch);
          if (!by_events) WaitPreBlock(workspace, scratch);
          if (by_events && block > 0) IBWait(workspace, scratch, block - 1, 0);
          DataCopy(local, total, 8);
          PipeBarrier<PIPE_ALL>();
          local.SetValue(0, 10 * local.GetValue(0) + block);
          PipeBarrier<PIPE_ALL>();
          DataCopy(total, local, 8);
          if (!by_events) NotifyNextBlock(workspace, scratch);
          if (by_events && block < 5) IBSet(workspace, scratch, block, 0);
        },
        6, kSyncedVectorCores));
    EXPECT_EQ(chip.read(total)[0], 12345);
  }
}

TEST(CrossCore, SyncAllWithMoreBlocksThanCoresDeadlocks) {
  Chip chip("Ascend910B1", unchecked());
  const Result result = chip.run([] { SyncAll(); }, 49, kSyncedVectorCores);
  ASSERT_TRUE(result.has_error(isa::Rule::deadlock)) << result;
  EXPECT_THAT(result.findings[0].notes[0].message, HasSubstr("only 48 at a time"));
}

TEST(CrossCore, ACubeCoreFeedsItsVectorCoresFarAhead) {
  Chip chip("Ascend910B1", unchecked());
  auto items = chip.input(std::vector<int32_t>(300)), sums = chip.input(std::vector<int32_t>(6));
  EXPECT_CLEAN(chip.run(
      [&] {
        for (int i = 0; i < 100; ++i) {
          if (isa::core().unit == isa::Unit::cube) {
            items(block_idx * 100 + i) = i;
            CrossCoreSetFlag<2, PIPE_FIX>(3);
          } else {
            CrossCoreWaitFlag(3);
            sums(GetBlockIdx()) += items(block_idx * 100 + i);
          }
        }
      },
      3, kMixedCores));
  EXPECT_THAT(chip.read(sums), Each(4950));
}

TEST(CrossCore, AHandWrittenPollLetsTheOtherCoreRun) {
  Chip chip("Ascend910B1", unchecked(1));
  auto flag = chip.input(std::vector<int32_t>(8));
  EXPECT_CLEAN(chip.run(
      [&] {
        const auto word = ub<int32_t>(0, 8);
        if (GetBlockIdx() == 1) {
          word.SetValue(0, 1);
          return DataCopy(flag, word, 8);
        }
        do {
          DataCopy(word, flag, 8);
        } while (word.GetValue(0) == 0);
      },
      2));
}

TEST(Atomics, FloatSumsAreTheSameBitsForAnyThreadCount) {
  constexpr uint32_t kCores = 40, kPasses = 30;
  const auto term = [](uint32_t core, uint32_t pass, uint32_t lane) {
    return 1.0F / static_cast<float>(1 + (core * 31 + pass * 7 + lane) % 97);
  };
  std::vector<float> expected(8);
  for (uint32_t step = 0; step < kCores * kPasses * 8; ++step) {
    expected[step % 8] += term(step / 8 / kPasses, step / 8 % kPasses, step % 8);
  }
  for (const uint32_t threads : {1, 2, 7}) {
    Chip chip("Ascend910B1", {threads, 0, threads, false});
    auto sums = chip.input(std::vector<float>(8));
    EXPECT_CLEAN(chip.run(
        [&] {
          SetAtomicAdd<float>();
          for (uint32_t pass = 0; pass < kPasses; ++pass) {
            for (uint32_t lane = 0; lane < 8; ++lane) ub<float>(0, 8).SetValue(lane, term(GetBlockIdx(), pass, lane));
            DataCopy(sums, ub<float>(0, 8), 8);
          }
          SetAtomicNone();
        },
        kCores));
    EXPECT_EQ(chip.read(sums), expected);
  }
}

TEST(Atomics, ScalarAtomicsHandOutEveryTicketOnce) {
  Chip chip("dav-3510", unchecked(3));
  auto counter = chip.input(std::vector<int32_t>(1)), tickets = chip.input(std::vector<int32_t>(8 * 500));
  EXPECT_CLEAN(chip.run(
      [&] {
        for (int i = 0; i < 500; ++i) ++tickets(AtomicAdd(counter.GetPhyAddr(), 1));
      },
      8));
  EXPECT_THAT(chip.read(tickets), Each(1));
}

TEST(Atomics, ScalarAtomicsReturnWhatTheyFound) {
  Chip chip("dav-3510");
  auto cell = chip.input(std::vector<uint32_t>{5});
  EXPECT_CLEAN(chip.run([&] {
    uint32_t* const at = cell.GetPhyAddr();
    const std::vector<uint32_t> found = {AtomicMax(at, 9),    AtomicMax(at, 7),    AtomicMin(at, 4), AtomicMin(at, 6),
                                         AtomicCas(at, 3, 1), AtomicCas(at, 4, 2), AtomicExch(at, 8)};
    EXPECT_EQ(found, (std::vector<uint32_t>{5, 9, 9, 4, 4, 4, 2}));
  }));
  EXPECT_EQ(chip.read(cell)[0], 8U);
}

TEST(Faults, ACrashFailsTheLaunchAndTheNextOneRuns) {
  Chip chip("Ascend910B1", unchecked());
  auto x = chip.output<float>(1024);
  const int line = __LINE__ + 1;
  const Result result = chip.run([&] { DataCopy(ub<float>(196608 - 64, 1024), x, {1, 128, 0, 0}); }, 4);
  ASSERT_TRUE(result.has_error(isa::Rule::crash)) << result;
  EXPECT_EQ(result.findings[0].location.line, line);
  EXPECT_EQ(result.findings[0].core, "vector core 0");
  EXPECT_THAT(result.findings[0].message, HasSubstr("Unified Buffer, which has 196608 bytes"));
  EXPECT_CLEAN(chip.run([] {}, 4));
}

int recurse(volatile int* depth) {
  volatile char frame[4096] = {};
  return *depth < 0 ? 0 : recurse(depth) + frame[0];
}

TEST(Faults, EachKindOfCrashIsNamed) {
  Chip chip("Ascend910B1", unchecked());
  volatile int zero = 0;
  const auto message = [&](const std::function<void()>& kernel) { return chip.run(kernel).findings.at(0).message; };
  EXPECT_THAT(message([&] { recurse(&zero); }), HasSubstr("overflowed its stack"));
  EXPECT_THAT(message([&] { zero = GlobalTensor<int>().GetValue(3); }), HasSubstr("null pointer"));
  EXPECT_THAT(message([&] { throw std::runtime_error("no"); }), HasSubstr("threw: no"));
}

TEST(Faults, ALoopEndsAtTheTimeout) {
  Chip chip("Ascend910B1", unchecked(2, 0.05));
  volatile bool forever = true;
  EXPECT_FINDING(timeout, chip.run(
                              [&] {
                                while (forever) continue;
                              },
                              3));
  EXPECT_FINDING(timeout, chip.run([&] {
    while (forever) DataCopy(ub<float>(0, 8192), ub<float>(65536, 8192), 8192);
  }));
}

}  // namespace
}  // namespace ascsim::testing
