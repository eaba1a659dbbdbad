// Each rule on the smallest wrong kernel and on its nearest correct neighbour.
#include "check/rules.h"

namespace ascsim::testing {
namespace {

TEST_F(Rules, OverflowGivesTheTotalAndTheTileThatFits) {
  const findings::Finding finding = expect_pair(Rule::local_overflow, [](bool wrong) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queues[3];
    for (auto& queue : queues) pipe.InitBuffer(queue, 2, wrong ? 62720 : 31360);
    LocalTensor<float> last = queues[2].AllocTensor<float>();
    Duplicate(last, 0.0F, 64);
    queues[2].FreeTensor(last);
  });
  EXPECT_EQ(finding.message, "the queues need 376320 bytes of Unified Buffer, and Ascend910B1 has 188160");
  ASSERT_EQ(finding.notes.size(), 2);
  EXPECT_EQ(finding.notes[0].message, "2 buffers of 62720 bytes were taken here");
  EXPECT_EQ(finding.notes[1].message, "with 3 queues of 2 buffers, a tile can hold at most 31360 bytes");
}

TEST_F(Rules, AScratchBufferPastTheEndIsAnErrorOnceItIsReached) {
  const int line = __LINE__ + 6;
  const auto fill = [&](uint32_t count) {
    return chip.run([=] {
      TPipe pipe;
      TBuf<> first, second;
      pipe.InitBuffer(first, 190 * 1024);
      pipe.InitBuffer(second, 4096);
      Duplicate(second.Get<float>(), 0.0F, count);
    });
  };
  const Result inside = fill(512), beyond = fill(520);
  EXPECT_TRUE(only_warns(inside, Rule::local_overflow)) << inside;
  ASSERT_TRUE(!beyond.completed && beyond.findings.size() == 1 && beyond.has_error(Rule::local_overflow)) << beyond;
  EXPECT_EQ(beyond.findings[0].location.line, line);
}

TEST_F(Rules, ABufferThatNothingTouchesHarmsNothing) {
  const Result result = chip.run([] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 200 * 1024);
  });
  EXPECT_TRUE(only_warns(result, Rule::local_overflow)) << result;
}

TEST_F(Rules, SelectOverwritesWhatLiesInItsScratchSpace) {
  for (const SELMODE mode : {SELMODE::VSEL_TENSOR_TENSOR_MODE, SELMODE::VSEL_CMPMASK_SPR}) {
    for (const bool written_again : {false, true}) {
      const Result result = chip.run([=] {
        const LocalTensor<float> high = ub(184 * 1024);
        Duplicate(high, 1.0F, 64);
        Duplicate(ub(0), 0.0F, 64);
        Select(ub(256), ub<uint8_t>(0), ub(0), ub(0), mode, 64);
        if (written_again) Duplicate(high, 1.0F, 64);
        high.GetValue(0);
      });
      EXPECT_EQ(result.has_error(Rule::local_overflow), mode != SELMODE::VSEL_CMPMASK_SPR && !written_again) << result;
    }
  }
}

TEST_F(Rules, TheScratchSpaceIsFreeUnlessAnApiUsesIt) {
  const auto take = [&](uint32_t bytes, bool select) {
    return chip.run([=] {
      TPipe pipe;
      TBuf<> all;
      pipe.InitBuffer(all, bytes);
      const LocalTensor<float> t = all.Get<float>();
      Duplicate(t, 0.0F, 128);
      if (select) Select(t, t[64].ReinterpretCast<uint8_t>(), t, 1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    });
  };
  EXPECT_CLEAN(take(196352, false));
  EXPECT_CLEAN(take(188160, true));
  EXPECT_TRUE(only_warns(take(196384, false), Rule::local_overflow));
  const Result clash = take(188192, true);
  ASSERT_TRUE(only_warns(clash, Rule::local_overflow)) << clash;
  EXPECT_THAT(clash.findings[0].message, HasSubstr("that Select uses"));
}

TEST_F(Rules, AComparisonMayRoundUpToAWholeRepeat) {
  const auto compare = [&](uint32_t count) {
    return chip.run([&] {
      TPipe pipe;
      TBuf<> values, neighbour, bits;
      pipe.InitBuffer(values, 32);
      pipe.InitBuffer(neighbour, 1024);
      pipe.InitBuffer(bits, 32);
      Duplicate(values.Get<float>(), 1.0F, 8);
      DataCopy(neighbour.Get<float>(), x, 256);
      CompareScalar(bits.Get<uint8_t>(), values.Get<float>(), 0.0F, CMPMODE::GT, count);
      EXPECT_EQ(bits.Get<uint8_t>().GetValue(0), 0xff);
    });
  };
  const Result one_repeat = compare(64);
  EXPECT_TRUE(only_warns(one_repeat, Rule::local_bounds)) << one_repeat;
  EXPECT_FINDING(local_bounds, compare(128));
}

TEST_F(Rules, APoolHasItsOwnCapacity) {
  expect_pair(Rule::local_overflow, [](bool wrong) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> pool;
    TBuf<> buffer;
    pipe.InitBufPool(pool, 1024);
    pool.InitBuffer(buffer, wrong ? 1056 : 1024);
  });
}

TEST_F(Rules, BoundsAreTheBuffersOwn) {
  for (const bool scalar : {false, true}) {
    expect_pair(Rule::local_bounds, [&](bool wrong) {
      TPipe pipe;
      TBuf<> first, second;
      pipe.InitBuffer(first, 256);
      pipe.InitBuffer(second, 256);
      if (scalar) return first.Get<float>().SetValue(wrong ? 64 : 63, 1.0F);
      Duplicate(first.Get<float>()[wrong ? 40 : 32], 0.0F, 32);
    });
  }
}

TEST_F(Rules, AMaskedInstructionIsJudgedByItsActiveLanes) {
  expect_pair(Rule::local_bounds, [](bool wrong) {
    uint64_t mask[2] = {wrong ? 0x100U : 0x80U, 0};
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, (64 + 8) * sizeof(float));
    Duplicate(buffer.Get<float>(), 0.0F, mask, 2, 1, 8);
  });
}

TEST_F(Rules, AnOverrunWithinTheLastBlockOnlyWarns) {
  auto odd = chip.input(std::vector<float>(61));
  const Result slight = chip.run([&] { DataCopy(ub(0), odd, 64); });
  EXPECT_TRUE(slight.find(Rule::global_bounds) != nullptr && !slight.has_error(Rule::global_bounds)) << slight;
  const Result real = chip.run([&] { DataCopy(ub(0, 80), odd, 80); });
  EXPECT_TRUE(real.completed && real.has_error(Rule::global_bounds)) << real;
  const Result wild = chip.run([&] { odd.GetValue(1 << 24); });
  EXPECT_TRUE(!wild.completed && wild.has_error(Rule::global_bounds)) << wild;
}

TEST_F(Rules, AnAllocationsPaddingMayBeReadButHoldsNothing) {
  const auto read = [&](uint32_t element) {
    return chip.run([&] {
      DataCopy(ub(0), x[4096 - 56], 64);
      ub(0).GetValue(element);
    });
  };
  EXPECT_TRUE(only_warns(read(55), Rule::global_bounds));
  EXPECT_FINDING(uninitialized_read, read(56));
  Chip unpadded("ascend950");
  auto input = unpadded.input(std::vector<float>(56));
  EXPECT_FINDING(global_bounds, unpadded.run([&] { DataCopy(ub(0), input, 64); }));
}

TEST_F(Rules, NewGlobalMemoryIsNotZeros) {
  auto sum = chip.output<float>(64);
  EXPECT_TRUE(chip.run([&] { sum.GetValue(0); }).has_error(Rule::uninitialized_read));
  EXPECT_CLEAN(chip.run([&] {
    DataCopy(ub(0), x, 64);
    order<HardEvent::MTE2_MTE3>();
    SetAtomicAdd<float>();
    DataCopy(sum, ub(0), 64);
    SetAtomicNone();
  }));
  chip.read(sum);
  EXPECT_TRUE(Chip::findings().has_error(Rule::uninitialized_read));
}

TEST_F(Rules, AlignmentAndRanges) {
  expect_pair(Rule::alignment, [&](bool wrong) { DataCopy(ub(0, 128)[wrong ? 4 : 8], x, 64); });
  expect_pair(Rule::alignment, [&](bool wrong) { DataCopy(ub(0), x, wrong ? 60 : 56); });
  expect_pair(Rule::parameter_range, [](bool wrong) { Duplicate(ub(0, 64 * 256), 0.0F, 64, wrong ? 256 : 255, 1, 8); });
  expect_pair(Rule::unsupported_type, [](bool wrong) {
    wrong ? SetAtomicAdd<int64_t>() : SetAtomicAdd<int32_t>();
    SetAtomicNone();
  });
}

TEST_F(Rules, ARaceNamesBothLinesAndTheFlag) {
  const int line = __LINE__ + 2;
  const findings::Finding finding = expect_pair(Rule::pipe_race, [&](bool wrong) {
    DataCopy(ub(0), x, 64);
    if (!wrong) order<HardEvent::MTE2_V>();
    Abs(ub(256), ub(0), 64);
  });
  EXPECT_EQ(finding.location.line, line + 2);
  EXPECT_EQ(finding.notes.at(0).location.line, line);
  EXPECT_THAT(finding.notes.at(1).message, HasSubstr("HardEvent::MTE2_V"));
}

TEST_F(Rules, ARaceSurvivesThousandsOfInstructionsBetween) {
  expect_pair(Rule::pipe_race, [&](bool wrong) {
    DataCopy(ub(0), x, 64);
    order<HardEvent::MTE2_V>();
    Abs(ub(256), ub(0), 64);
    for (uint32_t i = 0; i < 20000; ++i) Abs(ub(1024 + i * 37 % 100 * 256), ub(256), 64);
    if (!wrong) order<HardEvent::V_MTE2>();
    DataCopy(ub(0), x, 64);
  });
}

TEST_F(Rules, InterleavedStridesDoNotRace) {
  expect_pair(Rule::pipe_race, [&](bool wrong) {
    DataCopy(ub(0, 512), x, DataCopyParams(8, 1, 0, 1));
    DataCopy(ub(wrong ? 64 : 32, 512), x, DataCopyParams(8, 1, 0, 1));
  });
}

TEST_F(Rules, GlobalMemoryRacesWithinOneCore) {
  expect_pair(Rule::pipe_race, [&](bool wrong) {
    Duplicate(ub(0), 1.0F, 64);
    order<HardEvent::V_MTE3>();
    DataCopy(y, ub(0), 64);
    if (!wrong) order<HardEvent::MTE3_MTE2>();
    DataCopy(ub(256), y, 64);
  });
}

TEST_F(Rules, AutomaticSynchronisationCoversScalarsAndVectorsUnlessItIsOff) {
  const auto kernel = [&] {
    DataCopy(ub(0), x, 64);
    Duplicate(ub(256), ub(0).GetValue(1), 64);
    Abs(ub(256), ub(256), 64);
    ub(256).SetValue(0, 2.0F);
    DataCopy(y, ub(256), 64);
  };
  EXPECT_CLEAN(chip.run(kernel));
  EXPECT_GE(chip.run(kernel, 1, isa::Kernel{.auto_sync = false}).findings.size(), 4);
}

TEST_F(Rules, OneFindingStandsForEveryCoreAndPass) {
  const Result result = chip.run(
      [&] {
        for (int pass = 0; pass < 101; ++pass) DataCopy(ub(0), x, 64);
      },
      48);
  ASSERT_EQ(result.findings.size(), 1) << result;
  EXPECT_EQ(result.findings[0].count, 4800);
  EXPECT_EQ(result.findings[0].core, "vector core 0");
}

TEST_F(Rules, CoresThatTakeTurnsByTileRaceOnlyIfTheTilesOverlap) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        Duplicate(ub(0), static_cast<float>(GetBlockIdx()), 64);
        order<HardEvent::V_MTE3>();
        for (int64_t tile = GetBlockIdx(); tile < 100; tile += 4) DataCopy(y[tile * 32], ub(0), wrong ? 40 : 32);
      },
      4);
}

TEST_F(Rules, RacingStoresOnlyWarnIfEveryByteThatTheyShareIsEqual) {
  // Element i is i, and the second core gets `wrong` wrong.
  const auto race = [&](uint32_t wrong, const std::function<void(const LocalTensor<float>&, uint32_t)>& store) {
    return chip.run(
        [&] {
          const LocalTensor<float> values = ub(0, 2048);
          for (uint32_t i = 0; i < 2048; ++i) values.SetValue(i, GetBlockIdx() == 1 && i == wrong ? -1.0F : 1.0F * i);
          store(values, GetBlockIdx());
        },
        2);
  };
  const auto expect = [&](uint32_t shared, uint32_t apart, const auto& store) {
    EXPECT_FINDING(core_race, race(shared, store));
    const Result equal = race(apart, store);
    EXPECT_TRUE(only_warns(equal, Rule::core_race)) << equal;
  };
  expect(500, 2000, [&](auto& values, uint32_t /*core*/) { DataCopy(y, values, 1024); });
  expect(700, 1500, [&](auto& values, uint32_t core) { DataCopy(y[core * 512], values[core * 512], 1024); });
  expect(81, 90, [&](auto& values, uint32_t core) {
    DataCopy(y, values,
             {8, static_cast<uint16_t>(1 + core), static_cast<uint16_t>(1 - core), static_cast<uint16_t>(1 - core)});
  });
  expect(17, 20, [&](auto& values, uint32_t core) {
    const DataCopyExtParams first = {1, 19 * 4 - 1, 0, 0, 0}, second = {1, 9 * 4 + 2, 0, 0, 0};
    DataCopyPad(y[core * 16].ReinterpretCast<uint8_t>(), values[core * 16].template ReinterpretCast<uint8_t>(),
                core == 0 ? first : second);
  });
}

TEST_F(Rules, EqualStoresMayBeOverwrittenLaterButNotComeInAnotherOrder) {
  const auto fill = [&](float value) {
    Duplicate(ub(0), value, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, ub(0), 64);
    PipeBarrier<PIPE_ALL>();
  };
  const Result cleared = chip.run(
      [&] {
        fill(0);
        SyncAll();
        if (GetBlockIdx() == 0) fill(1);
      },
      2, kSyncedVectorCores);
  EXPECT_TRUE(only_warns(cleared, Rule::core_race)) << cleared;
  EXPECT_FINDING(core_race, chip.run(
                                [&] {
                                  for (const int64_t pass : {0, 1}) fill(pass == GetBlockIdx() ? 1 : 0);
                                },
                                2));
}

TEST_F(Rules, LongTilesThatSkipTheUnifiedBufferAreComparedToo) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the kernel races on megabytes on purpose, and the sanitizer would follow up every word";
#endif
  constexpr uint32_t kTile = 4096, kCount = 320 * kTile;  // Enough to be stored past the host's caches in the end.
  const auto out = chip.output<float>(kCount + 8);
  for (const uint32_t wrong : {20 * kTile + 999, 300 * kTile + 5, kCount}) {
    std::vector<float> values(2 * kCount + 1, 1);
    values[kCount + wrong] = 2;
    const auto in = chip.input(values);
    const Result result = chip.run(
        [&] {
          const LocalTensor<float> source = ub(0, kTile), sum = ub(4 * kTile, kTile);
          for (uint32_t at = 0; at < kCount; at += kTile) {
            DataCopy(source, in[GetBlockIdx() * kCount + at], kTile);
            order<HardEvent::MTE2_V>();
            Adds(sum, source, 1.0F, kTile);
            order<HardEvent::V_MTE3>();
            DataCopy(out[at + GetBlockIdx() * 8], sum, kTile);
            order<HardEvent::MTE3_MTE2>();
          }
        },
        2);
    EXPECT_EQ(only_warns(result, Rule::core_race), wrong == kCount) << result;
    EXPECT_EQ(result.has_error(Rule::core_race), wrong != kCount) << result;
  }
}

TEST_F(Rules, ACrossCoreFlagCoversOnlyItsOwnPipe) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        Duplicate(ub(0), 1.0F, 64);
        order<HardEvent::V_MTE3>();
        DataCopy(y[GetBlockIdx() * 64], ub(0), 64);
        wrong ? CrossCoreSetFlag<0, PIPE_V>(1) : CrossCoreSetFlag<0, PIPE_MTE3>(1);
        CrossCoreWaitFlag(1);
        DataCopy(ub(256), y[(GetBlockIdx() + 1) % 4 * 64], 64);
      },
      4);
}

TEST_F(Rules, AWorkspaceReusedInALoopNeedsASecondBarrier) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        Duplicate(ub(0), 1.0F, 64);
        PipeBarrier<PIPE_ALL>();
        for (int pass = 0; pass < 300; ++pass) {
          DataCopy(y[GetBlockIdx() * 64], ub(0), 64);
          SyncAll();
          DataCopy(ub(256), y[(GetBlockIdx() + 1) % 3 * 64], 64);
          wrong ? PipeBarrier<PIPE_ALL>() : SyncAll();
        }
      },
      3);
}

TEST_F(Rules, AtomicsDoNotRaceEachOther) {
  expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        Duplicate(ub(0), static_cast<float>(GetBlockIdx()), 64);
        order<HardEvent::V_MTE3>();
        if (!wrong || GetBlockIdx() > 0) SetAtomicAdd<float>();
        DataCopy(y, ub(0), 64);
        SetAtomicNone();
      },
      4);
}

TEST_F(Rules, ScalarStoresNeedLinesOfTheirOwn) {
  const findings::Finding finding = expect_pair(
      Rule::core_race, [&](bool wrong) { y.SetValue(GetBlockIdx() * (wrong ? 8 : 16), 1); }, 4);
  EXPECT_THAT(finding.message, HasSubstr("64-byte line"));
}

TEST_F(Rules, CoresMayShareALineOfNotesThatNobodyElseReads) {
  const auto note = [&](uint32_t neighbour) {
    return chip.run(
        [&] {
          y.SetValue(GetBlockIdx(), 1);
          y.GetValue(GetBlockIdx());
          DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(y);
          SyncAll();
          y.GetValue(GetBlockIdx() ^ neighbour);
        },
        4, kSyncedVectorCores);
  };
  EXPECT_FINDING(core_race, note(1));
  const Result own = note(0);
  EXPECT_TRUE(only_warns(own, Rule::core_race)) << own;
  chip.read(y);
  EXPECT_FINDING(core_race, Chip::findings());
}

TEST_F(Rules, AProductMayBeStoredAgainWhileItIsRead) {
  const auto store_twice = [&](bool same_product) {
    const auto kernel = [&] {
      if ASCEND_IS_AIV {
        CrossCoreWaitFlag(1);
        return DataCopy(ub(0, 256), y, 256);
      }
      const LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
      const LocalTensor<float> c(TPosition::CO1, 0, 256);
      for (const int pass : {0, 1}) {
        InitConstValue(a, InitConstValueParams<half>(1, 1, 0, same_product ? 1 : 1 + pass));
        InitConstValue(b, InitConstValueParams<half>(1, 1, 0, 1));
        PipeBarrier<PIPE_ALL>();
        MmadParams shape;
        shape.m = shape.n = shape.k = 16;
        Mmad(c, a, b, shape);
        PipeBarrier<PIPE_ALL>();
        FixpipeParamsV220 store;
        store.nSize = store.mSize = store.srcStride = store.dstStride = 16;
        Fixpipe(y, c, store);
        if (pass == 0) CrossCoreSetFlag<2, PIPE_FIX>(1);
        PipeBarrier<PIPE_ALL>();
      }
    };
    return chip.run(kernel, 1, kMixedCores);
  };
  const Result same = store_twice(true);
  EXPECT_TRUE(only_warns(same, Rule::core_race)) << same;
  EXPECT_FINDING(core_race, store_twice(false));
}

TEST_F(Rules, AScalarStoreMustLeaveTheCacheBeforeABarrier) {
  const findings::Finding finding = expect_pair(
      Rule::core_race,
      [&](bool wrong) {
        y.SetValue(GetBlockIdx() * 16, 1);
        if (!wrong) DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(y);
        SyncAll();
        DataCopy(ub(0), y, 32);
      },
      2);
  EXPECT_THAT(finding.notes.at(1).message, HasSubstr("DataCacheCleanAndInvalid"));
}

TEST_F(Rules, AHandWrittenPollOrdersWhatPrecededTheFlag) {
  for (const int64_t writer : {0, 1}) {
    auto flags = chip.input(std::vector<int32_t>(16));
    expect_pair(
        Rule::core_race,
        [&](bool wrong) {
          const auto flag = flags[wrong ? 8 : 0];
          if (GetBlockIdx() == writer) {
            Duplicate(ub(0), 1.0F, 64);
            Duplicate(ub<int32_t>(256), 1, 8);
            PipeBarrier<PIPE_ALL>();
            if (!wrong) DataCopy(y, ub(0), 64);
            PipeBarrier<PIPE_ALL>();
            DataCopy(flag, ub<int32_t>(256), 8);
            if (wrong) DataCopy(y, ub(0), 64);
            return;
          }
          do {
            isa::core().next_read_polls = true;  // As ascsim's compiler would.
            DataCopy(ub<int32_t>(256), flag, 8);
          } while (ub<int32_t>(256).GetValue(0) == 0);
          DataCopy(ub(0), y, 64);
        },
        2);
  }
}

TEST_F(Rules, FlagsMustPair) {
  expect_pair(Rule::flag_misuse, [](bool wrong) {
    SetFlag<HardEvent::V_MTE2>(1);
    SetFlag<HardEvent::V_MTE2>(wrong ? 1 : 2);
    WaitFlag<HardEvent::V_MTE2>(1);
    WaitFlag<HardEvent::V_MTE2>(wrong ? 1 : 2);
  });
  expect_pair(Rule::flag_misuse, [](bool wrong) {
    SetFlag<HardEvent::V_MTE2>(wrong ? 8 : 7);
    WaitFlag<HardEvent::V_MTE2>(wrong ? 8 : 7);
  });
}

TEST_F(Rules, QueuesMustBeUsedInOrder) {
  for (int mistake = 0; mistake < 4; ++mistake) {
    expect_pair(Rule::queue_misuse, [&](bool wrong) {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> queue;
      if (!wrong || mistake != 0) pipe.InitBuffer(queue, 2, 256);
      LocalTensor<float> tensor = queue.AllocTensor<float>();
      queue.EnQue(tensor);
      if (wrong && mistake == 1) queue.EnQue(queue.AllocTensor<float>());
      if (wrong && mistake == 2) return;
      queue.FreeTensor(queue.DeQue<float>());
      if (wrong && mistake == 3) queue.FreeTensor(tensor);
    });
  }
}

TEST(CompactCopy, PadsItsLastBurstToAWholeBlock) {
  Chip chip("ascend950");
  const auto x = chip.input(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
  for (const int64_t gap : {0, 4}) {
    std::vector<float> seen;
    EXPECT_CLEAN(chip.run([&] {
      const LocalTensor<float> local(TPosition::VECIN, 0, 8);
      DataCopyPad<float, PaddingMode::Compact>(local, x, DataCopyExtParams(2, 12, gap, 0, 0), {true, 0, 0, -1});
      PipeBarrier<PIPE_ALL>();
      for (int i = 0; i < 8; ++i) seen.push_back(local.GetValue(i));
    }));
    EXPECT_EQ(seen,
              (gap == 0 ? std::vector<float>{1, 2, 3, 4, 5, 6, -1, -1} : std::vector<float>{1, 2, 3, 5, 6, 7, -1, -1}));
  }
}

TEST_F(Rules, PaddingMayBeComputedOnButNotRead) {
  expect_pair(Rule::uninitialized_read, [&](bool wrong) {
    DataCopy(ub(0), x, 56);
    order<HardEvent::MTE2_V>();
    Cast(ub<half>(256), ub(0), RoundMode::CAST_RINT, 64);
    ub<half>(256).GetValue(wrong ? 56 : 55);
  });
}

TEST_F(Rules, WhatAnEarlierTileLeftInABufferIsUndefined) {
  expect_pair(Rule::uninitialized_read, [&](bool wrong) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 256);
    for (const uint32_t count : {64, 32}) {
      LocalTensor<float> tile = queue.AllocTensor<float>();
      DataCopy(tile, x, count);
      queue.EnQue(tile);
      queue.DeQue<float>().GetValue(wrong ? 63 : count - 1);
      queue.FreeTensor(tile);
    }
  });
}

TEST_F(Rules, UndefinedValuesMatterOnlyOnceTheHostReadsThem) {
  const int line = __LINE__ + 2;
  const auto kernel = [&] {
    Abs(ub(256), ub(0), 64);
    order<HardEvent::V_MTE3>();
    DataCopy(y[64], ub(256), 64);
  };
  EXPECT_CLEAN(chip.run(kernel));
  chip.read(y);
  const Result result = Chip::findings();
  ASSERT_TRUE(result.has_error(Rule::uninitialized_read)) << result;
  EXPECT_EQ(result.findings[0].location.line, line);
  EXPECT_THAT(result.findings[0].message, HasSubstr("256 of the 16384 bytes copied back (first at offset 256"));
}

TEST_F(Rules, AnOversizedOutputOnlyWarnsUnlessCoresShareItsStart) {
  for (const auto& [cores, count] : {std::pair{1, 8192}, {2, 8192}, {1, 128}}) {
    auto out = chip.output<float>(count);
    const auto kernel = [&] {
      Duplicate(ub(0), 1.0F, 64);
      order<HardEvent::V_MTE3>();
      DataCopy(out, ub(0), 64);
    };
    EXPECT_EQ(chip.run(kernel, cores).find(Rule::core_race) != nullptr, cores == 2);
    chip.read(out);
    const Result result = Chip::findings();
    EXPECT_NE(result.find(Rule::unwritten_output), nullptr);
    EXPECT_EQ(result.has_error(Rule::unwritten_output), cores == 2 || count == 128);
  }
}

TEST_F(Rules, AWhollyUnwrittenOutputIsAnErrorWhereTheKernelEnded) {
  for (const size_t count : {8, 256}) {
    const int line = __LINE__ + 1;
    EXPECT_CLEAN(chip.run([&] { DataCopy(ub(0), x, 64); }));
    chip.read(chip.output<float>(count));
    const Result result = Chip::findings();
    ASSERT_TRUE(result.has_error(Rule::unwritten_output)) << result;
    EXPECT_EQ(result.findings[0].location.line, line);
  }
}

TEST_F(Rules, ScalarLoopsAreCheckedToTheLastElement) {
  for (const bool store : {false, true}) {
    expect_pair(store ? Rule::local_bounds : Rule::uninitialized_read, [&](bool wrong) {
      TPipe pipe;
      TBuf<> buffer;
      pipe.InitBuffer(buffer, (store ? 1000 : 1024) * sizeof(float));
      const LocalTensor<float> tensor = buffer.Get<float>();
      DataCopy(tensor, x, 1000);
      for (uint32_t i = 0; i < (wrong ? 1001 : 1000); ++i) store ? tensor.SetValue(i, 0) : void(tensor.GetValue(i));
    });
  }
}

TEST_F(Rules, ScalarStoresWithGapsRaceOnlyOnTheirOwnBytes) {
  expect_pair(Rule::pipe_race, [&](bool wrong) {
    Duplicate(ub(0), 1.0F, 64);
    PipeBarrier<PIPE_ALL>();
    for (const uint32_t i : {0U, 1U, 2U, 60U, wrong ? 40U : 31U, 48U}) ub(0).SetValue(i, 2.0F);
    const LocalTensor<float> gap(isa::raw_address(isa::Space::ub, ub(0)[32].address().ptr));
    Duplicate(gap, 3.0F, 16);
  });
}

TEST_F(Rules, ADroppedTailIsUnwrittenOutputButARawStoreIsNot) {
  for (const bool raw_tail : {false, true}) {
    auto out = chip.output<float>(67);
    EXPECT_CLEAN(chip.run([&] {
      Duplicate(ub(0), 1.0F, 64);
      order<HardEvent::V_MTE3>();
      DataCopy(out, ub(0), 64);
      if (raw_tail) std::fill_n(out.GetPhyAddr(64), 3, 1.0F);
    }));
    chip.read(out);
    EXPECT_EQ(Chip::findings().has_error(Rule::unwritten_output), !raw_tail);
  }
}

}  // namespace
}  // namespace ascsim::testing
