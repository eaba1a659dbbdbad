#include "cube/cube_kernel.h"
#include "tensor_api/tensor.h"

namespace ascsim::testing {
namespace {

using namespace AscendC::Te;
namespace Std = AscendC::Std;

// The figures are those of the documentation's examples.
constexpr auto kSparse = MakeLayout(MakeShape(10, 20), MakeStride(1, 100));
static_assert(Size(kSparse) == 200 && Capacity(kSparse) == 2000 && Cosize(kSparse) == 1910 &&
              Coshape<1>(kSparse) == 1901);
static_assert(Rank(kSparse) == 2 && Rank<0>(kSparse) == 1 && Get<1, 0>(Std::make_tuple(1, Std::make_tuple(2, 3))) == 2);
static_assert(GetStride<0>(MakeLayout(MakeShape(8, 16, 32))) == 512);
static_assert(Crd2Idx(MakeCoord(1, 2, 3), MakeShape(3, 4, 5), MakeStride(20, 5, 1)) == 33);
static_assert(Std::is_same_v<GetLayoutPattern<decltype(MakeLayout(MakeShape(_16(), _16())))>, NDLayoutPtn>);
static_assert(Std::is_same_v<decltype(Squeeze<0, 2>(MakeLayout(MakeShape(_1(), _4(), _1()))).Shape()), Shape<_4>>);
static_assert(MakeFrameLayout<NZLayoutPtn, half>(20, 28)(MakeCoord(17, 18)) == 16 * 32 + 17 * 16 + 2);
static_assert(MakeFrameLayout<ZNLayoutPtn, float>(20, 28)(MakeCoord(9, 18)) == 8 * 32 + 18 * 8 + 1);
static_assert(Squeeze<0>(MakeFrameLayout<NZLayoutPtn, half>(1, 20, 28)).Size() == 32 * 32);

TEST(TensorApi, SlicesStopAtTheEdgeAndKeepTheStrides) {
  std::vector<float> values(200);
  const auto corner = MakeTensor(MakeMemPtr(values.data()), MakeShape(10, 20)).Slice(MakeCoord(8, 4), MakeShape(4, 8));
  EXPECT_EQ(corner.Data().Get(), &values[8 * 20 + 4]);
  EXPECT_EQ(corner.Size(), 2 * 8);
  EXPECT_EQ(corner(1, 1).Data().Get(), &values[9 * 20 + 5]);
}

// K goes through L0 in steps of 64. `Global` is the layout of both inputs, and `Local` theirs in L1.
template <typename Sum, typename T, typename Global, typename Local>
void expect_random_products(uint32_t seed) {
  constexpr bool kColumnMajor = Std::is_same_v<Global, DNExtLayoutPtn>;
  Chip chip("dav-3510");
  Random random(seed);
  for (int round = 0; round < 6; ++round) {
    // Bytes are transposed in squares of 32, so their tiles must be whole squares.
    const int unit = sizeof(T) == 1 ? 32 : 1;
    const uint16_t m = unit * random.size(1, 70 / unit), n = unit * random.size(1, 70 / unit), k = random.size(1, 200);
    const auto a = random.values<T>(m * k), b = random.values<T>(n * k);
    const auto a_gm = chip.input(kColumnMajor ? transposed(a, m, k) : a),
               b_gm = chip.input(kColumnMajor ? b : transposed(b, n, k));
    const auto c_gm = chip.output<Sum>(m * n);
    EXPECT_CLEAN(chip.run(
        [&] {
          const auto a1 = MakeTensor(MakeMemPtr<Location::L1, T>(0), MakeFrameLayout<Local, T>(m, padded(k, 32)));
          const auto b1 = MakeTensor(MakeL1memPtr<T>(1 << 18), MakeFrameLayout<Local, T>(padded(k, 32), n));
          const auto c = MakeTensor(MakeL0CmemPtr<Sum>(0), MakeL0CLayout(m, n));
          Copy(MakeCopy(CopyGM2L1()), a1, MakeTensor(MakeMemPtr(a_gm.GetPhyAddr()), MakeFrameLayout<Global>(m, k)));
          Copy(MakeCopy(CopyGM2L1()), b1, MakeTensor(MakeMemPtr(b_gm.GetPhyAddr()), MakeFrameLayout<Global>(k, n)));
          for (uint16_t first = 0; first < k; first += 64) {
            const uint16_t depth = std::min(64, k - first);
            const auto a2 = MakeTensor(MakeMemPtr<Location::L0A, T>(0), MakeFrameLayout<NZLayoutPtn, T>(m, depth));
            const auto b2 = MakeTensor(MakeMemPtr<Location::L0B, T>(0), MakeZnLayout<T>(depth, n));
            finish_all();
            Copy(MakeCopy(CopyL12L0A()), a2, a1.Slice(MakeCoord(0, first), MakeShape(m, depth)));
            Copy(MakeCopy(CopyL12L0()), b2, b1(MakeCoord(first, 0), MakeShape(depth, n)));
            finish_all();
            Mmad(MakeMmad(MmadOperation()).with({m, n, depth, 0, first == 0}), c, a2, b2);
          }
          finish_all();
          Copy(MakeCopy(CopyL0C2GM()), MakeTensor(MakeMemPtr(c_gm.GetPhyAddr()), MakeFrameLayout<NDExtLayoutPtn>(m, n)),
               c);
        },
        1, kCubeCores));
    EXPECT_TRUE(same_bits(chip.read(c_gm), triple_loop<Sum>(a, b, m, n, k))) << m << " x " << k << " x " << n;
    EXPECT_CLEAN(Chip::findings());
  }
}

TEST(TensorApi, ProductsMatchATripleLoopInEveryLayout) {
  expect_random_products<float, half, NDExtLayoutPtn, NZLayoutPtn>(1);
  expect_random_products<float, half, DNExtLayoutPtn, NZLayoutPtn>(2);
  expect_random_products<float, float, DNExtLayoutPtn, ZNLayoutPtn>(3);
  expect_random_products<int32_t, int8_t, NDExtLayoutPtn, ZNLayoutPtn>(4);
}

TEST(TensorApi, RefusesALayoutMadeForAnotherType) {
  Chip chip("dav-3510");
  const auto src = chip.input(std::vector<float>(256));
  EXPECT_FINDING(parameter_range,
                 chip.run(
                     [&] {
                       Copy(MakeCopy(CopyGM2L1()),
                            MakeTensor(MakeMemPtr<Location::L1, float>(0), MakeFrameLayout<NZLayoutPtn>(16, 16)),
                            MakeTensor(MakeMemPtr(src.GetPhyAddr()), MakeShape(16, 16)));
                     },
                     1, kCubeCores));
}

}  // namespace
}  // namespace ascsim::testing
