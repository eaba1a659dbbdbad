// The C interface.
#include <numeric>

#include "c_api/asc_simd.h"
#include "vector/map_twin.h"

namespace ascsim::testing::twin {
namespace {

template <typename T>
T* pointer(uint32_t offset) {
  return reinterpret_cast<T*>(asc_get_phy_buf_addr(offset));
}

// Runs body(y, x) with x counting from 0, and gives the first `count` of y.
template <typename T>
std::vector<T> results(uint32_t count, const std::function<void(T* y, float* x)>& body) {
  Chip chip;
  std::vector<float> values(256);
  std::iota(values.begin(), values.end(), 0.0F);
  const auto in = chip.input(values);
  const auto out = chip.output<T>(count);
  EXPECT_CLEAN(chip.run([&] {
    asc_init();
    asc_copy_gm2ub(pointer<float>(1024), in.address().ptr, 1024);
    asc_sync_mte2(0);
    body(pointer<T>(0), pointer<float>(1024));
    asc_sync_notify(PIPE_V, PIPE_MTE3, EVENT_ID0);
    asc_sync_wait(PIPE_V, PIPE_MTE3, EVENT_ID0);
    asc_copy_ub2gm_align_sync(reinterpret_cast<T*>(out.address().ptr), pointer<T>(0), count * sizeof(T));
  }));
  return chip.read(out);
}

TEST(CInterface, CountAndStridedForms) {
  EXPECT_EQ(results<float>(3, [](float* y, float* x) { asc_sub_scalar(y, x, 2, 3); }), (std::vector<float>{-2, -1, 0}));
  EXPECT_EQ(results<float>(10,
                           [](float* y, float* x) {
                             asc_duplicate_sync(y, 7, 10);
                             asc_set_vector_mask(0, 0b10);
                             asc_add(y, x, x, 2, 1, 1, 1, 1, 8, 0);
                           }),
            (std::vector<float>{7, 2, 7, 7, 7, 7, 7, 7, 7, 66}));
  EXPECT_EQ(results<int32_t>(4,
                             [](int32_t* y, float* x) {
                               asc_mul_scalar_sync(x, x, 0.5F, 4);
                               asc_float2int32_rna(y, x, 4);
                             }),
            (std::vector<int32_t>{0, 1, 1, 2}));
}

TEST(CInterface, SelectionFollowsAComparison) {
  EXPECT_EQ(results<float>(3,
                           [](float* y, float* x) {
                             auto* const bits = pointer<uint8_t>(4096);
                             asc_ne_scalar_sync(bits, x, 1, 2, 1, 1, 8, 8);
                             asc_set_cmp_mask(bits);
                             asc_select(y, x, x + 64, 3);
                           }),
            (std::vector<float>{0, 65, 2}));
}

TEST(CInterface, InstructionsAcrossLanes) {
  EXPECT_EQ(results<float>(2, [](float* y, float* x) { asc_repeat_reduce_sum(y, x, 66); }),
            (std::vector<float>{2016, 129}));
  EXPECT_EQ(results<float>(2, [](float* y, float* x) { asc_datablock_reduce_max(y, x, 1, 1, 2, 8); }),
            (std::vector<float>{7, 23}));
  EXPECT_EQ(results<float>(2,
                           [](float* y, float* x) {
                             auto* const words = reinterpret_cast<uint32_t*>(x);
                             asc_reduce(reinterpret_cast<uint32_t*>(y), words, words, 1, 1, 2, 8, 0);
                             EXPECT_EQ(asc_get_rsvd_count(), 32);
                           }),
            (std::vector<float>{1, 3}));
  EXPECT_EQ(results<float>(1,
                           [](float* y, float* x) {
                             asc_duplicate_sync(pointer<uint32_t>(4096), 20, 64);
                             asc_gather(y, x, pointer<uint32_t>(4096), 8, 1);
                           }),
            std::vector<float>{5});
  EXPECT_EQ(results<float>(1,
                           [](float* y, float* x) {
                             auto* const sorted = pointer<float>(4096);
                             asc_bitsort_sync(sorted, x, reinterpret_cast<uint32_t*>(x), 2);
                             float* lists[] = {sorted, sorted + 64, sorted, sorted};
                             asc_mrgsort4(y, lists, 1, 32, 32, 0, 0, false, 0b11);
                           }),
            std::vector<float>{63});
}

TEST(CInterface, RawPointersAreNotOrderedAutomatically) {
  EXPECT_FINDING(pipe_race, Chip().run([] {
    asc_duplicate(pointer<float>(0), 1, 64);
    asc_abs(pointer<float>(256), pointer<float>(0), 64);
  }));
}

}  // namespace
}  // namespace ascsim::testing::twin
