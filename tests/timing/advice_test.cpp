// Pairs of kernels from the vendor's articles on performance: the model must pick the known winner, advise the loser,
// and leave the winner alone.
#include "matmul/product.h"
#include "timing/profiled.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using isa::Pipe;
using timing::Profile;

const timing::Advice* find(const Profile& profile, std::string_view kind) {
  for (const timing::Advice& advice : profile.advice) {
    if (advice.kind == kind) return &advice;
  }
  return nullptr;
}

// The gain that the advice promises must be near what the change then gives.
void expect_advised(const char* kind, const Profile& before, const Profile& after, double tolerance = 0.25) {
  EXPECT_LT(after.task_us, before.task_us);
  EXPECT_EQ(find(after, kind), nullptr);
  const timing::Advice* const advice = find(before, kind);
  ASSERT_NE(advice, nullptr) << before.task_us << " against " << after.task_us;
  const double gain = before.task_us - after.task_us;
  EXPECT_NEAR(advice->gain_us.value(), gain, tolerance * gain);
}

class Advice : public ::testing::Test {
 protected:
  Profiled chip_;
  GlobalTensor<float> x_ = chip_.tensor<float>(4 << 20), y_ = chip_.tensor<float>(4 << 20);
};

// What ascsim's compiler does for a TPipe that is a member of a class.
isa::Site as_member(isa::Site site) {
  const isa::ApiScope scope("TPipe member", site);
  return site;
}

TEST_F(Advice, IsSilentOnAGoodKernel) {
  const Profile profile = chip_.run([&] { stream(y_, x_, GetBlockIdx() * 10 * 8192, 10, 8192, 2); }, 48);
  EXPECT_TRUE(profile.advice.empty()) << profile.advice[0].message;
}

TEST_F(Advice, TwoBuffersBeatOne) {
  const auto with = [&](uint8_t buffers) { return chip_.run([&] { stream(y_, x_, 0, 64, 4096, buffers, 2); }); };
  const Profile single = with(1);
  expect_advised("single-buffer", single, with(2), 0.01);
  EXPECT_THAT(find(single, "single-buffer")->file, ::testing::EndsWith("profiled.h"));
}

TEST_F(Advice, LargeTilesBeatSmallOnes) {
  const auto with = [&](uint32_t tile) { return chip_.run([&] { stream(y_, x_, 0, (1 << 17) / tile, tile, 2); }); };
  expect_advised("small-tiles", with(64), with(4096));
}

TEST_F(Advice, LongBurstsBeatShortOnes) {
  const auto with = [&](uint16_t blocks) {
    return chip_.run([&] {
      const auto rows = static_cast<uint16_t>(1024 / blocks);
      for (uint32_t row = 0; row < 2048; row += rows) {
        for (uint32_t column = 0; column < 64; column += blocks) {
          DataCopy(at<float>(0, 8192), x_[(row * 128 + column) * 8],
                   {rows, blocks, static_cast<uint16_t>(128 - blocks), 0});
        }
      }
    });
  };
  expect_advised("short-bursts", with(1), with(16));
}

TEST_F(Advice, SourcesInDifferentBankGroupsWin) {
  const auto with = [&](uint32_t second) {
    return chip_.run([&] {
      for (int i = 0; i < 100; ++i) Add(at<float>(0x10000, 4096), at<float>(0, 4096), at<float>(second, 4096), 4096);
    });
  };
  expect_advised("bank-conflict", with(0x4000), with(0x4100), 0.01);
}

TEST_F(Advice, NeverMovesTheDestinationOfACallInPlace) {
  const Profile profile = chip_.run([&] {
    for (int i = 0; i < 100; ++i) Muls(at<float>(0, 4096), at<float>(0, 4096), 2.0F, 4096);
  });
  EXPECT_EQ(find(profile, "bank-conflict"), nullptr);
}

TEST_F(Advice, InputsTooLargeForL2AreReadPastIt) {
  constexpr uint32_t kTile = 8192, kTiles = 96, kCores = 48;
  GlobalTensor<float> x = chip_.tensor<float>(kTile * kTiles * kCores),
                      y = chip_.tensor<float>(kTile * kTiles * kCores);
  const auto run = [&] {
    return chip_.run([&] { stream(y, x, GetBlockIdx() * kTiles * kTile, kTiles, kTile, 2); }, kCores);
  };
  const Profile cached = run();
  x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  expect_advised("bypass-l2", cached, run());
}

// Each cube core calls work(mm, multiply), and multiply(row, column) computes the part of the product that starts
// there.
template <typename Work>
Profile profile_product(const char* soc, TCubeTiling tiling, uint32_t cores, Work&& work) {
  Profiled chip(soc);
  const int64_t m = tiling.M, k = tiling.Ka, n = tiling.N;
  const auto a = chip.tensor<half>(m * k), b = chip.tensor<half>(k * n), c = chip.tensor<half>(m * n);
  tiling.dbL0C = 1;
  tiling.isBias = 0;
  return chip.run(
      [&] {
        TPipe pipe;
        Matmul<InGlobal<half>, InGlobal<half>, InGlobal<half>> mm;
        mm.Init(&tiling, &pipe);
        work(mm, [&](int64_t row, int64_t column) {
          mm.SetTensorA(a[row * k]);
          mm.SetTensorB(b[column]);
          mm.IterateAll(c[row * n + column]);
        });
        mm.End();
      },
      cores, kCubeCores);
}

TEST(Reloads, ShrinkWithLargerTiles) {
  constexpr int kSide = 2048, kDepth = 1024, kCores = 16, kPart = 512;
  const auto with = [](int base) {
    TCubeTiling tiling = plain_tiling(kSide, kSide, kDepth, base, 2 * base, 64);
    tiling.singleCoreM = tiling.singleCoreN = kPart;
    tiling.depthA1 = tiling.depthB1 = 2;
    return profile_product("Ascend910B1", tiling, kCores, [](auto& /*mm*/, auto multiply) {
      multiply(GetBlockIdx() / (kSide / kPart) * kPart, GetBlockIdx() % (kSide / kPart) * kPart);
    });
  };
  const Profile small = with(64);
  const Profile large = with(128);
  expect_advised("reloads", small, large, 0.5);
  expect_advised("reloads", with(32), large, 0.5);
  EXPECT_THAT(find(small, "reloads")->message, ::testing::HasSubstr("8.0 MiB of inputs"));
}

TEST_F(Advice, AllCoresBeatAFew) {
  const auto with = [&](uint32_t cores) {
    return chip_.run([&] { stream(y_, x_, GetBlockIdx() * (480 / cores) * 4096, 480 / cores, 4096, 2, 16); }, cores);
  };
  expect_advised("idle-cores", with(8), with(48));
}

// 239 tiles on 48 cores: the last core takes the whole remainder, or 47 cores take one tile more.
TEST_F(Advice, BalancedCoresBeatUnbalancedOnes) {
  const auto with = [&](bool balanced) {
    return chip_.run(
        [&] {
          const uint32_t core = GetBlockIdx(), tiles = balanced ? 4 + (core < 47) : core < 47 ? 4 : 51;
          stream(y_, x_, core * (balanced ? 5 : 4) * 4096, tiles, 4096, 2, 8);
        },
        48);
  };
  expect_advised("unbalanced-cores", with(false), with(true));
}

// Tiles of 256 x 256 go round the 32 cube cores. Those of a last, partial round may be cut into quarters.
Profile tiled_matmul(int m, int k, int n, bool split_tail) {
  TCubeTiling tiling = plain_tiling(m, n, k, 256, 256, 64);
  tiling.singleCoreM = tiling.singleCoreN = 256;
  tiling.stepKa = tiling.stepKb = 2;
  tiling.depthA1 = tiling.depthB1 = 4;
  return profile_product("Ascend950PR", tiling, 32, [&](auto& mm, auto multiply) {
    const int tiles = m / 256 * (n / 256), whole = split_tail ? tiles / 32 * 32 : tiles;
    for (int job = GetBlockIdx(); job < whole + 4 * (tiles - whole); job += 32) {
      const int tile = job < whole ? job : whole + (job - whole) / 4, quarter = job < whole ? 0 : (job - whole) % 4;
      if (job >= whole) mm.SetTail(128, 128);
      multiply(tile / (n / 256) * 256 + quarter / 2 * 128, tile % (n / 256) * 256 + quarter % 2 * 128);
    }
  });
}

TEST(TailRound, IsWorthSplittingAt2560By1024By2560) {
  expect_advised("tail-round", tiled_matmul(2560, 1024, 2560, false), tiled_matmul(2560, 1024, 2560, true), 0.5);
}

TEST(TailRound, DoesNotExistAt1024By2048By4096) {
  const Profile plain = tiled_matmul(1024, 2048, 4096, false);
  EXPECT_EQ(tiled_matmul(1024, 2048, 4096, true).task_us, plain.task_us);
  EXPECT_EQ(find(plain, "tail-round"), nullptr);
  EXPECT_EQ(plain.traffic.cube_operations, 2ULL * 1024 * 2048 * 4096);
  // 4096 multiply-adds a cycle on each of 32 cores, at 1650 MHz.
  EXPECT_NEAR(plain.roofline.cube_us, 39.72, 0.01);
  EXPECT_GT(busy(plain, Pipe::cube), plain.roofline.cube_us);
}

TEST_F(Advice, APipeOutsideTheClassWins) {
  const auto with = [&](bool member) {
    return chip_.run([&] {
      TPipe pipe(member ? as_member(isa::Site::here()) : isa::Site::here());
      for (int i = 0; i < 2000; ++i) Duplicate(at<float>(32 * i, 8), 1.0F, 8);
    });
  };
  expect_advised("member-pipe", with(true), with(false), 0.01);
}

TEST_F(Advice, AVectorCallBeatsAScalarLoop) {
  const Profile loop = chip_.run([&] {
    for (int i = 0; i < 2000; ++i) at<float>(0, 2000).SetValue(i, 1);
  });
  expect_advised("scalar-loop", loop, chip_.run([&] { Duplicate(at<float>(0, 2000), 1.0F, 2000); }), 0.05);
}

TEST_F(Advice, ABoundQueueBeatsACopyBetweenQueues) {
  constexpr uint32_t kTile = 64, kTiles = 500;
  const Profile copied = chip_.run([&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 4, kTile * sizeof(float));
    pipe.InitBuffer(out, 4, kTile * sizeof(float));
    for (uint32_t i = 0; i < kTiles; ++i) {
      const LocalTensor<float> source = in.AllocTensor<float>(), result = out.AllocTensor<float>();
      DataCopy(source, x_[i % 4 * kTile], kTile);
      in.EnQue(source);
      DataCopy(result, in.DeQue<float>(), kTile);
      in.FreeTensor(source);
      out.EnQue(result);
      DataCopy(y_[i * kTile], out.DeQue<float>(), kTile);
      out.FreeTensor(result);
    }
  });
  const Profile bound = chip_.run([&] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> both;
    pipe.InitBuffer(both, 8, kTile * sizeof(float));
    for (uint32_t i = 0; i < kTiles; ++i) {
      const LocalTensor<float> tile = both.AllocTensor<float>();
      DataCopy(tile, x_[i % 4 * kTile], kTile);
      both.EnQue(tile);
      DataCopy(y_[i * kTile], both.DeQue<float>(), kTile);
      both.FreeTensor(tile);
    }
  });
  expect_advised("needless-copy", copied, bound);
  EXPECT_EQ(busy(bound, Pipe::vector), 0);
}

TEST_F(Advice, CounterModeBeatsMainAndTailMasks) {
  const auto with = [&](bool counted, uint32_t count) {
    return chip_.run([&] {
      const auto x = at<half>(0, count), y = at<half>(0x8100, count), z = at<half>(0x10000, count);
      const uint32_t whole = count / 128 * 128;
      for (int i = 0; i < 200; ++i) {
        if (counted) {
          Add(z, x, y, count);
        } else {
          Add(z, x, y, 128, count / 128, {});
          Add(z[whole], x[whole], y[whole], count - whole, 1, {});
        }
        PipeBarrier<PIPE_V>();
      }
    });
  };
  const Profile masked = with(false, 15000), counted = with(true, 15000);
  EXPECT_LT(busy(counted, Pipe::scalar), busy(masked, Pipe::scalar));
  EXPECT_LT(counted.task_us, masked.task_us);
  expect_advised("main-and-tail", with(false, 1000), with(true, 1000));
}

TEST_F(Advice, AtomicAddBeatsAnAddAfterTheMatmul) {
  constexpr int kM = 64, kN = 256, kK = 256;
  const auto a = chip_.tensor<half>(kM * kK), b = chip_.tensor<half>(kK * kN);
  uint8_t* const workspace = chip_.tensor<uint8_t>(16 << 20).GetPhyAddr();
  TCubeTiling tiling = plain_tiling(kM, kN, kK, 64, 256, 64);
  tiling.isBias = 0;
  const auto with = [&](bool atomic) {
    return chip_.run(
        [&] {
          TPipe pipe;
          Matmul<InGlobal<half>, InGlobal<half>, InGlobal<float>> mm;
          REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
          if (GetBlockIdx() != 0) return;
          mm.SetTensorA(a);
          mm.SetTensorB(b);
          if (atomic) return mm.IterateAll(y_, 1);
          const auto c = at<float>(0, kM * kN), d = at<float>(0x10100, kM * kN);
          mm.IterateAll(c);
          DataCopy(d, y_, kM * kN);
          sync<HardEvent::MTE2_V>();
          Add(d, d, c, kM * kN);
          sync<HardEvent::V_MTE3>();
          DataCopy(y_, d, kM * kN);
        },
        1, kMixedCores);
  };
  const Profile added = with(false);
  expect_advised("add-after-matmul", added, with(true));
  EXPECT_EQ(added.accuracy.family, "mixed");
  EXPECT_TRUE(added.accuracy.composite);
}

// 256 floats summed 100 times. The published times name no chip, and are 13, 13.94 and 8.44 us.
TEST_F(Advice, ABlockAndThenARepeatIsTheFastestReduction) {
  const auto with = [&](std::string_view rounds) {
    return chip_.run([&] {
      DataCopy(at<float>(0, 256), x_, 256);
      sync<HardEvent::MTE2_V>();
      for (int i = 0; i < 100; ++i) {
        SetMaskCount();
        uint32_t count = 256, offset = 0;
        for (const char round : rounds) {
          const auto from = at<float>(offset, count), to = at<float>(offset += 1024, 32);
          SetVectorMask<float, MaskMode::COUNTER>(0, count);
          if (round == 'w') WholeReduceSum<float, false>(to, from, MASK_PLACEHOLDER, 1, 1, 1, 8);
          if (round == 'b') BlockReduceSum<float, false>(to, from, 1, MASK_PLACEHOLDER, 1, 1, 8);
          PipeBarrier<PIPE_V>();
          count = isa::divide_up(count, round == 'w' ? 64 : 8);
        }
        SetMaskNorm();
      }
      sync<HardEvent::V_MTE3>();
      DataCopy(y_, at<float>(1024 * rounds.size(), 8), 8);
    });
  };
  const Profile wholes = with("ww"), blocks = with("bbb"), best = with("bw");
  expect_advised("slow-reduction", wholes, best);
  expect_advised("slow-reduction", blocks, best);
  EXPECT_NEAR(wholes.task_us, 13, 0.2 * 13);
  EXPECT_NEAR(blocks.task_us, 13.94, 0.2 * 13.94);
  EXPECT_NEAR(best.task_us, 8.44, 0.2 * 8.44);
}

}  // namespace
}  // namespace ascsim::testing
