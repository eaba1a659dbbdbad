// The features of the Matmul class, one at a time.
#include <gmock/gmock.h>

#include <bit>

#include "matmul/product.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using Half = InGlobal<half>;
using Float = InGlobal<float>;
using Plain = Matmul<Half, Half, Float>;
using IntoUb = Matmul<Half, Half, MatmulType<TPosition::VECIN, CubeFormat::ND, float>, Float>;

constexpr int kM = 48, kN = 64, kK = 80;

class MatmulClass : public ::testing::Test {
 protected:
  explicit MatmulClass(const char* soc = "Ascend910B1") : chip_(soc) {}

  // Runs body(mm, pipe) on the first vector core of a mixed kernel.
  template <typename Class, typename Body>
  Result served(Body&& body) {
    uint8_t* const workspace = has_workspace_ ? system_workspace(chip_) : nullptr;
    const auto kernel = [&] {
      TPipe pipe;
      Class mm;
      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling_);
      if (GetBlockIdx() == 0) body(mm, pipe);
    };
    return chip_.run(kernel, 1, kMixedCores);
  }

  // Runs body(mm) on a cube core.
  template <typename Class, typename Body>
  Result direct(Body&& body) {
    const auto kernel = [&] {
      TPipe pipe;
      Class mm;
      mm.Init(&tiling_, &pipe);
      body(mm);
    };
    return chip_.run(kernel, 1, kCubeCores);
  }

  template <typename Class>
  void set_operands(Class& mm) {
    mm.SetTensorA(a_gm_);
    mm.SetTensorB(b_gm_);
  }

  template <typename Class>
  Result all_of() {
    return direct<Class>([&](auto& mm) { set_operands(mm), mm.IterateAll(c_gm_); });
  }

  std::vector<int> c() { return numbers(chip_, c_gm_); }

  Chip chip_;
  bool has_workspace_ = true;
  std::mt19937 random_{1};
  Matrix a_{kM, kK, random_}, b_{kK, kN, random_}, expected_ = product(a_, b_);
  GlobalTensor<half> a_gm_ = a_.on<half>(chip_), b_gm_ = b_.on<half>(chip_);
  GlobalTensor<float> c_gm_ = chip_.output<float>(kM * kN);
  TCubeTiling tiling_ = plain_tiling(kM, kN, kK, 16, 32, 32);
};

template <HardEvent event>
void sync() {
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}

template <typename T>
LocalTensor<T> buffer(TPipe& pipe, uint32_t count) {
  TBuf<> storage;
  pipe.InitBuffer(storage, count * sizeof(T));
  return storage.Get<T>();
}

TEST_F(MatmulClass, AddsAMatrixThroughTheUnifiedBufferOrByAtomicAdd) {
  const Matrix d(kM, kN, random_);
  const GlobalTensor<float> by_vector = d.on<float>(chip_), by_atomic = d.on<float>(chip_);
  using Mdl = Matmul<Half, Half, Float, Float, CFG_MDL>;
  EXPECT_CLEAN(served<Mdl>([&](auto& mm, TPipe& pipe) {
    const auto local_c = buffer<float>(pipe, kM * kN), local_d = buffer<float>(pipe, kM * kN);
    set_operands(mm);
    mm.IterateAll(local_c);
    DataCopy(local_d, by_vector, kM * kN);
    sync<HardEvent::MTE2_V>();
    Add(local_d, local_d, local_c, kM * kN);
    sync<HardEvent::V_MTE3>();
    DataCopy(by_vector, local_d, kM * kN);
  }));
  EXPECT_CLEAN(served<Mdl>([&](auto& mm, TPipe&) { set_operands(mm), mm.IterateAll(by_atomic, 1); }));
  for (size_t i = 0; i < d.values.size(); ++i) expected_.values[i] += d.values[i];
  EXPECT_EQ(numbers(chip_, by_vector), expected_.values);
  EXPECT_EQ(numbers(chip_, by_atomic), expected_.values);
}

TEST_F(MatmulClass, TilesReachTheUnifiedBufferAlongMFirst) {
  enum Way { kSync, kAsync, kAsyncLoop };
  for (const Way way : {kSync, kAsync, kAsyncLoop}) {
    c_gm_ = chip_.output<float>(kM * kN);
    const GlobalTensor<float> workspace = chip_.output<float>(kM * kN);
    EXPECT_CLEAN(served<IntoUb>([&](IntoUb& mm, TPipe& pipe) {
      const auto tile = buffer<float>(pipe, 16 * 32);
      set_operands(mm);
      if (way != kSync) mm.SetWorkspace(workspace);
      if (way == kAsync) mm.Iterate<false>();
      for (int i = 0; way == kSync ? mm.Iterate() : way == kAsyncLoop ? mm.Iterate<false>() : i < 6; ++i) {
        way == kSync ? mm.GetTensorC(tile, 0, true) : mm.GetTensorC<false>(tile, 0, true);
        sync<HardEvent::MTE2_MTE3>();
        DataCopy(c_gm_[i % 3 * 16 * kN + i / 3 * 32], tile, {16, 4, 0, 4});
        sync<HardEvent::MTE3_MTE2>();
      }
    }));
    EXPECT_EQ(c(), expected_.values) << way;
  }
}

TEST_F(MatmulClass, TakesOperandsFromTheUnifiedBufferAndFromTscm) {
  using Local = Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>,
                       MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Float>;
  const GlobalTensor<half> fractals = b_.in_strips(16).on<half>(chip_);
  EXPECT_CLEAN(served<Local>([&](auto& mm, TPipe& pipe) {
    const auto a = buffer<half>(pipe, kM * kK);
    DataCopy(a, a_gm_, kM * kK);
    sync<HardEvent::MTE2_MTE3>();
    TSCM<TPosition::GM, 1> queue;
    pipe.InitBuffer(queue, 1, kK * kN * sizeof(half));
    LocalTensor<half> b = queue.AllocTensor<half>();
    DataCopy(b, fractals, kK * kN);
    queue.EnQue(b);
    b = queue.DeQue<half>();
    mm.SetTensorA(a);
    mm.SetTensorB(b);
    mm.IterateAll(c_gm_);
    queue.FreeTensor(b);
  }));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, TheUnifiedBufferIsReachedWithoutASystemWorkspace) {
  using InUb = MatmulType<TPosition::VECOUT, CubeFormat::ND, half>;
  using Local = Matmul<InUb, Half, MatmulType<TPosition::VECIN, CubeFormat::ND, float>>;
  has_workspace_ = false;
  EXPECT_CLEAN(served<Local>([&](auto& mm, TPipe& pipe) {
    const auto a = buffer<half>(pipe, kM * kK);
    const auto c = buffer<float>(pipe, kM * kN);
    DataCopy(a, a_gm_, kM * kK);
    sync<HardEvent::MTE2_MTE3>();
    mm.SetTensorA(a), mm.SetTensorB(b_gm_);
    while (mm.Iterate()) mm.GetTensorC(c);
    sync<HardEvent::V_MTE3>();
    DataCopy(c_gm_, c, kM * kN);
  }));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, ReadingAnAsynchronousResultNeedsTheWait) {
  const auto run = [&](bool waits) {
    return served<Plain>([&](Plain& mm, TPipe& pipe) {
      set_operands(mm);
      mm.IterateAll<false>(c_gm_, 0, false, true);
      if (waits) mm.WaitIterateAll();
      DataCopy(buffer<float>(pipe, kN), c_gm_, kN);
    });
  };
  EXPECT_CLEAN(run(true));
  EXPECT_EQ(c(), expected_.values);
  EXPECT_FINDING(core_race, run(false));
}

TEST_F(MatmulClass, ATileIsAskedForAndThenAwaited) {
  tiling_ = plain_tiling(kM, kN, kK, kM, kN, 16);
  const auto results = chip_.output<float>(kM * kN);
  EXPECT_CLEAN(served<IntoUb>([&](IntoUb& mm, TPipe& pipe) {
    const auto tile = buffer<float>(pipe, kM * kN);
    set_operands(mm), mm.SetWorkspace(results), mm.Iterate<false>();
    mm.AsyncGetTensorC(tile);
    mm.WaitGetTensorC();
    sync<HardEvent::V_MTE3>();
    DataCopy(c_gm_, tile, kM * kN);
  }));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, BothClientsKeepTheirPartialSums) {
  tiling_ = plain_tiling(kM, kN, kK, 32, kN, 16);
  tiling_.dbL0C = 1;
  const auto kernel = [&] {
    TPipe pipe;
    Plain mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling_);
    const auto row = GetBlockIdx() * kM / 2;
    mm.SetSingleShape(kM / 2, kN, 2);
    // More products than the link holds requests.
    for (int k = 0; k < kK; k += 2) {
      mm.SetTensorA(a_gm_[row * kK + k]);
      mm.SetTensorB(b_gm_[k * kN]);
      mm.Iterate(k > 0);
    }
    mm.GetTensorC(c_gm_[row * kN]);
  };
  EXPECT_CLEAN(chip_.run(kernel, 1, kMixedCores));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, SharedOperandsMakeOneProductForTheBlock) {
  static constexpr MatmulConfig kDual =
      GetMDLConfig(false, false, 0, false, false, false, false, true, true, false, true);
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  const auto check = [&]<typename Class>() {
    c_gm_ = Matrix(kM, kN).on<float>(chip_);
    const auto kernel = [&] {
      TPipe pipe;
      Class mm;
      REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling_);
      set_operands(mm);
      mm.IterateAll(c_gm_, 1);
      if (isa::core().unit == isa::Unit::vector) DataCopy(buffer<float>(pipe, kN), c_gm_, kN);
    };
    EXPECT_CLEAN(chip_.run(kernel, 1, kMixedCores));
    EXPECT_EQ(c(), expected_.values);
  };
  check.operator()<Matmul<Shared, Shared, Float>>();
  check.operator()<Matmul<Shared, Shared, Float, Float, kDual>>();
}

class MatmulClassOn3510 : public MatmulClass {
 protected:
  MatmulClassOn3510() : MatmulClass("dav-3510") {}
};

TEST_F(MatmulClassOn3510, ASplitPolicyGivesEachClientHalfATile) {
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  using Local = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
  tiling_ = plain_tiling(kM, kN, kK, kM, kN, kK);
  const auto check = [&]<typename Class>(uint16_t rows, uint16_t columns) {
    c_gm_ = chip_.output<float>(kM * kN);
    uint8_t* const workspace = system_workspace(chip_);
    const auto kernel = [&] {
      TPipe pipe;
      Class mm;
      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling_);
      const auto half_tile = buffer<float>(pipe, rows * columns);
      set_operands(mm), mm.Iterate(), mm.GetTensorC(half_tile, 0, true);
      sync<HardEvent::V_MTE3>();
      const auto blocks = static_cast<uint16_t>(columns / 8), gap = static_cast<uint16_t>(kN / 8 - blocks);
      DataCopy(c_gm_[GetBlockIdx() * (rows < kM ? rows * kN : columns)], half_tile, {rows, blocks, 0, gap});
    };
    EXPECT_CLEAN(chip_.run(kernel, 1, kMixedCores));
    EXPECT_EQ(c(), expected_.values);
  };
  using namespace Impl::Detail;
  check.operator()<Matmul<Shared, Shared, Local, Float, CFG_NORM, MatmulCallBackFunc<>, SplitMMatmulPolicy>>(kM / 2,
                                                                                                             kN);
  check.operator()<Matmul<Shared, Shared, Local, Float, CFG_NORM, MatmulCallBackFunc<>, SplitNMatmulPolicy>>(kM,
                                                                                                             kN / 2);
}

TEST_F(MatmulClass, TwoObjectsTakeTurnsOnOneCore) {
  const GlobalTensor<float> second = chip_.output<float>(kM * kN);
  EXPECT_CLEAN(direct<Plain>([&](Plain& mm) {
    Matmul<Half, Half, Float, Float, CFG_MDL> other;
    const TCubeTiling tiling = plain_tiling(kM, kN, kK, 16, 32, 48);
    other.Init(&tiling);
    set_operands(mm);
    set_operands(other);
    while (mm.Iterate()) mm.GetTensorC(c_gm_);
    mm.End();
    while (other.Iterate()) other.GetTensorC(second);
  }));
  EXPECT_EQ(c(), expected_.values);
  EXPECT_EQ(numbers(chip_, second), expected_.values);
}

TEST_F(MatmulClass, WritesFractals) {
  static constexpr MatmulConfig kSplit =
      GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulFuncParams{.isEnableChannelSplit = true});
  using Fractals = InGlobal<float, false, CubeFormat::NZ>;
  EXPECT_CLEAN(all_of<Matmul<Half, Half, Fractals>>());
  EXPECT_EQ(c(), expected_.in_strips(16).values);
  EXPECT_CLEAN(all_of<Matmul<Half, Half, Fractals, Float, kSplit>>());
  EXPECT_EQ(c(), expected_.in_strips(8).values);
}

TEST_F(MatmulClass, ATriangularPolicySkipsBlocks) {
  c_gm_ = Matrix(kM, kN).on<float>(chip_);
  EXPECT_CLEAN(
      all_of<Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::TrianUpperMatmulPolicy>>());
  for (int i = 0; i < kM; ++i) {
    for (int j = 0; j < kN; ++j) expected_.at(i, j) *= i / 16 <= j / 32;
  }
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, PartialOutputsAddUpToTheProduct) {
  static constexpr MatmulConfig kPartial =
      GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulFuncParams{.isPartialOutput = true});
  tiling_.baseN = kN;
  c_gm_ = Matrix(kM, kN).on<float>(chip_);
  int count = 0;
  EXPECT_CLEAN(direct<Matmul<Half, Half, Float, Float, kPartial>>([&](auto& mm) {
    for (set_operands(mm); mm.Iterate(); ++count) mm.GetTensorC(c_gm_[count / 3 * 16 * kN], 1, true);
  }));
  EXPECT_EQ(count, 3 * 3);
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, AConstantTilingNeedsNoneAtRunTime) {
  static constexpr auto kFixed = GetMatmulApiTiling<Half, Half, Float, Float>(
      GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{10000, 10000, 10000, 32, 32, 32}));
  EXPECT_CLEAN(direct<Matmul<Half, Half, Float, Float, kFixed>>([&](auto& mm) {
    mm.Init(nullptr);
    mm.SetOrgShape(kM, kN, kK);
    mm.SetSingleShape(kM, kN, kK);
    set_operands(mm);
    mm.IterateAll(c_gm_);
  }));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, AScalarOperandSumsAlongK) {
  tiling_.singleCoreM = 1;
  c_gm_ = chip_.output<float>(kN);
  EXPECT_CLEAN(direct<Plain>([&](Plain& mm) { mm.SetTensorA(half(2)), mm.SetTensorB(b_gm_), mm.IterateAll(c_gm_); }));
  Matrix twos(1, kK);
  twos.values.assign(kK, 2);
  EXPECT_EQ(c(), product(twos, b_).values);
}

void copy_b(const LocalTensor<int8_t>& l1, const void* gm, int row, int col, int rows, int columns, uint64_t stride,
            uint64_t) {
  GlobalTensor<half> b;
  b.SetGlobalBuffer(static_cast<const half*>(gm));
  const auto height = static_cast<uint16_t>(rows), width = static_cast<uint16_t>(columns);
  DataCopy(l1.ReinterpretCast<half>(), b[row * 32 * stride + col * 32],
           Nd2NzParams(1, height, width, 0, static_cast<uint16_t>(stride), height, 1, 0));
}

void copy_c(const void* gm, const LocalTensor<int8_t>& l0c, const void* parameters, uint64_t, uint64_t) {
  const auto& tile = *static_cast<const DataCopyOutParams*>(parameters);
  GlobalTensor<float> c;
  c.SetGlobalBuffer(static_cast<const float*>(gm));
  const auto rows = static_cast<uint16_t>(tile.burstLen / 2);
  Fixpipe(c, l0c.ReinterpretCast<float>(), FixpipeParamsV220(tile.oriNSize, rows, rows, tile.dstStride, true));
}

TEST_F(MatmulClass, CallbacksReplaceTheCopies) {
  using Custom = Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<copy_c, nullptr, copy_b>>;
  EXPECT_CLEAN(
      served<Custom>([&](auto& mm, TPipe&) { mm.SetUserDefInfo(kN), set_operands(mm), mm.IterateAll(c_gm_); }));
  for (int& value : expected_.values) value = std::max(value, 0);
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, ScalesIntegerSumsByOneFactorOrByColumn) {
  using Quantised = Matmul<InGlobal<int8_t>, InGlobal<int8_t>, Half, InGlobal<int32_t>>;
  const auto a = a_.on<int8_t>(chip_), b = b_.on<int8_t>(chip_);
  const auto c = chip_.output<half>(kM * kN);
  for (const bool by_column : {false, true}) {
    std::vector<uint64_t> words;
    Matrix scaled = expected_;
    for (int j = 0; j < kN; ++j) {
      const int scale = by_column ? j % 3 + 1 : 2;
      words.push_back(std::bit_cast<uint32_t>(static_cast<float>(scale)));
      for (int i = 0; i < kM; ++i) scaled.at(i, j) *= scale;
    }
    const auto vector = chip_.input(words);
    EXPECT_CLEAN(direct<Quantised>([&](auto& mm) {
      by_column ? mm.SetQuantVector(vector) : mm.SetQuantScalar(words[0]);
      mm.SetTensorA(a), mm.SetTensorB(b), mm.IterateAll(c);
    }));
    EXPECT_EQ(numbers(chip_, c), scaled.values);
  }
}

TEST_F(MatmulClass, ASparseBPicksTwoOfEveryFourColumnsOfA) {
  constexpr int kDepth = 192;
  const Matrix a(kM, kDepth, random_), kept(kN, kDepth / 2, random_);
  Matrix dense(kN, kDepth), index(kN, kDepth / 8);
  for (int n = 0; n < kN; ++n) {
    for (int pair = 0; pair < kDepth / 4; ++pair) {
      const int first = static_cast<int>(random_() % 3), second = first + 1 + static_cast<int>(random_() % (3 - first));
      dense.at(n, 4 * pair + first) = kept.at(n, 2 * pair);
      dense.at(n, 4 * pair + second) = kept.at(n, 2 * pair + 1);
      index.at(n, pair / 2) |= (first | (second - 1) << 2) << (pair % 2 * 4);
    }
  }
  const auto a_gm = a.on<int8_t>(chip_), b_gm = kept.on<int8_t>(chip_);
  const auto index_gm = index.in_strips(8).on<uint8_t>(chip_);
  const auto c = chip_.output<int32_t>(kM * kN);
  tiling_ = plain_tiling(kM, kN, kDepth, 32, 32, 128);
  using Sparse = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
  EXPECT_CLEAN(direct<Matmul<InGlobal<int8_t>, Sparse, InGlobal<int32_t>, InGlobal<int32_t>, CFG_MDL>>([&](auto& mm) {
    mm.SetTensorA(a_gm), mm.SetTensorB(b_gm, true), mm.SetSparseIndex(index_gm), mm.IterateAll(c);
  }));
  EXPECT_EQ(numbers(chip_, c), product(a, dense.transposed()).values);
}

// Rows [first, first + count).
Matrix rows_of(const Matrix& matrix, int first, int count) {
  Matrix part(count, matrix.columns);
  std::copy_n(&matrix.values[size_t(first) * matrix.columns], part.values.size(), part.values.begin());
  return part;
}

TEST_F(MatmulClass, TheShorterBatchIsBroadcast) {
  using Stacked = InGlobal<half, false, CubeFormat::ND, LayoutMode::NORMAL>;
  using Batched = Matmul<Stacked, Stacked, InGlobal<float, false, CubeFormat::ND, LayoutMode::NORMAL>, Float>;
  const Matrix b(2 * kK, kN, random_), bias(4, kN, random_);
  b_gm_ = b.on<half>(chip_);
  const auto bias_gm = bias.on<float>(chip_);
  tiling_ = plain_tiling(kM / 4, kN, kK, 16, 32, 32);
  tiling_.BatchNum = 4;
  std::vector<int> expected;
  for (int i = 0; i < 4; ++i) {
    const Matrix row = rows_of(bias, i, 1);
    const Matrix one = product(rows_of(a_, i * kM / 4, kM / 4), rows_of(b, i / 2 * kK, kK), &row);
    expected.insert(expected.end(), one.values.begin(), one.values.end());
  }
  EXPECT_CLEAN(direct<Batched>([&](auto& mm) {
    set_operands(mm), mm.SetBias(bias_gm), mm.SetBatchNum(4, 2), mm.IterateBatch(c_gm_, false, 0, false);
  }));
  EXPECT_EQ(c(), expected);
  c_gm_ = chip_.output<float>(kM * kN);
  EXPECT_CLEAN(served<Batched>([&](auto& mm, TPipe& pipe) {
    const auto local = buffer<float>(pipe, kM * kN);
    set_operands(mm), mm.SetBias(bias_gm), mm.IterateBatch(local, 4, 2, true);
    sync<HardEvent::V_MTE3>();
    DataCopy(c_gm_, local, kM * kN);
  }));
  EXPECT_EQ(c(), expected);
  c_gm_ = chip_.output<float>(kM * kN);
  EXPECT_CLEAN(served<Batched>([&](Batched& mm, TPipe& /*pipe*/) {
    set_operands(mm), mm.SetBias(bias_gm), mm.IterateBatch<false, true>(c_gm_, 4, 2, false);
    mm.WaitIterateBatch();
    EXPECT_EQ(c_gm_.GetValue(kM * kN - 1), expected.back());
  }));
}

// Adding over G the products of heads that lie side by side is the product of the whole rows.
TEST_F(MatmulClass, HeadsAddUpWhenCLacksTheGAxis) {
  static constexpr MatmulConfig kLoops = GetNormalConfig(false, true);
  using Heads = InGlobal<half, true, CubeFormat::ND, LayoutMode::BSNGD>;
  using Batched = Matmul<Heads, Heads, InGlobal<float, false, CubeFormat::ND, LayoutMode::BNGS1S2>, Float, kLoops>;
  const auto b = b_.transposed().on<half>(chip_);
  TCubeTiling& t = tiling_ = plain_tiling(kM, kN, kK / 5, 32, 32, 16);
  t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = t.CLayoutInfoG =
      1;
  t.ALayoutInfoS = t.CLayoutInfoS1 = kM;
  t.BLayoutInfoS = t.CLayoutInfoS2 = kN;
  t.ALayoutInfoG = t.BLayoutInfoG = t.BatchNum = 5;
  t.ALayoutInfoD = t.BLayoutInfoD = kK / 5;
  EXPECT_CLEAN(served<Batched>([&](auto& mm, TPipe&) {
    mm.SetTensorA(a_gm_), mm.SetTensorB(b, true), mm.SetWorkspace(c_gm_);
    mm.template IterateNBatch<false>(1, 5, 5, false);
    EXPECT_EQ(mm.template GetBatchTensorC<false>(5, 5).GetPhyAddr(), c_gm_.GetPhyAddr());
  }));
  EXPECT_EQ(c(), expected_.values);
}

TEST_F(MatmulClass, NamesAnImpossibleTiling) {
  const auto message = [&](isa::Rule rule, const TCubeTiling& tiling) {
    tiling_ = tiling;
    const Result result = all_of<Plain>();
    return result.has_error(rule) ? result.find(rule)->message : "";
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(message(isa::Rule::local_overflow, plain_tiling(kM, kN, kK, 256, 256, 16)), HasSubstr("baseM x baseN"));
  EXPECT_THAT(message(isa::Rule::local_overflow, plain_tiling(kM, kN, kK, 16, 128, 512)), HasSubstr("baseN x baseK"));
  EXPECT_THAT(message(isa::Rule::parameter_range, {}), HasSubstr("baseM of the tiling is 0"));
  TCubeTiling deep = plain_tiling(kM, kN, kK, 128, 128, 128);
  deep.depthA1 = 15;
  EXPECT_THAT(message(isa::Rule::local_overflow, deep), HasSubstr("557056 bytes of L1"));
}

TEST_F(MatmulClass, NamesAWrongCall) {
  EXPECT_FINDING(parameter_range, direct<Plain>([&](Plain& mm) { mm.IterateAll(c_gm_); }));
  EXPECT_FINDING(deadlock, served<Plain>([&](Plain& mm, TPipe&) { set_operands(mm), mm.GetTensorC(c_gm_); }));
  EXPECT_FINDING(uninitialized_read, direct<Plain>([&](Plain& mm) { set_operands(mm), mm.Iterate(true); }));
  // A missing SetTail.
  tiling_.singleCoreM = kM + 16;
  EXPECT_FINDING(global_bounds, all_of<Plain>());
}

}  // namespace
}  // namespace ascsim::testing
