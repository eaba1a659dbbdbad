// The moves into the cube. L0A and L0B cannot be read back, so their loads are judged by the product.
#include "cube/cube_kernel.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

TEST(NdToNz, RoundTripsThroughTheUnifiedBuffer) {
  Chip chip;
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const uint16_t count = random.size(1, 3), rows = random.size(1, 40), columns = 16 * random.size(1, 5);
    const uint16_t room = padded(rows, 16), size = rows * columns;
    const auto values = random.values<int16_t>(count * size);
    const auto src = chip.input(values), dst = chip.output<int16_t>(values.size());
    EXPECT_CLEAN(chip.run([&] {
      const auto ub = memory<int16_t>(TPosition::VECIN);
      DataCopy(ub, src, Nd2NzParams(count, rows, columns, size, columns, room, 1, room * columns));
      finish_all();
      DataCopy(dst, ub, Nz2NdParamsFull(count, rows, columns, room * columns / 256, room, columns, size));
    }));
    EXPECT_EQ(chip.read(dst), values);
  }
}

TEST(NdToNz, PutsEveryElementInItsBlockAndPadsWithZeros) {
  Chip chip("dav-3510");
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    const uint16_t rows = random.size(1, 40), columns = random.size(1, 50), blocks = pieces(columns, 8);
    const bool column_major = random.flip();
    const auto values = random.values<int32_t>(rows * columns);
    std::vector<int32_t> expected(blocks * rows * 8);
    for (size_t i = 0; i < values.size(); ++i)
      expected[(i % columns / 8 * rows + i / columns) * 8 + i % columns % 8] = values[i];
    const auto src = chip.input(column_major ? transposed(values, rows, columns) : values);
    const auto dst = chip.output<int32_t>(expected.size());
    EXPECT_CLEAN(chip.run(
        [&] {
          const auto l1 = memory<int32_t>(TPosition::A1);
          column_major ? DataCopy(l1, src, Dn2NzParams(1, rows, columns, 0, rows, rows, 1, 0))
                       : load_nz(l1, src, rows, columns, rows);
          finish_all();
          DataCopy(dst, l1, expected.size());
        },
        1, kCubeCores));
    EXPECT_EQ(chip.read(dst), expected);
  }
}

// Each vector core sends its row into L1, and the cube core gives each the other's.
TEST(Neighbours, RowsTravelThroughL1) {
  Chip chip("dav-3510");
  const auto values = Random(12).values<int32_t>(16);
  const auto src = chip.input(values), dst = chip.output<int32_t>(16);
  EXPECT_CLEAN(chip.run(
      [&] {
        const auto ub = memory<int32_t>(TPosition::VECIN), l1 = memory<int32_t>(TPosition::A1);
        if (isa::core().has(isa::Unit::cube)) {
          CrossCoreWaitFlag<2, PIPE_MTE1>(0);
          DataCopyL1ToUB<int32_t, 0>(ub[8], l1[8], 8);
          DataCopyL1ToUB<int32_t, 1>(ub[8], l1, 8);
          return CrossCoreSetFlag<2, PIPE_MTE1>(1);
        }
        const uint32_t mine = 8 * isa::core().sub_block;
        DataCopy(ub, src[mine], 8);
        finish_all();
        mine == 0 ? DataCopy(l1, ub, 8) : DataCopyPad(l1[8], ub, {1, 32, 0, 0, 0}, {1, 1, 8, 0, 8, 1, 1, 0});
        CrossCoreSetFlag<2, PIPE_MTE3>(0);
        CrossCoreWaitFlag<2, PIPE_MTE3>(1);
        DataCopy(dst[8 - mine], ub[8], 8);
      },
      1, kMixedCores));
  EXPECT_EQ(chip.read(dst), values);
  EXPECT_CLEAN(Chip::findings());
}

TEST(NdToNz, ReportsAStrideThatItsFieldCannotHold) {
  Chip chip;
  const auto src = chip.input(std::vector<half>(70016));
  const auto copy = [&](uint64_t stride) {
    return chip.run([&] { DataCopy(memory<half>(TPosition::A1), src, Nd2NzParams(1, 2, 16, 0, stride, 16, 1, 0)); }, 1,
                    kCubeCores);
  };
  EXPECT_CLEAN(copy(65535));
  EXPECT_FINDING(parameter_range, copy(70000));
}

enum class Way : uint8_t { with_transpose, unfolding, second_version };

// Stores the transpose of an L1 matrix of k rows as `count` rows of fractals along k.
template <typename T>
void load_transposed(Way way, TPosition to, const LocalTensor<T>& src, uint16_t k, uint16_t count) {
  constexpr uint16_t kC0 = 32 / sizeof(T), kSide = std::max<uint16_t>(16, kC0);
  const uint16_t depth = padded(k, kSide), width = padded(count, kSide), fractals = pieces(count, 16);
  const auto dst = memory<T>(to);
  if (way == Way::second_version) {
    LoadData(dst, src, LoadData2DParamsV2(0, 0, depth / 16, width / kC0, depth / 16, width / 16, true, 0));
  } else if (way == Way::unfolding) {
    const uint8_t no_padding[4] = {};
    if (isa::features().l0a_in_nz) SetLoadDataRepeat({0, 1, 0, pieces(padded(count, kC0), 16)});
    LoadData(dst, src,
             LoadData3DParamsV2<T>(no_padding, 1, depth, padded(count, kC0), padded(count, kC0), depth, 0, 0, 1, 1, 1,
                                   1, 1, 1, true, false, 0));
  } else {
    for (uint16_t i = 0; i < depth / kSide; ++i) {
      LoadDataWithTranspose(dst[i * fractals * 16 * kC0], src,
                            {i, static_cast<uint8_t>(width / kSide), uint16_t(depth / kSide), kSide / 16 - 1, 0});
    }
  }
}

// Both operands arrive with k as their rows. The padding of L1 is never written, and must raise no finding.
template <typename Sum, typename T>
void expect_transposed_products(const char* soc, Way way, uint32_t seed) {
  constexpr uint16_t kSide = std::max<uint16_t>(16, 32 / sizeof(T));
  Chip chip(soc);
  Random random(seed);
  for (int round = 0; round < 6; ++round) {
    // LoadDataWithTranspose is used here as for L0B, whose order L0A shares only with one row of fractals.
    const uint16_t m = way == Way::with_transpose ? 16 : random.size(2, 50), n = random.size(1, 70),
                   k = random.size(1, 90);
    const auto a = random.values<T>(m * k), b = random.values<T>(n * k);
    const auto a_gm = chip.input(way == Way::with_transpose ? a : transposed(a, m, k)),
               b_gm = chip.input(transposed(b, n, k));
    for_each_target([&] {
      const auto c = chip.output<Sum>(m * n);
      EXPECT_CLEAN(chip.run(
          [&] {
            const auto a1 = memory<T>(TPosition::A1), b1 = memory<T>(TPosition::B1);
            way == Way::with_transpose ? load_nz(a1, a_gm, m, k, m) : load_nz(a1, a_gm, k, m, padded(k, kSide));
            load_nz(b1, b_gm, k, n, padded(k, kSide));
            finish_all();
            if (way == Way::with_transpose) {
              LoadData(memory<T>(TPosition::A2), a1, LoadData2DParams(0, pieces(k * sizeof(T), 32), 1, 0, 0, false, 0));
            } else {
              load_transposed(way, TPosition::A2, a1, k, m);
            }
            load_transposed(way, TPosition::B2, b1, k, padded(n, kSide));
            finish_all();
            MmadParams shape = shape_of(padded(m, way == Way::second_version ? kSide : 16), padded(n, kSide), k);
            shape.kDirectionAlign = true;
            Mmad(memory<Sum>(TPosition::CO1), memory<T>(TPosition::A2), memory<T>(TPosition::B2), shape);
            finish_all();
            Fixpipe(c, memory<Sum>(TPosition::CO1), FixpipeParamsV220(n, m, shape.m, n, false));
          },
          1, kCubeCores));
      EXPECT_TRUE(same_bits(chip.read(c), triple_loop<Sum>(a, b, m, n, k))) << m << " x " << k << " x " << n;
      EXPECT_CLEAN(Chip::findings());
    });
  }
}

TEST(Transposes, LoadDataWithTranspose) {
  expect_transposed_products<float, half>("dav-2201", Way::with_transpose, 3);
  expect_transposed_products<int32_t, int8_t>("dav-2201", Way::with_transpose, 4);
}

TEST(Transposes, Unfolding) {
  expect_transposed_products<float, half>("dav-2201", Way::unfolding, 5);
  expect_transposed_products<float, float>("dav-2201", Way::unfolding, 6);
  expect_transposed_products<float, half>("dav-3510", Way::unfolding, 7);
}

TEST(Transposes, SecondVersion) {
  expect_transposed_products<float, half>("dav-3510", Way::second_version, 8);
  expect_transposed_products<float, float>("dav-3510", Way::second_version, 9);
  expect_transposed_products<int32_t, int8_t>("dav-3510", Way::second_version, 10);
}

TEST(Load3D, ConvolvesLikeSixLoops) {
  Chip chip;
  Random random(11);
  for (int round = 0; round < 12; ++round) {
    const int height = random.number(5, 8), width = random.number(5, 8), planes = random.number(1, 2), n = 16;
    const auto small = [&](int low, int high) { return static_cast<uint8_t>(random.number(low, high)); };
    const uint8_t pads[4] = {small(0, 2), small(0, 2), small(0, 2), small(0, 2)};
    const uint8_t step_x = small(1, 2), step_y = small(1, 2), taps_x = small(1, 3), taps_y = small(1, 3),
                  gap = small(1, 2);
    const int across = (width + pads[0] + pads[1] - gap * (taps_x - 1) - 1) / step_x + 1;
    const uint16_t m = across * ((height + pads[2] + pads[3] - gap * (taps_y - 1) - 1) / step_y + 1),
                   k = planes * taps_x * taps_y * 32;
    if (m == 1 || padded(m, 16) * k > 65536) continue;
    const auto image = random.values<int8_t>(planes * height * width * 32), weights = random.values<int8_t>(n * k);
    const int8_t padding = -3;
    std::vector<int8_t> unfolded;
    for (int position = 0; position < m; ++position) {
      for (int column = 0; column < k; ++column) {
        const int tap = column / 32 % (taps_x * taps_y), plane = column / 32 / (taps_x * taps_y);
        const int y = position / across * step_y + tap / taps_x * gap - pads[2];
        const int x = position % across * step_x + tap % taps_x * gap - pads[0];
        const bool inside = y >= 0 && y < height && x >= 0 && x < width;
        unfolded.push_back(inside ? image[((plane * height + y) * width + x) * 32 + column % 32] : padding);
      }
    }
    const auto image_gm = chip.input(image), weights_gm = chip.input(weights);
    const auto c = chip.output<int32_t>(m * n);
    EXPECT_CLEAN(chip.run(
        [&] {
          const auto a1 = memory<int8_t>(TPosition::A1), b1 = memory<int8_t>(TPosition::B1);
          const auto a2 = memory<int8_t>(TPosition::A2), b2 = memory<int8_t>(TPosition::B2);
          DataCopy(a1, image_gm, image.size());
          load_nz(b1, weights_gm, n, k, n);
          finish_all();
          LoadData(a2, a1,
                   LoadData3DParamsV2<int8_t>(pads, height, width, planes * 32, k, m, 0, 0, step_x, step_y, taps_x,
                                              taps_y, gap, gap, false, false, padding));
          LoadData(b2, b1, LoadData2DParams(0, k / 32, 1, 0, 0, false, 0));
          finish_all();
          Mmad(memory<int32_t>(TPosition::CO1), a2, b2, shape_of(m, n, k));
          finish_all();
          store_rows(c, m, n);
        },
        1, kCubeCores));
    EXPECT_EQ(chip.read(c), triple_loop<int32_t>(unfolded, weights, m, n, k)) << "round " << round;
  }
}

}  // namespace
}  // namespace ascsim::testing
