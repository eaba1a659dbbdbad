#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tiling/tiling_api.h"

namespace {

using namespace matmul_tiling;
using ::testing::HasSubstr;

MultiCoreMatmulTiling tiler_for(int m, int n, int k, int cores, DataType type = DataType::DT_FLOAT16) {
  MultiCoreMatmulTiling tiler;
  tiler.SetDim(cores);
  tiler.SetAType(TPosition::GM, CubeFormat::ND, type);
  tiler.SetBType(TPosition::GM, CubeFormat::ND, type);
  tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  tiler.SetOrgShape(m, n, k);
  tiler.SetShape(m, n, k);
  return tiler;
}

std::vector<int> shapes_of(MultiCoreMatmulTiling tiler) {
  optiling::TCubeTiling t;
  EXPECT_EQ(tiler.GetTiling(t), 0);
  return {t.get_usedCoreNum(), t.get_singleCoreM(), t.get_singleCoreN(), t.get_baseM(), t.get_baseN(), t.get_baseK()};
}

std::string refusal_of(MultiCoreMatmulTiling tiler) {
  TCubeTiling tiling;
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(tiler.GetTiling(tiling), -1);
  return ::testing::internal::GetCapturedStderr();
}

// The tuning cases of the programming guide print these.
TEST(MatmulTiler, AgreesWithTheDocumentedTilings) {
  EXPECT_EQ(shapes_of(tiler_for(128, 30720, 1024, 24)), (std::vector{24, 128, 1280, 128, 256, 64}));
  EXPECT_EQ(shapes_of(tiler_for(128, 30720, 64, 20)), (std::vector{20, 128, 1536, 128, 256, 64}));
  EXPECT_EQ(shapes_of(tiler_for(128, 30720, 64, 48)), (std::vector{48, 128, 640, 128, 256, 64}));
  EXPECT_EQ(shapes_of(tiler_for(512, 512, 128, 2)), (std::vector{2, 256, 512, 128, 256, 64}));
}

TEST(MatmulTiler, FixedBlocksDivideEachCoresShape) {
  MultiCoreMatmulTiling tiler = tiler_for(1024, 640, 256, 2);
  tiler.SetFixSplit(256, 128, -1);
  EXPECT_EQ(shapes_of(tiler), (std::vector{2, 512, 640, 256, 128, 64}));
}

TEST(MatmulTiler, AFixedBlockThatSpansItsAxisIsRoundedUp) {
  MultiCoreMatmulTiling tiler = tiler_for(256, 1, 20, 1, DataType::DT_FLOAT);
  tiler.SetFixSplit(128, 1, 20);
  EXPECT_EQ(shapes_of(tiler), (std::vector{1, 256, 1, 128, 16, 32}));
}

TEST(MatmulTiler, AnOuterProductHasOneBlockAlongKAndTakesTwoAlongN) {
  MultiCoreMatmulTiling tiler = tiler_for(512, 4096, 128, 1);
  tiler.SetMatmulConfigParams(1, false, ScheduleType::OUTER_PRODUCT, MatrixTraverse::FIRSTM);
  TCubeTiling t;
  ASSERT_EQ(tiler.GetTiling(t), 0);
  EXPECT_EQ((std::vector{t.baseK, t.stepN, t.depthB1}), (std::vector{128, 2, 4}));
}

TEST(MatmulTiler, ASmallShapeLeavesNoTailBetweenCores) {
  const std::vector<int> shapes = shapes_of(tiler_for(256, 512, 192, 24));
  EXPECT_GE(shapes[0], 16);
  EXPECT_EQ(shapes[0] * shapes[1] * shapes[2], 256 * 512);
}

TEST(MatmulTiler, SplitsKOnlyWhenAsked) {
  MultiCoreMatmulTiling tiler = tiler_for(16, 16, 1024, 24);
  EXPECT_EQ(shapes_of(tiler)[0], 1);
  tiler.EnableMultiCoreSplitK(true);
  TCubeTiling t;
  ASSERT_EQ(tiler.GetTiling(t), 0);
  EXPECT_GT(t.usedCoreNum, 1);
  EXPECT_EQ(t.usedCoreNum * t.singleCoreK, 1024);
}

TEST(MatmulTiler, NamesWhatIsImpossible) {
  const auto with = [](auto&& change) {
    MultiCoreMatmulTiling tiler = tiler_for(1000, 1000, 1000, 1);
    change(tiler);
    return refusal_of(tiler);
  };
  EXPECT_THAT(with([](auto& t) { t.SetFixSplit(256, 256); }), HasSubstr("262144 bytes of L0C"));
  EXPECT_THAT(with([](auto& t) { t.SetFixSplit(128, 128, 512); }), HasSubstr("131072 bytes of L0A"));
  EXPECT_THAT(with([](auto& t) { t.SetFixSplit(24, 16); }), HasSubstr("multiple of 16"));
  EXPECT_THAT(with([](auto& t) { t.SetFixSplit(1024, 16); }), HasSubstr("exceeds singleCoreM"));
  EXPECT_THAT(with([](auto& t) { t.SetFixSplit(16, 512), t.EnableBias(true); }), HasSubstr("bias table"));
  EXPECT_THAT(with([](auto& t) { t.SetBufferSpace(1024); }), HasSubstr("bytes of L1"));
  EXPECT_THAT(with([](auto& t) { t.SetDim(0); }), HasSubstr("SetDim(0)"));
  EXPECT_THAT(with([](auto& t) { t.SetShape(0, 1, 1); }), HasSubstr("M as 0"));
  EXPECT_THAT(refusal_of(tiler_for(8, 8, 8, 1, DataType::DT_DOUBLE)), HasSubstr("A has DataType 11"));
}

// The two tables of TCubeTiling结构体.md.
TEST(MatmulTiler, MeetsTheDocumentedConstraints) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, most + 1)); };
    const int m = pick(1 << pick(20)), n = pick(1 << pick(20)), k = pick(1 << pick(16)), cores = pick(48);
    const int size = 1 << (pick(3) - 1);
    MultiCoreMatmulTiling tiler = tiler_for(m, n, k, cores,
                                            size == 1   ? DataType::DT_INT8
                                            : size == 2 ? DataType::DT_FLOAT16
                                                        : DataType::DT_FLOAT);
    tiler.EnableBias(pick(2) == 1);
    tiler.SetTraverse(pick(2) == 1 ? MatrixTraverse::FIRSTM : MatrixTraverse::FIRSTN);
    TCubeTiling t;
    RC_ASSERT(tiler.GetTiling(t) == 0);
    const auto parts = [](int whole, int part) { return (whole + part - 1) / part; };
    RC_ASSERT(t.usedCoreNum <= cores && t.usedCoreNum == parts(m, t.singleCoreM) * parts(n, t.singleCoreN));
    RC_ASSERT(t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK % 16 == 0);
    const int a_block = t.baseM * t.baseK * size, b_block = t.baseN * t.baseK * size;
    RC_ASSERT(a_block * t.dbL0A <= 65536 && b_block * t.dbL0B <= 65536 && t.baseM * t.baseN * 4 * t.dbL0C <= 131072);
    RC_ASSERT(a_block * t.depthA1 + b_block * t.depthB1 + t.isBias * t.baseN * 4 <= 524288);
    RC_ASSERT(t.depthA1 == t.stepM * t.stepKa || t.depthA1 == 2 * t.stepM * t.stepKa);
    RC_ASSERT(t.depthB1 == t.stepN * t.stepKb || t.depthB1 == 2 * t.stepN * t.stepKb);
    const int a_loads = parts(k, t.baseK * t.stepKa), b_loads = parts(k, t.baseK * t.stepKb);
    RC_ASSERT((a_loads == 1 || t.stepM == 1) && (b_loads == 1 || t.stepN == 1));
    RC_ASSERT(a_loads % b_loads == 0 || b_loads % a_loads == 0);
  }));
}

}  // namespace
