// Random shapes, transposes, tails and tilings against the triple loop, with the checker on.
#include <rapidcheck.h>

#include "matmul/product.h"
#include "tiling/tiling_api.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

struct Case {
  int m, n, k;
  bool turn_a, turn_b, bias, by_tiles, mixed;
  TCubeTiling tiling;
  std::mt19937 random;
};

int pick(int low, int high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)); }

// `unit` is what sizes are multiples of, and `base_unit` what base blocks are.
Case any_case(int unit, int base_unit, int k_unit) {
  const auto size = [&](int most) { return unit * pick(1, most / unit); };
  Case c = {size(100),
            size(130),
            size(200),
            pick(0, 1) == 1,
            pick(0, 1) == 1,
            pick(0, 1) == 1,
            pick(0, 1) == 1,
            pick(0, 1) == 1,
            {},
            std::mt19937(pick(0, 1 << 20))};
  TCubeTiling& t = c.tiling = plain_tiling(c.m, c.n, c.k, base_unit * pick(1, 64 / base_unit),
                                           base_unit * pick(1, 64 / base_unit), k_unit * pick(1, 64 / k_unit));
  t.singleCoreM = std::min(c.m, base_unit * pick(2, 6));
  t.singleCoreN = std::min(c.n, base_unit * pick(2, 8));
  for (int32_t* step : {&t.stepM, &t.stepN, &t.stepKa, &t.stepKb, &t.dbL0A, &t.dbL0B, &t.dbL0C}) *step = pick(1, 2);
  t.iterateOrder = pick(0, 1);
  return c;
}

// Sets the depths, and the steps that MDL restricts.
void make_valid(TCubeTiling& t, bool mdl) {
  const auto loads = [&](int step) { return (t.singleCoreK + t.baseK * step - 1) / (t.baseK * step); };
  if (mdl) {
    if (t.stepM > 1) t.stepKa = loads(1);
    if (t.stepN > 1) t.stepKb = loads(1);
    if (loads(t.stepKa) > 1 && loads(t.stepKb) > 1 && loads(1) % 2 != 0) t.stepKb = t.stepKa;
  }
  t.depthA1 = t.stepM * t.stepKa * pick(1, 2);
  t.depthB1 = t.stepN * t.stepKb * pick(1, 2);
}

// Each core takes one piece of C, as the kernels of the documentation do.
template <typename T, typename Sum, const auto& config, CubeFormat format, bool turns_a = true, bool turns_b = true>
void check(Chip& chip, Case c) {
  constexpr int kWidth = 256 / lowering::kBits<T>;
  const Matrix a(c.m, c.k, c.random), b(c.k, c.n, c.random), bias(1, c.n, c.random);
  const auto stored = [&](const Matrix& matrix, bool turn) {
    const Matrix plain = turn ? matrix.transposed() : matrix;
    return (format == CubeFormat::NZ ? plain.in_strips(kWidth) : plain).template on<T>(chip);
  };
  const auto offset = [&](int row, int column, int rows, int columns) {
    return format == CubeFormat::NZ ? column * ((rows + 15) / 16 * 16) + row * kWidth : row * columns + column;
  };
  const GlobalTensor<T> a_gm = stored(a, c.turn_a), b_gm = stored(b, c.turn_b);
  const GlobalTensor<Sum> bias_gm = bias.on<Sum>(chip), c_gm = chip.output<Sum>(c.m * c.n);
  const TCubeTiling& t = c.tiling;
  const int m_parts = (c.m + t.singleCoreM - 1) / t.singleCoreM;
  const int parts = m_parts * ((c.n + t.singleCoreN - 1) / t.singleCoreN);

  const auto kernel = [&] {
    TPipe pipe;
    Matmul<InGlobal<T, turns_a, format>, InGlobal<T, turns_b, format>, InGlobal<Sum>, InGlobal<Sum>, config> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    const int part = static_cast<int>(GetBlockIdx());
    if (part >= parts) return;
    const int row = part % m_parts * t.singleCoreM, column = part / m_parts * t.singleCoreN;
    if (isa::features().matmul_through_ub) mm.SetLocalWorkspace({});
    mm.SetTail(std::min(t.singleCoreM, c.m - row), std::min(t.singleCoreN, c.n - column));
    mm.SetTensorA(a_gm[c.turn_a ? offset(0, row, c.k, c.m) : offset(row, 0, c.m, c.k)], c.turn_a);
    mm.SetTensorB(b_gm[c.turn_b ? offset(column, 0, c.n, c.k) : offset(0, column, c.k, c.n)], c.turn_b);
    if (c.bias) mm.SetBias(bias_gm[column]);
    while (c.by_tiles && mm.Iterate()) mm.GetTensorC(c_gm[row * c.n + column]);
    if (!c.by_tiles) mm.IterateAll(c_gm[row * c.n + column]);
    mm.End();
  };
  const bool mixed = c.mixed && !chip.device().soc().coupled;
  const Result result = chip.run(kernel, mixed ? (parts + 1) / 2 : parts, mixed ? kMixedCores : kCubeCores);
  RC_LOG() << result;
  RC_ASSERT(result.clean());
  const bool equal = numbers(chip, c_gm) == product(a, b, c.bias ? &bias : nullptr).values;
  RC_ASSERT(equal);
  const Result copied_back = Chip::findings();
  RC_LOG() << copied_back;
  RC_ASSERT(copied_back.clean());
}

template <typename T, typename Sum, const auto& config, CubeFormat format = CubeFormat::ND>
void holds_on(const char* soc, int unit = 1, int base_unit = 16, int k_unit = 16) {
  Chip chip(soc);
  EXPECT_TRUE(rc::check([&] {
    Case c = any_case(unit, base_unit, k_unit);
    c.turn_a &= lowering::kBits<T> != 4;
    // Only 16-bit matrices may differ from their ISTRANS.
    constexpr bool kFree = lowering::kBits<T> == 16;
    if (!kFree && !c.turn_a && c.turn_b) c.tiling.baseK = isa::round_up(c.tiling.baseK, 256 / lowering::kBits<T>);
    make_valid(c.tiling, config.doMultiDataLoad);
    if (c.turn_a && c.turn_b) return check<T, Sum, config, format>(chip, c);
    if (c.turn_a) return check<T, Sum, config, format, true, kFree>(chip, c);
    if (c.turn_b) return check<T, Sum, config, format, kFree, true>(chip, c);
    check<T, Sum, config, format, kFree, kFree>(chip, c);
  })) << soc;
}

TEST(MatmulProperty, HalfMatchesTheTripleLoop) {
  for (const char* soc : {"Ascend910B1", "dav-3510", "Ascend310B1"}) holds_on<half, float, CFG_NORM>(soc);
  for (const char* soc : {"Ascend910B1", "dav-3510"}) holds_on<half, float, CFG_MDL>(soc);
  holds_on<half, float, CFG_NORM>("Ascend310P3", 8);
  holds_on<half, float, CFG_MDL>("Ascend310P3", 8);
}

TEST(MatmulProperty, FloatMatchesTheTripleLoop) {
  for (const char* soc : {"Ascend910B1", "dav-3510"}) holds_on<float, float, CFG_MDL>(soc);
}

TEST(MatmulProperty, IntegersMatchTheTripleLoop) {
  for (const char* soc : {"Ascend910B1", "dav-3510"}) holds_on<int8_t, int32_t, CFG_MDL>(soc);
  holds_on<int4b_t, int32_t, CFG_MDL>("Ascend910B1", 2, 16, 64);
}

TEST(MatmulProperty, FractalOperandsMatchTheTripleLoop) {
  holds_on<bfloat16_t, float, CFG_MDL, CubeFormat::NZ>("Ascend910B1", 16);
  holds_on<int8_t, int32_t, CFG_NORM, CubeFormat::NZ>("Ascend910B1", 32, 32, 32);
}

TEST(MatmulProperty, TheHostsTilingsRun) {
  namespace host = matmul_tiling;
  Chip chip;
  EXPECT_TRUE(rc::check([&] {
    Case c = any_case(1, 16, 16);
    host::MultiCoreMatmulTiling tiler;
    tiler.SetDim(pick(1, 24));
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16, c.turn_a);
    tiler.SetBType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16, c.turn_b);
    tiler.SetShape(c.m, c.n, c.k);
    tiler.EnableBias(c.bias);
    tiler.SetBufferSpace(pick(80, 512) << 10, pick(1, 128) << 10);
    RC_ASSERT(tiler.GetTiling(c.tiling) == 0);
    check<half, float, CFG_MDL, CubeFormat::ND>(chip, c);
  }));
}

}  // namespace
}  // namespace ascsim::testing
