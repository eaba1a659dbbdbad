// Postponed tiles and the checker's shortcuts, against models that know nothing of either.
#include <algorithm>
#include <cstring>
#include <random>
#include <span>

#include "support/kernel_test.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kTile = 2048, kSlots = 6, kLocal = kTile * kSlots, kGlobal = 16 * kTile;

std::vector<float> small_numbers(size_t count) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * 7 % 101) - 50;
  return values;
}

// Enough loads that later ones are postponed.
void warm_up(const LocalTensor<float>& local, const GlobalTensor<float>& global) {
  for (int i = 0; i < 4; ++i) {
    DataCopy(local, global, kLocal);
    PipeBarrier<PIPE_ALL>();
  }
}

// Orders the three pipes among themselves. Unlike PIPE_ALL, it lets the scalar unit see nothing.
void order_pipes() {
  for (const auto& [from, to] : {std::pair{isa::Pipe::mte2, isa::Pipe::vector},
                                 {isa::Pipe::vector, isa::Pipe::mte3},
                                 {isa::Pipe::mte3, isa::Pipe::mte2},
                                 {isa::Pipe::mte2, isa::Pipe::vector},
                                 {isa::Pipe::vector, isa::Pipe::mte3}}) {
    isa::set_flag(from, to, 0, isa::Site::here());
    isa::wait_flag(from, to, 0, isa::Site::here());
  }
}

// Each step acts on the chip, and on plain arrays.
struct RandomProgram {
  std::mt19937 random;
  GlobalTensor<float> global;
  std::vector<float> global_model, local_model;
  uint32_t wrong_reads = 0;

  uint32_t below(uint32_t limit) { return random() % limit; }

  void step(const LocalTensor<float>& local) {
    const bool odd = below(6) == 0;
    const uint32_t count = odd ? 8 * (1 + below(kTile / 8)) : kTile;
    const auto place = [&](uint32_t slot) { return slot * kTile + (odd ? 8 * below((kTile - count) / 8 + 1) : 0); };
    const uint32_t slot = below(kSlots), dst = place(slot),
                   far = below(4) == 0 ? below(kGlobal - kTile) : below(16) * kTile;
    const auto source = [&](uint32_t other) { return other == slot ? dst : place(other); };
    const uint32_t a = source(below(kSlots)), b = source(below(kSlots));
    const auto compute = [&](auto lane) {
      for (uint32_t i = 0; i < count; ++i)
        local_model[dst + i] = lane(local_model[a + i], local_model[b + i], local_model[dst + i]);
    };
    const uint32_t choice = below(100);
    if (choice < 50) {
      DataCopy(local[dst], global[far], count);
      std::copy_n(&global_model[far], count, &local_model[dst]);
    } else if (choice < 62) {
      Sub(local[dst], local[a], local[b], count);
      compute([](float x, float y, float /*old*/) { return x - y; });
    } else if (choice < 70) {
      Adds(local[dst], local[a], 3.0F, count);
      compute([](float x, float /*y*/, float /*old*/) { return x + 3; });
    } else if (choice < 72) {
      Axpy(local[dst], local[a], -1.0F, count);
      compute([](float x, float /*y*/, float old) { return old - x; });
    } else if (choice < 74) {
      Duplicate(local[dst], 5.0F, count);
      compute([](float /*x*/, float /*y*/, float /*old*/) { return 5.0F; });
    } else if (choice < 97) {
      DataCopy(global[far], local[dst], count);
      std::copy_n(&local_model[dst], count, &global_model[far]);
    } else if (choice < 98) {
      wrong_reads += local.GetValue(dst + 1) != local_model[dst + 1];
    } else if (choice < 99) {
      local.SetValue(dst + 1, local_model[dst + 1] = 9);
    } else {
      global.SetValue(far, global_model[far] = 8);
      DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(global);
    }
    order_pipes();
  }
};

TEST(Postponed, RandomProgramsMatchPlainArrays) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    Chip chip("Ascend910B1", {.checks = seed % 2 == 0});
    const std::vector<float> start = small_numbers(kGlobal);
    RandomProgram program{std::mt19937(seed), chip.input(start), start, {start.begin(), start.begin() + kLocal}};
    const auto end = chip.output<float>(kLocal);
    EXPECT_CLEAN(chip.run([&] {
      const LocalTensor<float> local(TPosition::VECCALC, 0, kLocal);
      warm_up(local, program.global);
      for (int i = 0; i < 200; ++i) program.step(local);
      DataCopy(end, local, kLocal);
    }));
    EXPECT_EQ(program.wrong_reads, 0) << seed;
    EXPECT_TRUE(chip.read(program.global) == program.global_model) << seed;
    EXPECT_TRUE(chip.read(end) == program.local_model) << seed;
  }
}

// Past 4 MiB the results are streamed, here to places that start anywhere in a line.
TEST(Postponed, LongOutputOfAnotherTypeIsExact) {
  constexpr uint32_t kTiles = 1200, kPitch = kTile + 3, kCount = kTile - 16;
  Chip chip;
  const std::vector<float> values = small_numbers(kGlobal);
  const auto x = chip.input(values);
  const auto z = chip.input(std::vector<uint16_t>(kTiles * kPitch));
  EXPECT_CLEAN(chip.run([&] {
    const LocalTensor<float> in(TPosition::VECCALC, 0, kTile);
    const LocalTensor<half> out(TPosition::VECCALC, 4 * kTile, kTile);
    for (uint32_t i = 0; i < kTiles; ++i) {
      DataCopy(in, x[i], kCount);
      order_pipes();
      Cast(out, in, RoundMode::CAST_RINT, kCount);
      order_pipes();
      DataCopy(z.ReinterpretCast<half>()[i * kPitch], out, kCount);
      order_pipes();
    }
  }));
  const std::vector<half> rounded(values.begin(), values.end());
  std::vector<uint16_t> expected(kTiles * kPitch);
  for (uint32_t i = 0; i < kTiles; ++i) std::memcpy(&expected[i * kPitch], &rounded[i], kCount * sizeof(half));
  EXPECT_TRUE(chip.read(z) == expected);
}

// Each way ends with the tile's second element, after the source has or could have changed.
TEST(Postponed, ATileKeepsWhatWasLoaded) {
  using Way = float (*)(const LocalTensor<float>&, const GlobalTensor<float>&);
  const Way ways[] = {
      [](const LocalTensor<float>& local, const GlobalTensor<float>& global) {
        const auto* const raw = reinterpret_cast<const float*>(local.GetPhyAddr());
        DataCopy(local, global[kTile], kTile);
        return raw[1];
      },
      [](const LocalTensor<float>& local, const GlobalTensor<float>& global) {
        DataCopy(local, global[kTile], kTile);
        SetFlag<HardEvent::MTE2_S>(0);
        WaitFlag<HardEvent::MTE2_S>(0);
        global.GetPhyAddr()[kTile + 1] = 1000;
        return local.GetValue(1);
      },
      [](const LocalTensor<float>& local, const GlobalTensor<float>& global) {
        DataCopy(local, global[kTile], kTile);
        PipeBarrier<PIPE_ALL>();
        global.GetPhyAddr()[kTile + 1] = 1000;
        return local.GetValue(1);
      },
  };
  const std::vector<float> values = small_numbers(kGlobal);
  for (const bool checks : {false, true}) {
    for (const Way way : ways) {
      Chip chip("Ascend910B1", {.checks = checks});
      const auto global = chip.input(values);
      float seen = 0;
      chip.run([&] {
        const LocalTensor<float> local(TPosition::VECCALC, 0, kLocal);
        warm_up(local, global);
        seen = way(local, global);
      });
      EXPECT_EQ(seen, values[kTile + 1]);
    }
  }
}

TEST(Postponed, AnotherCoreMayOverwriteTheSourceAfterABarrier) {
  for (const bool checks : {false, true}) {
    Chip chip("Ascend910B1", {.threads = 1, .checks = checks});
    const std::vector<float> values = small_numbers(kGlobal);
    const auto global = chip.input(values), kept = chip.output<float>(kTile);
    const auto kernel = [&] {
      const LocalTensor<float> local(TPosition::VECCALC, 0, kLocal);
      warm_up(local, global);
      DataCopy(local, global[kTile * GetBlockIdx()], kTile);
      order_pipes();
      SyncAll();
      if (GetBlockIdx() == 1) DataCopy(global, local, kTile);
      SyncAll();
      if (GetBlockIdx() == 0) DataCopy(kept, local, kTile);
    };
    EXPECT_CLEAN(chip.run(kernel, 2, kSyncedVectorCores));
    EXPECT_TRUE(std::ranges::equal(chip.read(kept), std::span(values).first(kTile)));
  }
}

TEST(Postponed, ALoadFromNowhereFaultsEvenIfItIsNeverUsed) {
  Chip chip("Ascend910B1", {.checks = false});
  const auto global = chip.input(small_numbers(kGlobal));
  const Result result = chip.run([&] {
    const LocalTensor<float> local(TPosition::VECCALC, 0, kLocal);
    warm_up(local, global);
    DataCopy(local, global[1 << 24], kTile);
    DataCopy(local, global, kTile);
  });
  EXPECT_TRUE(result.has_error(isa::Rule::crash)) << result;
}

// A loop that has settled, so that its tiles are known, and then makes one mistake.
Result after_a_steady_loop(
    const std::function<void(LocalTensor<float>, LocalTensor<float>, GlobalTensor<float>)>& then) {
  Chip chip;
  const auto x = chip.input(small_numbers(kGlobal)), z = chip.output<float>(kGlobal);
  return chip.run([&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, 4 * 64);
    pipe.InitBuffer(out, 1, 4 * 64);
    for (uint32_t i = 0; i <= 10; ++i) {
      LocalTensor<float> a = in.AllocTensor<float>(), c = out.AllocTensor<float>();
      DataCopy(a, x[64 * i], 64);
      if (i == 10) return then(a, c, z);
      in.EnQue(a);
      a = in.DeQue<float>();
      Abs(c, a, 64);
      in.FreeTensor(a);
      out.EnQue(c);
      c = out.DeQue<float>();
      DataCopy(z[64 * i], c, 64);
      out.FreeTensor(c);
    }
  });
}

TEST(Tiles, KeepEveryRuleOnceALoopHasSettled) {
  EXPECT_CLEAN(after_a_steady_loop([](auto a, auto c, auto /*z*/) {
    order_pipes();
    Abs(c[8], a[16], 8);
  }));
  EXPECT_FINDING(pipe_race, after_a_steady_loop([](auto a, auto c, auto /*z*/) { Abs(c, a, 64); }));
  EXPECT_FINDING(pipe_race, after_a_steady_loop([](auto a, auto c, auto /*z*/) { Abs(c, a[56], 8); }));
  EXPECT_FINDING(pipe_race, after_a_steady_loop([](auto a, auto c, auto z) {
                   order_pipes();
                   Abs(c, a, 64);
                   DataCopy(a, z, 64);
                 }));
  EXPECT_FINDING(uninitialized_read, after_a_steady_loop([](auto /*a*/, auto c, auto /*z*/) { c.GetValue(3); }));
  EXPECT_FINDING(uninitialized_read, after_a_steady_loop([](auto a, auto c, auto /*z*/) {
                   order_pipes();
                   Abs(a, c, 64);
                   a.GetValue(63);
                 }));
  EXPECT_FINDING(local_bounds, after_a_steady_loop([](auto a, auto c, auto /*z*/) {
                   order_pipes();
                   Abs(c, a[8], 64);
                 }));
}

TEST(Windows, KnowWhichElementsAScalarLoopHasStored) {
  const auto run = [](uint32_t skipped, bool downwards, uint32_t loaded) {
    return Chip().run([=] {
      TPipe pipe;
      TBuf<> buffer, next;
      pipe.InitBuffer(buffer, 4 * kTile);
      pipe.InitBuffer(next, 4 * kTile);
      const LocalTensor<float> local = buffer.Get<float>();
      for (uint32_t i = 0; i < kTile; ++i) {
        next.Get<float>().SetValue(i, 1);
        if (i != skipped) local.SetValue(downwards ? kTile - 1 - i : i, 1);
      }
      for (uint32_t i = 0; i < loaded; ++i) local.GetValue(i);
    });
  };
  for (const bool downwards : {false, true}) {
    EXPECT_CLEAN(run(kTile, downwards, kTile));
    EXPECT_FINDING(local_bounds, run(kTile, downwards, kTile + 1));
    for (const uint32_t skipped : {5U, 128U, 1500U, kTile - 1}) {
      EXPECT_FINDING(uninitialized_read, run(skipped, downwards, kTile));
    }
  }
}

}  // namespace
}  // namespace ascsim::testing
