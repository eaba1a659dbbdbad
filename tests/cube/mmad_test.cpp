#include "cube/cube_kernel.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

template <typename Sum, typename T>
std::vector<Sum> run_product(
    Chip& chip, const std::vector<T>& a, const std::vector<T>& b, MmadParams shape,
    const std::function<void()>& before = [] {}) {
  const auto a_gm = chip.input(a), b_gm = chip.input(b);
  const auto c_gm = chip.output<Sum>(shape.m * shape.n);
  EXPECT_CLEAN(
      chip.run([&] { before(), multiply<Sum>(a_gm, b_gm, shape), store_rows(c_gm, shape.m, shape.n); }, 1, kCubeCores));
  std::vector<Sum> c = chip.read(c_gm);
  EXPECT_CLEAN(Chip::findings());
  return c;
}

template <typename Sum, typename T>
void expect_random_products(uint32_t seed, const char* soc = "Ascend910B1") {
  Chip chip(soc);
  Random random(seed);
  for (int round = 0; round < 8; ++round) {
    const uint16_t m = round == 0 ? 1 : random.size(2, 40), n = random.size(1, 80), k = random.size(1, 600 / sizeof(T));
    const auto a = random.values<T>(m * k), b = random.values<T>(n * k);
    const auto expected = triple_loop<Sum>(a, b, m, n, k);
    for_each_target([&] {
      EXPECT_TRUE(same_bits(run_product<Sum>(chip, a, b, shape_of(m, n, k)), expected))
          << m << " x " << k << " x " << n;
    });
  }
}

TEST(Mmad, HalvesMatchATripleLoopBitForBit) { expect_random_products<float, half>(1); }
TEST(Mmad, BrainFloatsMatchATripleLoopBitForBit) { expect_random_products<float, bfloat16_t>(2); }
TEST(Mmad, FloatsMatchATripleLoopBitForBit) { expect_random_products<float, float>(3); }
TEST(Mmad, BytesMatchATripleLoop) { expect_random_products<int32_t, int8_t>(4); }
TEST(Mmad, RunsOnACoupledCore) { expect_random_products<float, half>(5, "Ascend310B1"); }

TEST(Mmad, MoreRowsThanOneBlockOfTheKernel) {
  Chip chip;
  Random random(6);
  const auto a = random.values<half>(300 * 70), b = random.values<half>(20 * 70);
  EXPECT_TRUE(same_bits(run_product<float>(chip, a, b, shape_of(300, 20, 70)), triple_loop<float>(a, b, 300, 20, 70)));
}

TEST(Mmad, NibblesMatchATripleLoop) {
  constexpr uint16_t kM = 20, kN = 36, kK = 330;
  Chip chip;
  Random random(7);
  const auto a = random.values<int8_t>(kM * kK / 2), b = random.values<int8_t>(kN * kK / 2);
  const auto unpack = [](const std::vector<int8_t>& bytes) {
    std::vector<int8_t> nibbles;
    for (const int8_t byte : bytes) nibbles.insert(nibbles.end(), {int8_t(int8_t(byte * 16) / 16), int8_t(byte >> 4)});
    return nibbles;
  };
  const auto a_gm = chip.input(a).ReinterpretCast<int4b_t>(), b_gm = chip.input(b).ReinterpretCast<int4b_t>();
  for_each_target([&] {
    const auto c = chip.output<int32_t>(kM * kN);
    EXPECT_CLEAN(
        chip.run([&] { multiply<int32_t>(a_gm, b_gm, shape_of(kM, kN, kK)), store_rows(c, kM, kN); }, 1, kCubeCores));
    EXPECT_EQ(chip.read(c), triple_loop<int32_t>(unpack(a), unpack(b), kM, kN, kK));
  });
}

TEST(Mmad, Hf32RoundsItsOperandsToElevenBits) {
  Chip chip;
  // A tie that lies above an even number, and one above an odd number.
  const std::vector<float> a = {1 + 0x1p-12F, 1 + 0x1p-11F + 0x1p-12F}, one = {1};
  const auto with = [&](HF32TransMode mode) {
    return run_product<float>(chip, a, one, shape_of(2, 1, 1),
                              [=] { SetHF32Mode(HF32Mode::ENABLE), SetHF32TransMode(mode); });
  };
  EXPECT_EQ(with(HF32TransMode::NEAREST_EVEN), (std::vector<float>{1, 1 + 0x1p-10F}));
  EXPECT_EQ(with(HF32TransMode::NEAREST_ZERO), (std::vector<float>{1 + 0x1p-11F, 1 + 0x1p-10F}));
  EXPECT_EQ(run_product<float>(chip, a, one, shape_of(2, 1, 1)), a);
}

TEST(Mmad, StartsFromABiasAndAccumulates) {
  constexpr uint16_t kM = 18, kN = 64, kK = 24;
  Chip chip;
  Random random(8);
  const auto a = random.values<half>(kM * kK), b = random.values<half>(kN * kK), bias = random.values<half>(kN);
  const auto a_gm = chip.input(a), b_gm = chip.input(b), bias_gm = chip.input(bias);
  const auto c = chip.output<float>(kM * kN);
  EXPECT_CLEAN(chip.run(
      [&] {
        DataCopy(memory<half>(TPosition::A1), bias_gm, kN);
        finish_all();
        DataCopy(memory<float>(TPosition::C2), memory<half>(TPosition::A1),
                 DataCopyParams(1, kN * sizeof(half) / 64, 0, 0));
        finish_all();
        multiply<float>(a_gm, b_gm, {kM, kN, kK, 0, true, false});
        multiply<float>(a_gm, b_gm, {kM, kN, kK, 0, false, false});
        store_rows(c, kM, kN);
      },
      1, kCubeCores));
  std::vector<float> expected = triple_loop<float>(a, b, kM, kN, kK);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = bias[i % kN] + expected[i] + expected[i];
  EXPECT_EQ(chip.read(c), expected);
}

TEST(Mmad, SumsOfIntegersSaturate) {
  Chip chip;
  std::vector<int32_t> bias(16, INT32_MAX - 40);
  bias[1] = INT32_MIN + 40;
  std::vector<int8_t> b(16 * 32, 2);
  std::fill_n(&b[32], 64, -2);
  const auto a_gm = chip.input(std::vector<int8_t>(16 * 32, 1)), b_gm = chip.input(b);
  const auto bias_gm = chip.input(bias), c = chip.output<int32_t>(16 * 16);
  const auto kernel = [&] {
    DataCopy(memory<int32_t>(TPosition::A1), bias_gm, 16);
    finish_all();
    DataCopy(memory<int32_t>(TPosition::C2), memory<int32_t>(TPosition::A1), DataCopyParams(1, 1, 0, 0));
    finish_all();
    multiply<int32_t>(a_gm, b_gm, {16, 16, 32, 0, true, false});
    store_rows(c, 16, 16);
  };
  for_each_target([&] {
    EXPECT_CLEAN(chip.run(kernel, 1, kCubeCores));
    const std::vector<int32_t> sums = chip.read(c);
    EXPECT_EQ(std::vector(&sums[0], &sums[3]), (std::vector{INT32_MAX, INT32_MIN, INT32_MAX - 104}));
  });
}

// The rules of chapter Mmad计算/MmadWithSparse.md: which two of four rows an index pair keeps.
TEST(Mmad, SparseKeepsTwoRowsOfFour) {
  constexpr uint16_t kM = 16, kN = 16, kK = 64;
  Chip chip;
  Random random(9);
  const auto a = random.values<int8_t>(kM * kK), kept = random.values<int8_t>(kN * kK / 2);
  std::vector<int8_t> dense(kN * kK);
  std::vector<uint8_t> index(kN * kK / 8);
  for (size_t group = 0; group < dense.size() / 4; ++group) {
    const int first = random.number(0, 2), second = random.number(first + 1, 3);
    dense[group * 4 + first] = kept[group * 2];
    dense[group * 4 + second] = kept[group * 2 + 1];
    index[group / 2] |= (first | (second - 1) << 2) << (group % 2 * 4);
  }
  const auto a_gm = chip.input(a), b_gm = chip.input(kept);
  const auto index_gm = chip.input(index);
  const auto c = chip.output<int32_t>(kM * kN);
  EXPECT_CLEAN(chip.run(
      [&] {
        const auto a1 = memory<int8_t>(TPosition::A1), b1 = memory<int8_t>(TPosition::B1);
        const auto a2 = memory<int8_t>(TPosition::A2), b2 = memory<int8_t>(TPosition::B2);
        const auto index1 = b1[1024].ReinterpretCast<uint8_t>();
        load_nz(a1, a_gm, kM, kK, kM);
        DataCopy(b1, b_gm, kept.size());
        DataCopy(index1, index_gm, index.size());
        finish_all();
        LoadData(a2, a1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
        LoadDataWithSparse(b2, b1, index1, LoadData2DParams(0, 1, 0, 0, 0, false, 0));
        finish_all();
        MmadWithSparse(memory<int32_t>(TPosition::CO1), a2, b2, shape_of(kM, kN, kK));
        finish_all();
        store_rows(c, kM, kN);
      },
      1, kCubeCores));
  EXPECT_EQ(chip.read(c), triple_loop<int32_t>(a, dense, kM, kN, kK));
}

// 16 x 16 x 16 of ones, with the unit flags given, while M is held up by a flag that is set only afterwards.
Result run_with_unit_flags(Chip& chip, const GlobalTensor<float>& c, uint8_t mmad_flag, uint8_t fixpipe_flag) {
  return chip.run(
      [&] {
        const auto a2 = memory<half>(TPosition::A2), b2 = memory<half>(TPosition::B2);
        Fill(a2, {1, 1, 0, half(1)});
        Fill(b2, {1, 1, 0, half(1)});
        WaitFlag<HardEvent::MTE1_M>(0);
        Mmad(memory<float>(TPosition::CO1), a2, b2, {16, 16, 16, mmad_flag, false, true});
        Fixpipe(c, memory<float>(TPosition::CO1),
                FixpipeParamsV220(16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, fixpipe_flag));
        SetFlag<HardEvent::MTE1_M>(0);
        finish_all();
      },
      1, kCubeCores);
}

TEST(UnitFlag, FixpipeWaitsForAMmadThatIsHeldUp) {
  Chip chip;
  const auto c = chip.output<float>(256);
  EXPECT_CLEAN(run_with_unit_flags(chip, c, 3, 3));
  EXPECT_EQ(chip.read(c), std::vector<float>(256, 16));
}

TEST(UnitFlag, TheLastMmadMustSetIt) {
  Chip chip;
  EXPECT_FINDING(flag_misuse, run_with_unit_flags(chip, chip.output<float>(256), 2, 3));
}

TEST(Mmad, SmallSumsNeedABarrier) {
  Chip chip;
  const auto twice = [&](uint16_t side) {
    return chip.run(
        [=] {
          for (const bool first : {true, false}) {
            Mmad(memory<float>(TPosition::CO1), memory<half>(TPosition::A2), memory<half>(TPosition::B2),
                 {side, side, 16, 0, false, first});
          }
        },
        1, kCubeCores);
  };
  EXPECT_CLEAN(twice(64));
  EXPECT_NE(twice(48).find(isa::Rule::pipe_race), nullptr);
}

// Only 20 rows of A and of B (which are columns of the result) are loaded.
TEST(Mmad, GarbageIsReportedOnlyIfItIsStored) {
  Chip chip;
  const auto ones = chip.input(std::vector<half>(20 * 16, 1));
  const auto store = [&](uint16_t m, uint16_t n, uint16_t k) {
    const auto c = chip.output<float>(m * n);
    EXPECT_CLEAN(chip.run(
        [&] {
          const auto a1 = memory<half>(TPosition::A1), a2 = memory<half>(TPosition::A2),
                     b2 = memory<half>(TPosition::B2);
          load_nz(a1, ones, 20, 16, 32);
          finish_all();
          LoadData(a2, a1, LoadData2DParams(0, 2, 1, 0, k / 17, false, 0));
          LoadData(b2, a1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
          finish_all();
          Mmad(memory<float>(TPosition::CO1), a2, b2, shape_of(32, 32, k));
          finish_all();
          store_rows(c, m, n);
        },
        1, kCubeCores));
    chip.read(c);
    return Chip::findings();
  };
  EXPECT_CLEAN(store(20, 20, 16));
  EXPECT_FINDING(uninitialized_read, store(21, 20, 16));
  EXPECT_FINDING(uninitialized_read, store(20, 21, 16));
  EXPECT_FINDING(uninitialized_read, store(20, 20, 17));
}

TEST(Mmad, RefusesOperandsInTheWrongMemory) {
  Chip chip;
  EXPECT_FINDING(parameter_range, chip.run(
                                      [] {
                                        Mmad(memory<float>(TPosition::CO1), memory<half>(TPosition::A1),
                                             memory<half>(TPosition::B2), shape_of(16, 16, 16));
                                      },
                                      1, kCubeCores));
  EXPECT_FINDING(unsupported_type, chip.run(
                                       [] {
                                         Mmad(memory<float>(TPosition::CO1), memory<half>(TPosition::A2),
                                              memory<float>(TPosition::B2), shape_of(16, 16, 16));
                                       },
                                       1, kCubeCores));
}

}  // namespace
}  // namespace ascsim::testing
