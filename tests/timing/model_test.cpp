// The model's mechanisms, one at a time, against documented rates and laws that any schedule obeys.
#include <fstream>
#include <nlohmann/json.hpp>

#include "matmul/product.h"
#include "timing/profiled.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using isa::Pipe;
using timing::Profile;

TEST(Costs, EveryChipHasAllConstantsAndSaysWhetherItIsCalibrated) {
  for (const char* name : {"dav-1001", "dav-2002", "dav-2201", "dav-3002", "dav-3510"}) {
    Profiled chip(name);
    const auto x = chip.tensor<float>(4096), y = chip.tensor<float>(4096);
    const Profile profile = chip.run([&] { stream(y, x, 0, 4, 1024, 2); });
    EXPECT_GT(profile.task_us, 1) << name;
    EXPECT_LT(profile.task_us, 10) << name;
    EXPECT_EQ(profile.accuracy.calibrated, profile.arch >= 2201) << name;
    // Only there were short, repeated launches measured.
    EXPECT_EQ(profile.accuracy.kind, "short") << name;
    EXPECT_EQ(profile.accuracy.error > 0, profile.arch == 2201) << name;
  }
}

// The cycles of 64 repeats, as the vendor measured them in the example bank_conflict_ub.
TEST(VectorPipe, PaysForBankConflicts) {
  struct Case {
    uint32_t src1, dst;
    double cycles;
  };
  Profiled chip;
  for (const Case& c : {Case{0x10100, 0x20000, 86},
                        {0x4000, 0x10000, 150},
                        {0x10000, 0x14100, 150},
                        {0x10100, 0x4000, 86},
                        {0x10100, 0x4020, 135}}) {
    const Profile profile = chip.run([&] {
      for (int i = 0; i < 100; ++i)
        Add(at<float>(c.dst, 4096), at<float>(0, 4096), at<float>(c.src1, 4096), 64, 64, {1, 1, 1, 8, 8, 8});
    });
    EXPECT_NEAR(busy(profile, Pipe::vector) * profile.clock_mhz / 100, c.cycles, 0.05 * c.cycles);
    EXPECT_EQ(profile.cores[0].bank_conflict_us > 0, c.cycles > 86);
  }
}

TEST(VectorPipe, OverlapsOnlyIndependentInstructions) {
  Profiled chip;
  const auto cycles_each = [&](uint32_t results) {
    const Profile profile = chip.run([&] {
      for (uint32_t i = 0; i < 100; ++i) Abs(at<float>(0x10000 + i % results * 4096, 1024), at<float>(0, 1024), 1024);
    });
    return working_us(profile) * profile.clock_mhz / 100;
  };
  EXPECT_NEAR(cycles_each(20), 16, 1);
  EXPECT_GT(cycles_each(1), 16 + 20);
}

TEST(ScalarUnit, WaitsForVectorCallsBeforeItTouchesAnyTensor) {
  Profiled chip;
  const auto us = [&](bool computes, int stores) {
    return working_us(chip.run([&] {
      if (computes) Exp(at<float>(0, 16384), at<float>(0, 16384), 16384);
      for (int i = 0; i < stores; ++i) at<float>(0x20000, 64).SetValue(i, 1);
    }));
  };
  EXPECT_NEAR(us(true, 40), us(true, 0) + us(false, 40), 0.1 * us(true, 40));
}

TEST(Flags, AWaitMayBeIssuedBeforeItsSet) {
  Profiled chip;
  const auto x = chip.tensor<float>(8192);
  const Profile profile = chip.run([&] {
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    Exp(at<float>(0, 8192), at<float>(0, 8192), 8192);
    DataCopy(at<float>(0, 8192), x, 8192);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
  });
  const auto& timeline = profile.cores[0].timeline;
  EXPECT_GE(timeline[int(Pipe::vector)].at(0).start_us, timeline[int(Pipe::mte2)].at(0).end_us);
}

TEST(Flags, AQueueLongerThanTheChipsStillEnds) {
  Profiled chip;
  const Profile profile = chip.run([&] {
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    for (int i = 0; i < 200; ++i) Abs(at<float>(0, 64), at<float>(0, 64), 64);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
  });
  EXPECT_GT(busy(profile, Pipe::vector) * profile.clock_mhz, 200);
}

TEST(Cores, AllWaitAtABarrierForTheSlowest) {
  Profiled chip;
  const Profile profile = chip.run(
      [&] {
        const auto work = [] {
          for (int i = 0; i < 50; ++i) Exp(at<float>(0, 8192), at<float>(0, 8192), 8192);
        };
        if (GetBlockIdx() == 2) work();
        SyncAll();
        if (GetBlockIdx() == 0) work();
      },
      4, kSyncedVectorCores);
  EXPECT_GE(profile.cores[0].timeline[int(Pipe::vector)].front().start_us,
            profile.cores[2].timeline[int(Pipe::vector)].back().end_us);
}

TEST(Cores, RunExcessBlocksInWaves) {
  Profiled chip;
  const auto us = [&](uint32_t blocks) {
    return working_us(chip.run(
        [] {
          for (int i = 0; i < 100; ++i) Exp(at<float>(0, 8192), at<float>(0, 8192), 8192);
        },
        blocks));
  };
  const double one_wave = us(48);
  EXPECT_NEAR(us(49), 2 * one_wave, 0.1 * one_wave);
  EXPECT_NEAR(us(96), 2 * one_wave, 0.1 * one_wave);
}

// Ascend310B1 has 4 MiB of L2 cache.
TEST(Memory, ASecondPassHitsOnlyIfTheDataFitsTheCache) {
  Profiled chip("Ascend310B1");
  const auto x = chip.tensor<uint8_t>(8 << 20);
  const auto hit_share = [&](uint32_t bytes) {
    const timing::Traffic traffic = chip.run([&] {
                                          for (uint32_t offset = 0; offset < 2 * bytes; offset += 32768)
                                            DataCopy(at<uint8_t>(0, 32768), x[offset % bytes], 32768);
                                        })
                                        .traffic;
    EXPECT_EQ(traffic.read_bytes, 2 * bytes);
    return static_cast<double>(traffic.l2_read_hit_bytes) / traffic.read_bytes;
  };
  EXPECT_EQ(hit_share(2 << 20), 0.5);
  EXPECT_EQ(hit_share(8 << 20), 0);
}

TEST(Memory, CoresShareItsBandwidth) {
  Profiled chip;
  constexpr uint32_t kTile = 32768, kTiles = 32;
  const auto x = chip.tensor<uint8_t>(48 * kTile * kTiles);
  const auto gb_s = [&](uint32_t blocks) {
    const Profile profile = chip.run(
        [&] {
          for (uint32_t i = 0; i < kTiles; ++i)
            DataCopy(at<uint8_t>(0, kTile), x[(GetBlockIdx() * kTiles + i) * kTile], kTile);
        },
        blocks);
    return profile.traffic.read_bytes / working_us(profile) / 1e3;
  };
  EXPECT_NEAR(gb_s(4), 4 * gb_s(1), 0.1 * gb_s(4));
  EXPECT_LT(gb_s(48), 1800);
  EXPECT_GT(gb_s(48), 0.75 * 1800);
}

Profile many_small_tiles(const machine::Options& options) {
  Profiled chip("Ascend910B1", options);
  if (options.seed != 0) chip.tensor<float>(12345);
  const auto x = chip.tensor<float>(60 * 600 * 64), y = chip.tensor<float>(60 * 600 * 64);
  return chip.run([&] { stream(y, x, GetBlockIdx() * 600 * 64, 600, 64, 2); }, 60);
}

TEST(Profiles, AreTheSameForEveryScheduleAndLoseNoTimeToAggregation) {
  const Profile profile = many_small_tiles({.threads = 1, .checks = false});
  const Profile other = many_small_tiles({.threads = 3, .seed = 7, .checks = false});
  EXPECT_EQ(profile.task_us, other.task_us);

  size_t spans = 0;
  double by_core = 0, by_line = 0;
  for (size_t number = 0; number < profile.cores.size(); ++number) {
    const timing::CoreTime& core = profile.cores[number];
    EXPECT_EQ(core.busy_us, other.cores[number].busy_us);
    for (int pipe = 0; pipe < isa::kPipes; ++pipe) {
      double sum = 0, end = core.start_us;
      bool ordered = true;
      for (const timing::Span& span : core.timeline[pipe]) {
        ordered &= span.start_us >= std::exchange(end, span.end_us);
        sum += span.busy_us;
      }
      EXPECT_TRUE(ordered && end <= core.end_us);
      EXPECT_NEAR(sum, core.busy_us[pipe], 1e-6);
      spans += core.timeline[pipe].size();
      by_core += sum;
    }
  }
  for (const timing::LineTime& line : profile.lines) {
    for (const double us : line.busy_us) by_line += us;
  }
  EXPECT_LE(spans, timing::kMostSpans);
  EXPECT_NEAR(by_line, by_core, 1e-4);
}

TEST(Profiles, OfAServedMatmulAreTheSameForEverySchedule) {
  const auto us = [](const machine::Options& options) {
    Profiled chip("Ascend910B1", options);
    const auto a = chip.tensor<half>(64 * 64);
    const auto c = chip.tensor<float>(12 * 64 * 64);
    uint8_t* const workspace = chip.tensor<uint8_t>(16 << 20).GetPhyAddr();
    TCubeTiling tiling = plain_tiling(64, 64, 64, 32, 32, 32);
    const auto kernel = [&] {
      TPipe pipe;
      Matmul<InGlobal<half>, InGlobal<half>, InGlobal<float>> mm;
      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
      for (int round = 0; round < 20 + GetBlockIdx() % 3; ++round) {
        mm.SetTensorA(a);
        mm.SetTensorB(a);
        mm.IterateAll(c[GetBlockIdx() * 64 * 64]);
        if (round % 8 == 3) SyncAll();
      }
    };
    return chip.run(kernel, 6, kMixedCores).task_us;
  };
  const double alone = us({.threads = 1, .checks = false});
  for (uint32_t seed = 1; seed < 5; ++seed) EXPECT_EQ(us({.threads = 1 + seed, .seed = seed, .checks = false}), alone);
}

TEST(Profiles, SurviveTheirFileAndAnUnfinishedLine) {
  Profiled chip;
  const auto x = chip.tensor<float>(4096), y = chip.tensor<float>(4096);
  const Profile profile = chip.run([&] { stream(y, x, 0, 64, 64, 1); });
  const std::string path = ::testing::TempDir() + "profiles" + std::to_string(getpid());
  std::ofstream(path) << R"({"format":1,"ker)";
  timing::append_profile(path, timing::to_line(profile));
  const std::vector<Profile> read = timing::read_profiles(path);
  std::remove(path.c_str());
  ASSERT_EQ(read.size(), 1U);
  EXPECT_FALSE(read[0].advice.empty());
  EXPECT_EQ(timing::to_document(read[0]), timing::to_document(profile));
  EXPECT_THROW(timing::from_document({{"format", 2}}), std::runtime_error);
  EXPECT_THROW(timing::append_profile(path + "/below", timing::to_line(profile)), std::runtime_error);
}

}  // namespace
}  // namespace ascsim::testing
