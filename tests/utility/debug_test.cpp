#include <gmock/gmock.h>

#include <fstream>

#include "sim/findings/kernel_output.h"
#include "support/kernel_test.h"

// As in a program that includes it after kernel_operator.h.
#undef NDEBUG
#include <cassert>

namespace ascsim::testing {
namespace {

using namespace AscendC;
using ::testing::HasSubstr;

std::string output_of(const std::function<void()>& kernel, uint32_t blocks = 1, uint32_t threads = 1) {
  Chip("Ascend910B1", {.threads = threads}).run(kernel, blocks);
  return findings::take_kernel_output();
}

LocalTensor<half> counting(uint32_t count) {
  const LocalTensor<half> tensor(TPosition::VECCALC, 64, count);
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, i);
  return tensor;
}

TEST(Printf, ArgumentsKeepTheirOwnTypes) {
  EXPECT_EQ(output_of([] {
              AscendC::printf("%f %.1f %d %lu %x ", half(1.5), bfloat16_t(-2), int64_t{1} << 40, uint8_t{7},
                              int16_t{-1});
              PRINTF("%s|%-*d|%c %d 100%% ", "text", 3, 4, 'c', block_num);
              std::printf("%d %d %", 1);
            }),
            "1.500000 -2.0 1099511627776 7 ffff text|4  |c 1 100% 1 %d %");
}

TEST(Printf, TakesAnyWidthPrecisionAndValue) {
  EXPECT_EQ(output_of([] { AscendC::printf("%.*f %2000000000d %*d %d", -1, 0.5, 1, 1 << 30, 2, 1e300); }),
            "0.500000 %2000000000d %1073741824d 9223372036854775807");
}

TEST(Printf, ComesInBlockOrderOnAnyNumberOfThreads) {
  std::string expected;
  for (int block = 0; block < 100; ++block) expected += "block " + std::to_string(block) + "\n";
  const auto kernel = [] {
    printf("block ");
    printf("%d\n", GetBlockIdx());
  };
  EXPECT_EQ(output_of(kernel, 100, 1), expected);
  EXPECT_EQ(output_of(kernel, 100, 4), expected);
}

TEST(Printf, OutlivesACrash) {
  EXPECT_EQ(output_of([] {
              printf("before\n");
              printf("%s", reinterpret_cast<const char*>(8));
            }),
            "before\n");
}

TEST(Printf, IsTheCLibrarysOnTheHost) {
  ::testing::internal::CaptureStdout();
  printf("%5.2Lf %zu %f", 1.5L, sizeof(half), half(3));
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), " 1.50 2 3.000000");
}

TEST(DumpTensor, HasTheDocumentedForms) {
  EXPECT_EQ(output_of([] { DumpAccChkPoint(counting(32), 5, 16, 2); }),
            "DumpTensor: desc=5, addr=0x60, data_type=float16, position=UB, dump_size=2\n[16.000000, 17.000000]\n");
  EXPECT_THAT(
      output_of([] {
        const uint32_t sizes[] = {2, 2};
        DumpTensor(counting(16), 1, 3, ShapeInfo(2, sizes));
      }),
      HasSubstr("\nshape is [2, 2], dumpSize is 3, data is not enough.\n[[0.000000,1.000000],\n[2.000000,-]]\n"));
  std::vector<int32_t> values = {-1, 2};
  EXPECT_THAT(output_of([&] { asc_dump(values.data(), 9, 2); }), HasSubstr("int32, position=GM, dump_size=2\n[-1, 2]"));
}

TEST(DumpTensor, StopsAtTheEndOfTheMemory) {
  EXPECT_THAT(output_of([] { DumpTensor(LocalTensor<float>(TPosition::VECCALC, 192 * 1024 - 32, 8), 0, 1000); }),
              HasSubstr("dump_size=8\n"));
}

TEST(LocalTensor, PrintsABlockALineAndWritesItsBytes) {
  EXPECT_THAT(output_of([] { counting(32).Print(17); }), ::testing::EndsWith(" 15.000000\n0016: 16.000000\n"));
  const std::string path = ::testing::TempDir() + "ascsim_tensor_" + std::to_string(getpid());
  output_of([&] {
    EXPECT_EQ(counting(2).ToFile(path), 0);
    EXPECT_NE(counting(2).ToFile("/no/such/folder"), 0);
  });
  EXPECT_EQ((std::ostringstream() << std::ifstream(path).rdbuf()).str(), std::string("\0\0\0\x3c", 4));
  std::remove(path.c_str());
}

TEST(Assertion, FailsTheLaunchAtTheUsersLine) {
  const int flag = 10;
  const Result result = Chip().run([&] { ascendc_assert(flag != 10, "flag is %d.\n", flag); }, 4);
  ASSERT_TRUE(result.has_error(isa::Rule::assertion)) << result;
  EXPECT_EQ(result.findings[0].location.line, __LINE__ - 2);
  EXPECT_EQ(result.findings[0].message, "Assertion `flag != 10' failed: flag is 10.");
  EXPECT_FALSE(result.completed);

  EXPECT_CLEAN(Chip().run([&] { ascendc_assert(flag == 10); }));
  EXPECT_FINDING(assertion, Chip("Ascend910B1", {.checks = false}).run([] { Trap(); }));
  EXPECT_THAT(output_of([&] { ASCENDC_ASSERT(flag < 0, { KERNEL_LOG(KERNEL_ERROR, "flag %d", flag); }); }),
              HasSubstr(": flag 10\n"));
}

// Blocks 9 to 16 are watched for the vector unit's writes.
TEST(Watchpoint, FailsOnlyTheAccessesThatItNames) {
  const auto run = [](uint32_t block, bool writes, bool enabled) {
    return Chip("Ascend910B1", {.checks = false}).run([=] {
      const LocalTensor<float> near(TPosition::VECCALC, block * 32, 8), far(TPosition::VECCALC, 4096, 8);
      CheckLocalMemoryIAParam watch(1, 8, 16, false, false, false, true, false, false, true);
      CheckLocalMemoryIA(watch);
      watch.isEnable = enabled;
      CheckLocalMemoryIA(watch);
      near.SetValue(0, 1);
      Abs(writes ? near : far, writes ? far : near, 8);
    });
  };
  EXPECT_FINDING(assertion, run(9, true, true));
  EXPECT_FINDING(assertion, run(16, true, true));
  EXPECT_CLEAN(run(8, true, true));
  EXPECT_CLEAN(run(17, true, true));
  EXPECT_CLEAN(run(9, false, true));
  EXPECT_CLEAN(run(9, true, false));
}

TEST(Assertion, TheCLibrarysOwnFailsOnlyTheLaunch) {
  EXPECT_FINDING(assertion, Chip().run([] { assert(GetBlockIdx() < 2); }, 8));
}

}  // namespace
}  // namespace ascsim::testing
