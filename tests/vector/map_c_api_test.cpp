// The C interface, and the intrinsics that stand for the same instructions.
#include <bit>
#include <numeric>

#include "ascsim/api/intrinsics/intrinsics.h"
#include "vector/estimates_twin.h"
#include "vector/lanewise.h"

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

// The repeats and strides that cover kLanes elements.
#define BLOCKS(T, each) (each) * lowering::kBits<T> / 256
#define EACH(T, U) (2048 / std::max(lowering::kBits<T>, lowering::kBits<U>))
#define TWO(T, U) kLanes / EACH(T, U), 1, 1, BLOCKS(T, EACH(T, U)), BLOCKS(U, EACH(T, U))
#define THREE(T, U) kLanes / EACH(T, U), 1, 1, 1, BLOCKS(T, EACH(T, U)), 8, 8
#define UNARY(name, ...) LANEWISE(pointer, float, float, name(y, a, TWO(float, float)), __VA_ARGS__)
#define SCALAR(name, ...) LANEWISE(pointer, float, float, name(y, a, 3, TWO(float, float)), __VA_ARGS__)
#define MIXED(name, T, U, ...) LANEWISE(pointer, T, U, name(y, a, b, THREE(T, U)), __VA_ARGS__)
#define BINARY(name, ...) MIXED(name, float, float, __VA_ARGS__)
#define CONVERSION(name, T, U, exact, rounding) \
  LANEWISE(pointer, T, U, name(y, a, TWO(T, U)), exact, 0, Rounding::rounding)
#define PLAIN(name, T, U) CONVERSION(name, T, U, a, nearest_even)
#define ROUNDED(name, T, U)                                                                             \
  PLAIN(name##r, T, U), CONVERSION(name##a, T, U, a, nearest_away), CONVERSION(name##f, T, U, a, down), \
      CONVERSION(name##c, T, U, a, up), CONVERSION(name##z, T, U, a, toward_zero)

uint32_t bits(Real x) { return static_cast<uint32_t>(x); }

// Selects 1 or 0 by the bits at kBits, as mode 2 of vsel does by the address in the compare mask.
constexpr uint32_t kBits = 0xc000;
void show_bits(float* y) {
  vector_dup(pointer<uint32_t>(kBits + 256), kBits, 1, 1, 1, 8, 0);
  set_cmpmask(pointer<void>(kBits + 256));
  vector_dup(pointer<float>(kBits + 512), 1, 1, 1, 1, 8, 0);
  vector_dup(pointer<float>(kBits + 768), 0, 1, 1, 1, 8, 0);
  vsel(y, pointer<float>(kBits + 512), pointer<float>(kBits + 768), kLanes / 64, 1, 1, 1, 8, 0, 0, 2);
}
// A repeat at a time, through the compare mask.
#define COMPARE_EACH(name)                                                    \
  for (uint32_t i = 0; i < kLanes; i += 64) {                                 \
    name(a + i, b + i, 1, 1, 1, 1, 8, 8, 8);                                  \
    get_cmpmask(pointer<void>(kBits + 256));                                  \
    std::memcpy(pointer<void>(kBits + i / 8), pointer<void>(kBits + 256), 8); \
  }
#define COMPARISON(mode, op)                                                                                           \
  LANEWISE(pointer, float, float, COMPARE_EACH(vcmp_##mode) show_bits(y), op(a, b)),                                   \
      LANEWISE(pointer, float, float,                                                                                  \
               (vcmpv_##mode(pointer<uint8_t>(kBits), a, b, THREE(float, float)), show_bits(y)), op(a, b)),            \
      LANEWISE(pointer, float, float, (vcmpvs_##mode(pointer<uint8_t>(kBits), a, 1, TWO(float, float)), show_bits(y)), \
               op(a, 1.0L))

const Lanewise kIntrinsics[] = {
    UNARY(vabs, std::abs(a)),
    UNARY(vexp, std::exp(a), 1),
    UNARY(vln, std::log(a), 1),
    UNARY(vrec, estimated_reciprocal(a)),
    UNARY(vrelu, larger(a, 0)),
    UNARY(vrsqrt, estimated_rsqrt(a)),
    UNARY(vsqrt, std::sqrt(a)),
    SCALAR(vadds, a + 3),
    SCALAR(vaxpy, in_float(a * 3) + old),
    SCALAR(vlrelu, a > 0 ? a : a * 3),
    SCALAR(vmaxs, larger(a, 3)),
    SCALAR(vmins, smaller(a, 3)),
    SCALAR(vmuls, a * 3),
    BINARY(vadd, a + b),
    BINARY(vaddrelu, larger(a + b, 0)),
    BINARY(vdiv, a / b),
    BINARY(vmadd, in_float(a* old) + b),
    BINARY(vmaddrelu, larger(in_float(a* old) + b, 0)),
    BINARY(vmax, larger(a, b)),
    BINARY(vmin, smaller(a, b)),
    BINARY(vmla, in_float(a* b) + old),
    BINARY(vmul, a* b),
    BINARY(vsub, a - b),
    BINARY(vsubrelu, larger(a - b, 0)),
    MIXED(vmulconv_f162s8, int8_t, half, in_half(a* b)),
    MIXED(vmulconv_f162u8, uint8_t, half, in_half(a* b)),
    MIXED(vand, uint16_t, uint16_t, bits(a) & bits(b)),
    MIXED(vor, uint16_t, uint16_t, bits(a) | bits(b)),
    CONVERSION(vnot, uint16_t, uint16_t, 65535 - a, none),
    PLAIN(vcopy, int32_t, int32_t),
    LANEWISE(pointer, uint16_t, uint16_t, vshl(y, a, 3, TWO(half, half)), std::fmod(a * 8, 65536)),
    LANEWISE(pointer, int16_t, int16_t, vshr(y, a, 3, TWO(half, half), false), std::floor(a / 8)),
    LANEWISE(pointer, int16_t, int16_t, vshr(y, a, 3, TWO(half, half), true), std::floor(a / 8 + 0.5L)),
    LANEWISE(pointer, half, int32_t, (set_deqscale(half(0.25F)), vconv_deq(y, a, TWO(half, int32_t))), a / 4, 1),
    PLAIN(vconv_bf162f32, float, bfloat16_t),
    PLAIN(vconv_f162f32, float, half),
    PLAIN(vconv_f162s4, int4b_t, half),
    PLAIN(vconv_f162s8, int8_t, half),
    PLAIN(vconv_f162u8, uint8_t, half),
    PLAIN(vconv_f322f16, half, float),
    PLAIN(vconv_s162f16, half, int16_t),
    PLAIN(vconv_s162f32, float, int16_t),
    PLAIN(vconv_s322f32, float, int32_t),
    PLAIN(vconv_s322s16, int16_t, int32_t),
    PLAIN(vconv_s322s64, int64_t, int32_t),
    PLAIN(vconv_s42f16, half, int4b_t),
    PLAIN(vconv_s642s32, int32_t, int64_t),
    PLAIN(vconv_s82f16, half, int8_t),
    PLAIN(vconv_u82f16, half, uint8_t),
    CONVERSION(vconv_f322f16o, half, float, a, odd),
    CONVERSION(vconv_f322f32r, float, float, std::nearbyint(a), none),
    CONVERSION(vconv_f322f32a, float, float, std::round(a), none),
    CONVERSION(vconv_f322f32f, float, float, std::floor(a), none),
    CONVERSION(vconv_f322f32c, float, float, std::ceil(a), none),
    CONVERSION(vconv_f322f32z, float, float, std::trunc(a), none),
    ROUNDED(vconv_bf162s32, int32_t, bfloat16_t),
    ROUNDED(vconv_f162s16, int16_t, half),
    ROUNDED(vconv_f162s32, int32_t, half),
    ROUNDED(vconv_f162s4, int4b_t, half),
    ROUNDED(vconv_f162s8, int8_t, half),
    ROUNDED(vconv_f162u8, uint8_t, half),
    ROUNDED(vconv_f322bf16, bfloat16_t, float),
    ROUNDED(vconv_f322f16, half, float),
    ROUNDED(vconv_f322s16, int16_t, float),
    ROUNDED(vconv_f322s32, int32_t, float),
    ROUNDED(vconv_f322s64, int64_t, float),
    ROUNDED(vconv_s162f16, half, int16_t),
    ROUNDED(vconv_s322f32, float, int32_t),
    ROUNDED(vconv_s642f32, float, int64_t),
    COMPARISON(eq, std::equal_to()),
    COMPARISON(ne, std::islessgreater),
    COMPARISON(lt, std::less()),
    COMPARISON(le, std::less_equal()),
    COMPARISON(gt, std::greater()),
    COMPARISON(ge, std::greater_equal()),
};

TEST(Intrinsics, EachElementWiseOneIsWithinItsStatedError) {
  EXPECT_CLEAN(Chip("Ascend910B1", {.threads = 1, .checks = false}).run([] {
    for (const Lanewise& test : kIntrinsics) expect_lanes(test);
  }));
}

#define EXPECT_RESULTS(body, ...)                                                          \
  EXPECT_EQ(results<float>(std::vector<float>{__VA_ARGS__}.size(),                         \
                           []([[maybe_unused]] float* y, [[maybe_unused]] float* x) body), \
            (std::vector<float>{__VA_ARGS__}))

uint32_t* words(float* pointer) { return reinterpret_cast<uint32_t*>(pointer); }

TEST(Intrinsics, Reductions) {
  EXPECT_RESULTS({ vcadd(y, x, 2, 1, 1, 8, false); }, 2016, 6112);
  EXPECT_RESULTS({ vcmax(y, x, 2, 1, 1, 8, ONLY_VALUE); }, 63, 127);
  EXPECT_RESULTS({ vcmin(y, x + 64, 1, 1, 1, 8, Order_t::INDEX_VALUE); }, 0, 64);
  EXPECT_RESULTS({ vcgadd(y, x, 1, 1, 1, 8); }, 28, 92);
  EXPECT_RESULTS({ vcgmax(y, x, 1, 1, 1, 8); }, 7, 15);
  EXPECT_RESULTS({ vcgmin(y, x, 1, 1, 2, 8); }, 0, 16);
  EXPECT_RESULTS({ vcpadd(y, x, 1, 1, 1, 8); }, 1, 5);
  EXPECT_RESULTS(
      {
        vcmax(y, x, 3, 1, 1, 8, ONLY_VALUE);
        EXPECT_EQ(get_max_min_cnt(), int64_t{191} << 32 | std::bit_cast<uint32_t>(191.0F));
        set_mask_count();
        set_vector_mask(0, 100);
        vcadd(nullptr, x, 1, 0, 1, 8, true);
        EXPECT_EQ(get_acc_val(), std::bit_cast<uint32_t>(4950.0F));
        set_mask_norm();
      },
      63);
}

TEST(Intrinsics, MovesBetweenLanes) {
  EXPECT_RESULTS({ vbrcb(y, x + 8, 1, 8, 1); }, 8, 8, 8, 8, 8, 8, 8, 8, 9);
  EXPECT_RESULTS({ vbitsort(y, x, words(x), 1); }, 31, 31, 30, 30);
  EXPECT_RESULTS(
      {
        asc_duplicate_sync(pointer<uint32_t>(4096), 32, 64);
        vgatherb(words(y), pointer<uint32_t>(4096), 1024, 8, 1, 1);
      },
      8, 9);
  // Neither a gather nor a compression disturbs the mask register, whose count they obey.
  EXPECT_RESULTS(
      {
        asc_duplicate_sync(pointer<uint32_t>(4096), 8, 64);
        set_mask_count();
        set_vector_mask(0, 6);
        vreducev2(words(y), words(x), x, 1, 1, 2, 8, 0);
        EXPECT_EQ(get_rsvd_cnt(), 3);
        EXPECT_EQ(get_ctrl() >> 56 & 1, 1);
        set_vector_mask(0, 2);
        vgather(words(y), pointer<uint32_t>(4096), 1024 + 40, 8, 1);
        set_ctrl(sbitset0(get_ctrl(), 56));
      },
      12, 12, 5);
  EXPECT_RESULTS(
      {
        asc_duplicate_sync(pointer<uint32_t>(4096), 0b1010, 8);
        asc_squeeze(words(y), words(x), pointer<uint32_t>(4096), 1, 1, 1, 1, 8, 8, 8);
      },
      1, 3, 33, 35);
  EXPECT_RESULTS(
      {
        asc_duplicate_sync(pointer<float>(4096), -1, 64);
        set_cmpmask(pointer<void>(4096));
        asc_duplicate_sync(pointer<uint32_t>(4352), 0b101, 8);
        vsel(y, x, pointer<void>(4352), 1, 1, 1, 1, 8, 8, 8, 1);
      },
      0, -1, 2);
}

TEST(Intrinsics, AComparisonIntoMemoryIgnoresTheCounter) {
  EXPECT_EQ(results<uint64_t>(3,
                              [](uint64_t* y, float* x) {
                                set_mask_count();
                                set_vector_mask(0, 8);
                                vcmpvs_lt(reinterpret_cast<uint8_t*>(y), x, 130, 3, 1, 1, 8, 8);
                                set_mask_norm();
                              }),
            (std::vector<uint64_t>{~uint64_t{0}, ~uint64_t{0}, 3}));
}

TEST(Intrinsics, Transpositions) {
  const auto lists = [](float* x) {
    uint64_t to[16], from[16];
    for (int i = 0; i < 16; ++i) to[i] = get_imm(i * 32), from[i] = reinterpret_cast<uintptr_t>(x + i * 8);
    set_va_reg_sb(VA0, to), set_va_reg_sb(VA1, to + 8), set_va_reg_sb(VA2, from), set_va_reg_sb(VA3, from + 8);
  };
  EXPECT_EQ(results<float>(3, [&](float*, float* x) { lists(x), scatter_vnchwconv_b32(VA0, VA2, 1, 0, 0); }),
            (std::vector<float>{0, 8, 16}));
  // The upper halves of 0, 8 and 16, and their top bytes.
  const std::vector<uint16_t> upper = {0, 0x4100, 0x4180};
  const auto second_row = [](const std::vector<uint16_t>& all) { return std::vector(all.begin() + 16, all.end()); };
  EXPECT_EQ(second_row(results<uint16_t>(
                19, [&](uint16_t*, float* x) { lists(x), scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0); })),
            upper);
  EXPECT_EQ(
      second_row(results<uint16_t>(19, [](uint16_t* y, float* x) { vtranspose(y, reinterpret_cast<uint16_t*>(x)); })),
      upper);
  const auto bytes = results<uint8_t>(3 * 32 + 2, [&](uint8_t*, float* x) {
    lists(x), asc_duplicate_sync(pointer<uint16_t>(0), 0, 256), scatter_vnchwconv_b8(VA0, VA2, 1, 0, 0, false, false);
  });
  EXPECT_EQ(bytes.back(), 0x41);
}

TEST(Intrinsics, CopiesWithPaddingAndAtomics) {
  Chip chip;
  const auto in = chip.input(std::vector<int16_t>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
  const auto out = chip.input(std::vector<int16_t>(16, 100));
  EXPECT_CLEAN(chip.run([&] {
    set_mov_pad_val(AscendC::GetScalarBitcodeValue(int16_t{-7}));
    copy_gm_to_ubuf_align_b16(pointer<void>(0), in.address().ptr, 0, 2, 4, 1, 13, 2, 0);
    copy_gm_to_ubuf(pointer<void>(64), in.address().ptr, 0, 1, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_ubuf(pointer<void>(96), pointer<void>(64), 0, 1, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    set_atomic_s16();
    set_atomic_add();
    copy_ubuf_to_gm(out.address().ptr, pointer<void>(96), 0, 1, 1, 0, 0);
    set_atomic_none();
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_b16(out.address().ptr, pointer<void>(0), 0, 2, 8, 0, 0, 0, 2);
  }));
  EXPECT_EQ(chip.read(out), (std::vector<int16_t>{-7, 1, 2, -7, 105, -7, 4, 5, -7, 110, 111, 112, 113, 114, 115, 116}));
}

TEST(Intrinsics, BitsRegistersAndFlags) {
  EXPECT_CLEAN(Chip().run(
      [] {
        EXPECT_EQ((std::vector{bcnt0(6), bcnt1(6), clz(6), sff0(7), sff1(6), sflbits(6)}),
                  (std::vector<int64_t>{62, 2, 61, 3, 1, 60}));
        EXPECT_EQ(sbitset1(1, 2), 5U);
        set_ffts_base_addr(0x1000);
        EXPECT_EQ(asc_get_ffts_base_addr(), 0x1000);
        EXPECT_EQ(get_coreid(), get_block_idx());
        ffts_cross_core_sync(PIPE_MTE3, 1 | 0 << 4 | 5 << 8);
        wait_flag_dev(5);
        dsb(DSB_DDR);

        uint16_t type = 9, op = 9;
        asc_store_atomic_config config;
        AscendC::SetStoreAtomicConfig<AscendC::AtomicDtype::ATOMIC_F16, AscendC::AtomicOp::ATOMIC_SUM>();
        asc_get_store_atomic_config(config);
        EXPECT_EQ(config.config, 2U);
        asc_set_store_atomic_config_v1(4, 0);
        AscendC::GetStoreAtomicConfig(type, op);
        EXPECT_EQ(std::pair(type, op), (std::pair<uint16_t, uint16_t>(4, 0)));
      },
      3, kSyncedVectorCores));
  EXPECT_FINDING(deadlock, Chip().run([] { ffts_cross_core_sync(PIPE_MTE3, 1 | 5 << 8), wait_flag_dev(4); }, 2,
                                      kSyncedVectorCores));
  EXPECT_FINDING(not_implemented, Chip().run([] { get_para_base(); }));
}

}  // namespace
}  // namespace ascsim::testing::twin
