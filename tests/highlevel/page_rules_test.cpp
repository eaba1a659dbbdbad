// The constraints of the high-level APIs' pages. Each row is one kernel, which breaks its rule only if `wrong`.
#include "highlevel/row_kernel.h"

namespace ascsim::testing::page_rules {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;

// The Unified Buffer in slots of 16 KiB. `skip` is in elements.
template <typename T = float>
LocalTensor<T> slot(uint32_t index, uint32_t skip = 0) {
  constexpr uint32_t kBytes = 16 * 1024;
  return LocalTensor<T>(TPosition::VECCALC, index * kBytes, kBytes / sizeof(T))[skip];
}
LocalTensor<uint8_t> bytes(uint32_t index, uint32_t count = 16 * 1024) {
  return {TPosition::VECCALC, index * 16 * 1024, count};
}
template <typename T = float>
LocalTensor<T> filled(uint32_t index, float value) {
  Duplicate(slot<T>(index), static_cast<T>(value), 64);
  return slot<T>(index);
}
GlobalTensor<float> global;
const tiling::SoftMaxTiling kNoTiling = {};

template <HardEvent kEvent>
void order_if(bool wanted) {
  if (!wanted) return;
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

// Calls `api` with a std::bool_constant, for a rule on a template argument.
template <typename Api>
void constant(bool value, const Api& api) {
  value ? api(std::true_type()) : api(std::false_type());
}

template <typename Tiling>
Tiling rows_of(uint32_t rows, uint32_t columns) {
  Tiling tiling = {};
  tiling.bLength = 1;
  tiling.sLength = rows;
  tiling.hLength = tiling.originalHLength = columns;
  return tiling;
}

void broadcast_to(uint32_t rows, uint32_t from_rows, uint32_t from_columns, uint32_t dst = 0) {
  const uint32_t to[] = {rows, 8}, from[] = {from_rows, from_columns};
  Broadcast<float, 2, 1>(slot(dst), slot(1), to, from);
}

template <typename T>
void sum_by_pattern(uint32_t columns, bool padded) {
  const uint32_t shape[] = {2, columns};
  ReduceSum<T, AR>(slot<T>(0), slot<T>(1), shape, padded);
}

void top_k(int32_t inner, uint32_t values) {
  TopK<half>(slot<half>(values), slot<int32_t>(1), slot<half>(2), {}, {}, 4, {}, {1, inner, inner});
}

template <const SoftmaxConfig& kConfig>
void flash_with_own_max() {
  SoftmaxFlashV2<float, true, false, false, false, kConfig>(slot(0), slot(1), slot(2), slot(3), slot(4), slot(5),
                                                            slot(2), slot(3), kNoTiling, {8, 64, 8, 64});
}

constexpr SoftmaxConfig kCompactState = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC}, kTrusting = {false},
                        kFixed = {true, 8, 64};
constexpr SinConfig kAnyAngle = {SinAlgo::RADIAN_REDUCTION};
constexpr FmodConfig kExactFmod = {FmodAlgo::ITERATION_COMPENSATION}, kEndlessFmod = {kExactFmod.algo, 12};
constexpr NormalizeConfig kTwoRows = {ReducePattern::AR, 2};
constexpr WelfordFinalizeConfig kCorrected = {true};

constexpr bool kWarns = false, kFails = true;

struct Pair {
  isa::Rule rule;
  bool fails;
  const char* text;
  void (*kernel)(bool wrong);
  const char* soc = "dav-2201";
  const char* right_soc = nullptr;  // If it is the chip that is wrong.
};
#define KERNEL(...) #__VA_ARGS__, []([[maybe_unused]] bool wrong) { __VA_ARGS__; }
using enum isa::Rule;

// clang-format off
const Pair kPairs[] = {
    // Scratch
    {local_overflow, kWarns, KERNEL(Erf(slot(0), slot(1), bytes(2, wrong ? 736 : 768), 64))},
    {local_overflow, kFails, KERNEL(Erf(slot(0), slot(1), bytes(2, wrong ? 64 : 96), 8))},
    {local_overflow, kFails, KERNEL(TPipe pipe; TBuf<TPosition::VECCALC> data; pipe.InitBuffer(data, 48000);
                                    CumSum(slot(0), slot(1), slot(2), {1, wrong ? 4000U : 256U}))},
    {overlap, kFails, KERNEL(Sigmoid(slot(0), slot(1, 512), bytes(wrong ? 1 : 2), 1024))},
    {overlap, kFails, KERNEL(SoftMax(slot(0), slot(1), bytes(wrong ? 1 : 2), kNoTiling, {8, 64, 8, 64}))},
    {overlap, kFails, KERNEL(Sum(slot(0), slot(1), bytes(wrong ? 0 : 2), {2, 8, 8}))},
    {overlap, kFails, KERNEL(Sort<float, true>(slot(0), slot(1), slot<uint32_t>(2), slot(wrong ? 0 : 1), 2))},
    {overlap, kFails, KERNEL(TPipe pipe; TBuf<TPosition::VECCALC> data; pipe.InitBuffer(data, wrong ? 16384 : 32768);
                             SoftMax(slot(0), slot(1), kNoTiling, {8, 64, 8, 64}))},
    {pipe_race, kFails, KERNEL(DataCopy(slot(2), global, 8); order_if<HardEvent::MTE2_V>(!wrong);
                               Sum(slot(0), slot(1), bytes(2), {2, 8, 8}))},
    {pipe_race, kFails, KERNEL(Tanh(slot(0), slot(1), bytes(2), 1024); order_if<HardEvent::V_MTE2>(!wrong);
                               DataCopy(slot(2, 512), global, 8))},
    // Fill
    {pipe_race, kFails, KERNEL(const TPipe pipe; Fill(global, 8, 1.0F); Fill(global[8], 8, wrong ? 2.0F : 1.0F))},
    {pipe_race, kFails, KERNEL(const TPipe pipe; Fill(global, 8, 1.0F); order_if<HardEvent::MTE3_MTE2>(!wrong);
                               DataCopy(slot(0), global[8], 8))},
    {parameter_range, kWarns, KERNEL(TPipe pipe; TBuf<TPosition::VECCALC> data; if (wrong) pipe.InitBuffer(data, 32);
                                     Fill(global, 8, 1.0F))},
    // Values
    {parameter_range, kWarns, KERNEL(Sin(slot(0), filled(1, wrong ? -65505 : -65504), 64))},
    {parameter_range, kWarns, KERNEL(Acosh(slot<half>(0), filled<half>(1, wrong ? -2 : 2), 64))},
    {parameter_range, kWarns, KERNEL(Acos(slot(0), filled(1, wrong ? 1.5F : 1), 64))},
    {parameter_range, kWarns, KERNEL(Atanh(slot(0), filled(1, wrong ? 1e-4F : 0), 64))},
    {parameter_range, kWarns, KERNEL(Floor(slot(0), filled(1, 3e9F), 64)), "dav-2002", "dav-2201"},
    {parameter_range, kWarns, KERNEL(const uint32_t shape[] = {2, 8};
                                     ReduceAll<float, AR>(slot(0), filled(1, wrong ? 2 : 1), shape, true))},
    {parameter_range, kWarns, KERNEL(Arange<int32_t>(slot<int32_t>(0), 9, wrong ? -1 : 0, 8))},
    {parameter_range, kFails, KERNEL(AscendQuant(slot<int8_t>(0), slot(1), wrong ? 7e4F : 6e4F, 0.0F, 64))},
    {parameter_range, kFails, KERNEL(DropOut(slot(0), slot(1), bytes(2), wrong ? 0.0F : 0.5F, {1, 32, 32}))},
    // Results over sources
    {overlap, kFails, KERNEL(Power(slot(0), slot(wrong ? 0 : 1), 2.0F, 64))},
    {overlap, kWarns, KERNEL(Tanh(slot(0), slot(wrong ? 0 : 1), 64))},
    {overlap, kFails, KERNEL(Gelu(slot(0, wrong ? 8 : 0), slot(0), 64))},
    {overlap, kFails, KERNEL(broadcast_to(8, 8, 1, wrong ? 1 : 0))},
    {overlap, kFails, KERNEL(top_k(32, wrong ? 2 : 0))},
    {overlap, kFails, KERNEL(RmsNorm(slot(wrong ? 2 : 1), slot(1), slot(2), 1, rows_of<tiling::RmsNormTiling>(2, 8)))},
    {overlap, kFails, KERNEL(LayerNorm<float, float>(slot(wrong ? 3 : 0), slot(1), slot(2), slot(3), slot(4), slot(5), 1,
                                                     {2, 8, 8}, {}))},
    {overlap, kFails, KERNEL(AscendAntiQuant<int8_t, half, false>(slot<half>(0), bytes(wrong ? 0 : 1, 64).ReinterpretCast<int8_t>(),
                                                                  half(0), half(1), bytes(2, 0), 1))},
    // Shapes
    {alignment, kFails, KERNEL(Sum(slot(0), slot(1), {2, wrong ? 5U : 8U, 5}))},
    {alignment, kWarns, KERNEL(Sum(slot(0), slot(1), {1, wrong ? 5U : 8U, 5}))},
    {alignment, kFails, KERNEL(sum_by_pattern<float>(5, !wrong))},
    {alignment, kFails, KERNEL(CumSum(slot(0), slot(1), slot(2), {1, wrong ? 5U : 8U}))},
    {alignment, kFails, KERNEL(SoftMax(slot(0), slot(1, wrong ? 1 : 8), slot(2), slot(3), kNoTiling, {1, 8, 1, 8}))},
    {alignment, kFails, KERNEL(Select(slot(0), slot(1), 0, slot<int16_t>(2), bytes(3), {2, 8, wrong ? 24U : 16U}))},
    {alignment, kFails, KERNEL(Pad(slot(0), slot(1), {0, 3, 0}, {wrong ? 3U : 8U, 5, 5}))},
    {alignment, kFails, KERNEL(Transpose(slot(0), slot(1), TransposeType::TRANSPOSE_ND2ND_ONLY, {1, 1, 16, wrong ? 8U : 16U}))},
    {alignment, kFails, KERNEL(broadcast_to(3, 3, 1)), "dav-2002", "dav-2201"},
    {parameter_range, kFails, KERNEL(wrong ? broadcast_to(4, 1, 8) : broadcast_to(4, 4, 1))},
    {parameter_range, kFails, KERNEL(Pad(slot(0), slot(1), {wrong, 1, 0}, {2, 8, 5}))},
    {parameter_range, kFails, KERNEL(top_k(wrong ? 4128 : 4096, 0))},
    {parameter_range, kFails, KERNEL(SoftMax<float, false, true>(slot(0), slot(1), kNoTiling, {wrong ? 4U : 8U, 64, 0, 64}))},
    {parameter_range, kFails, KERNEL(SoftMax<float, false, false, kFixed>(slot(0), slot(1), kNoTiling, {8, 64, 8, wrong ? 60U : 64U}))},
    {parameter_range, kFails, KERNEL(SoftMax<float, false, false, kTrusting>(slot(0), slot(1), {wrong ? 4U : 8U, 64}, {8, 64, 8, 64}))},
    {parameter_range, kFails, KERNEL(wrong ? flash_with_own_max<SOFTMAX_DEFAULT_CFG>() : flash_with_own_max<kCompactState>())},
    {parameter_range, kFails, KERNEL(const uint32_t m = wrong ? 4 : 8;
                                     SoftmaxFlashV3(slot<half>(0), slot(1), slot(2), slot(3), slot<half>(0), slot<half>(4),
                                                    slot(1), slot(2), slot(3), {}, {m, 512, m, 512}))},
    {parameter_range, kFails, KERNEL(RmsNorm<float, true>(slot(0), slot(1), slot(2), 1, rows_of<tiling::RmsNormTiling>(8, wrong ? 72 : 64)))},
    {parameter_range, kFails, KERNEL(DeepNorm(slot(0), slot(1), slot(2), slot(3), slot(4), slot(5), slot(6), 1, 1,
                                              rows_of<tiling::DeepNormTiling>(1, wrong ? 2048 : 2040)))},
    {parameter_range, kFails, KERNEL(Normalize<float, float, false, kTwoRows>(slot(0), slot(1), slot(2), slot(3), slot(4), slot(5),
                                                                              slot(6), 1, {wrong ? 3U : 2U, 8, 8}))},
    {parameter_range, kFails, KERNEL(WelfordUpdate(slot(0), slot(1), slot(2), slot(3), slot(4), {wrong ? 2U : 1U, 8, 8, 1}))},
    {parameter_range, kFails, KERNEL(WelfordFinalize(slot(0), slot(1), slot(2), slot(3), {2, 8, 2, 4, 1, wrong ? 3U : 4U, 1, 1}))},
    {parameter_range, kFails, KERNEL(WelfordFinalize(slot(0), slot(1), slot(2), slot(3), {2, 8, 2, 4, 0, 4, 1, 1})), "dav-2201", "dav-3510"},
    {parameter_range, kFails, KERNEL(AscendQuant(slot<int8_t>(0), slot(1), slot(2), slot(3), 32, wrong ? 64 : 32, 64))},
    {parameter_range, kFails, KERNEL(DropOut<float, false, 4>(slot(0), slot(1), bytes(2), 0.5F, {2, wrong ? 8U : 16U, 32}))},
    // Types, overloads and options
    {unsupported_type, kFails, KERNEL(wrong ? sum_by_pattern<half>(16, true) : sum_by_pattern<float>(16, true))},
    {unsupported_type, kFails, KERNEL(sum_by_pattern<float>(8, true)), "dav-2002", "dav-2201"},
    {unsupported_type, kFails, KERNEL(sum_by_pattern<float>(8, true)), "dav-3002", "dav-2201"},
    {unsupported_type, kFails, KERNEL(Exp<float, 10>(slot(0), slot(1), 64)), "dav-2002", "dav-2201"},
    {unsupported_type, kFails, KERNEL(Sign(slot<int64_t>(0), slot<int64_t>(1), 8)), "dav-2201", "dav-3510"},
    {unsupported_type, kFails, KERNEL(Sin<float, false, kAnyAngle>(slot(0), slot(1), 64)), "dav-2201", "dav-3510"},
    {unsupported_type, kFails, KERNEL(wrong ? Fmod<half, false, kExactFmod>(slot<half>(0), slot<half>(1), slot<half>(2), 8)
                                            : Fmod<float, false, kExactFmod>(slot(0), slot(1), slot(2), 8)), "dav-3510"},
    {parameter_range, kFails, KERNEL(wrong ? Fmod<float, false, kEndlessFmod>(slot(0), slot(1), slot(2), 8)
                                           : Fmod<float, false, kExactFmod>(slot(0), slot(1), slot(2), 8)), "dav-3510"},
    {unsupported_type, kFails, KERNEL(constant(wrong, [](auto nz) {
                                        SoftMax<float, false, false, nz>(slot(0), slot(1), slot(2), slot(3), kNoTiling, {16, 16, 16, 16});
                                      })), "dav-3002"},
    {unsupported_type, kFails, KERNEL(flash_with_own_max<kCompactState>()), "dav-2002", "dav-2201"},
    {unsupported_type, kFails, KERNEL(wrong ? SoftMax(slot<half>(0), slot(1), kNoTiling, {1, 16, 1, 16})
                                            : SoftMax(slot(0), slot(1), kNoTiling, {1, 16, 1, 16}))},
    {unsupported_type, kFails, KERNEL(wrong ? AscendDequant(slot<half>(0), slot<int32_t>(1), slot(2), {1, 16, 16})
                                            : AscendDequant(slot(0), slot<int32_t>(1), slot(2), {1, 16, 16}))},
    {unsupported_type, kFails, KERNEL(AscendQuant(slot<int8_t>(0), slot(1), slot(2), 0.0F, 32, 64)), "dav-1001", "dav-2201"},
    {unsupported_type, kFails, KERNEL(Transpose(slot(0), slot(1), TransposeType::TRANSPOSE_ND2ND_102, {1, 2, 3, 8})), "dav-2201", "dav-3510"},
    {unsupported_type, kFails, KERNEL(WelfordFinalize<false, kCorrected>(slot(0), slot(1), slot(2), slot(3), {2, 8, 2, 8, 0, 0, 1, 1})),
     "dav-2201", "dav-3510"},
    {unsupported_type, kWarns, KERNEL(const uint32_t to = 8, from = 1; Broadcast<int32_t, 1, 0>(slot<int32_t>(0), slot<int32_t>(1), &to, &from)),
     "dav-2201", "dav-3510"},
};
// clang-format on
#undef KERNEL

TEST(PageRules, TheWrongKernelIsFoundAndItsNeighbourIsClean) {
  for (const Pair& pair : kPairs) {
    SCOPED_TRACE(pair.text);
    const auto run = [&](bool wrong) {
      Chip chip(wrong || pair.right_soc == nullptr ? pair.soc : pair.right_soc, {.threads = 1});
      global = chip.input(std::vector<float>(16));
      return chip.run([&] { pair.kernel(wrong); });
    };
    const Result result = run(true);
    EXPECT_NE(result.find(pair.rule), nullptr) << result;
    EXPECT_EQ(result.has_error(pair.rule), pair.fails) << result;
    EXPECT_CLEAN(run(false));
  }
}

TEST(PageRules, SignOfIntegers) {
  EXPECT_CLEAN(run_rows(
      [](Buffers& ub) {
        const auto signs = ub.empty<int64_t>(3);
        Sign(signs, ub.holding<int64_t>({-0x1p40, 0, 7}), 3);
        EXPECT_TRUE(holds(signs, {-1, 0, 1}));
      },
      "dav-3510"));
}

TEST(PageRules, ScratchAndAPaddedMaskLoseTheirContents) {
  const auto is_lost = [](uint32_t index) { return std::isnan(*reinterpret_cast<float*>(slot(index).address().ptr)); };
  EXPECT_CLEAN(Chip().run([&] {
    for (const uint32_t index : {2, 3, 4, 5}) filled(index, 0);
    Sum(slot(0), slot(1), bytes(2), {2, 8, 8});
    SoftMax(slot(0), slot(1), bytes(3), kNoTiling, {8, 64, 8, 64});
    Select(slot(0), slot(1), 0, slot<int16_t>(4), bytes(6), {2, 8, 16});
    Select<float, int16_t, false>(slot(0), slot(1), 0, slot<int16_t>(5), bytes(6), {2, 8, 16});
    EXPECT_TRUE(is_lost(2) && is_lost(3) && is_lost(4));
    EXPECT_FALSE(is_lost(5));
  }));
}

}  // namespace
}  // namespace ascsim::testing::page_rules
