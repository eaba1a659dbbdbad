// Each documented constraint of the Matmul class, broken and kept.
#include "cube/expect_pair.h"
#include "matmul/product.h"

namespace ascsim::testing {
namespace {
namespace constraints {

using namespace AscendC;

constexpr int kSide = 96;
constexpr const char *k910B = "Ascend910B1", *k310B = "Ascend310B1", *k310P = "Ascend310P3", *k950 = "dav-3510";

using H = InGlobal<half>;
using F = InGlobal<float>;
using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
template <typename T, LayoutMode layout = LayoutMode::NORMAL>
using Stack = InGlobal<T, false, CubeFormat::ND, layout>;
template <const auto& config = CFG_NORM, typename C = F>
using Halves = Matmul<H, H, C, F, config>;
using Bytes = Matmul<InGlobal<int8_t>, InGlobal<int8_t>, H>;

constexpr MatmulConfig with(bool MatmulConfig::*field, bool value = true, MatmulConfig config = CFG_NORM) {
  config.*field = value;
  return config;
}

// A kernel that registers one object and gives it operands; `before` and `body` do the rest.
struct Kernel {
  const char* soc = k910B;
  bool mixed = false;
  TCubeTiling tiling = plain_tiling(kSide, kSide, kSide, 32, 32, 32);
  bool turn_a = false, turn_b = false;

  template <typename Class, typename Body>
  Result run(Body body) const {
    Chip chip(soc);
    const auto zeros = chip.input(std::vector<float>(16 * kSide * kSide));
    const auto c = chip.output<typename Class::DstT>(4 * kSide * kSide);
    uint8_t* const workspace = mixed ? system_workspace(chip) : nullptr;
    const auto kernel = [&] {
      TPipe pipe;
      Class mm;
      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
      if (GetBlockIdx() != 0 && !mm.object().job.traits->fixed.cfg.enableMixDualMaster) return;
      mm.SetTensorA(zeros.template ReinterpretCast<typename Class::SrcAT>(), turn_a);
      mm.SetTensorB(zeros.template ReinterpretCast<typename Class::SrcBT>(), turn_b);
      body(mm, c, zeros);
    };
    return chip.run(kernel, 1, mixed ? kMixedCores : kCubeCores);
  }
  template <typename Class>
  Result all() const {
    return run<Class>([](Class& mm, auto c, auto) {
      if (isa::features().matmul_through_ub) mm.SetLocalWorkspace({});
      mm.IterateAll(c);
    });
  }
};

LocalTensor<float> in_ub() { return {TPosition::VECIN, 0, 2 * kSide * kSide}; }

template <typename Wrong, typename Right>
void expect_classes(const char* text, const Kernel& kernel = {}) {
  expect_pair(text, [&](bool wrong) { return wrong ? kernel.all<Wrong>() : kernel.all<Right>(); });
}

template <typename Class>
void expect_chips(const char* text, const char* lacks, const char* has = k910B) {
  expect_pair(text, [&](bool wrong) { return Kernel{wrong ? lacks : has}.all<Class>(); });
}

// `change(tiling, wrong)`.
template <typename Class = Halves<>, typename Change>
void expect_tilings(const char* text, Change change, Kernel kernel = {}) {
  expect_pair(text, [&](bool wrong) {
    Kernel changed = kernel;
    change(changed.tiling, wrong);
    return changed.all<Class>();
  });
}

// `body(mm, c, zeros, wrong)`.
template <typename Class = Halves<>, typename Body>
void expect_calls(const char* text, Body body, const Kernel& kernel = {}) {
  expect_pair(text, [&](bool wrong) {
    return kernel.run<Class>([&](Class& mm, auto c, auto zeros) { body(mm, c, zeros, wrong); });
  });
}

TEST(MatmulConstraints, EachFieldOfTheTilingHasItsRange) {
  struct Row {
    const char* text;
    int32_t TCubeTiling::*field;
    int32_t wrong, right;
  };
  for (const Row& row : {Row{"baseK of the tiling is 24", &TCubeTiling::baseK, 24, 16},
                         Row{"depthA1 of the tiling is 3", &TCubeTiling::depthA1, 3, 1},
                         Row{"depthA1 of the tiling is 10", &TCubeTiling::depthA1, 10, 9},
                         Row{"depthB1 of the tiling is 0", &TCubeTiling::depthB1, 0, 1},
                         Row{"depthB1 of the tiling is 2", &TCubeTiling::stepKb, 3, 2},
                         Row{"stepM of the tiling is 0", &TCubeTiling::stepM, 0, 2},
                         Row{"isBias of the tiling", &TCubeTiling::isBias, 2, 0},
                         Row{"iterateOrder of the tiling", &TCubeTiling::iterateOrder, 2, 1},
                         Row{"dbL0B of the tiling", &TCubeTiling::dbL0B, 3, 1},
                         Row{"dbL0A of the tiling is 2", &TCubeTiling::baseM, 528, 512},
                         Row{"of each row of A", &TCubeTiling::Ka, kSide - 1, kSide + 1}}) {
    expect_tilings(row.text, [&](TCubeTiling& t, bool wrong) {
      t.*row.field = wrong ? row.wrong : row.right;
      t.dbL0C = 1;
    });
  }
  expect_tilings("dbL0C of the tiling is 2",
                 [](TCubeTiling& t, bool wrong) { t.baseM = 128, t.baseN = 256, t.dbL0C = wrong ? 2 : 1; });
  expect_tilings<Matmul<InGlobal<int8_t>, InGlobal<int8_t, true>, InGlobal<int32_t>>>(
      "multiple of 32", [](TCubeTiling& t, bool wrong) { t.baseK = wrong ? 48 : 64; }, {.turn_b = true});
}

TEST(MatmulConstraints, TemplatesRestrictTheTiling) {
  static constexpr MatmulConfig kPreload = GetMDLConfig(false, false, 2), kBasic = GetBasicConfig(32, 32, 32);
  static constexpr MatmulConfig kOuter =
      GetNormalConfig(false, false, false, BatchMode::NONE, true, IterateOrder::ORDER_M, ScheduleType::OUTER_PRODUCT);
  static constexpr MatmulConfig kSharedL0 = with(&MatmulConfig::isA2B2Shared);
  expect_tilings<Halves<CFG_MDL>>("MDL allows 1", [](TCubeTiling& t, bool wrong) {
    t.stepM = 2, t.stepKa = wrong ? 1 : 3, t.depthA1 = 2 * t.stepKa;
  });
  expect_tilings<Halves<CFG_MDL>>("must divide the other",
                                  [](TCubeTiling& t, bool wrong) { t.stepKa = t.depthA1 = wrong ? 2 : 3; });
  expect_tilings<Halves<kPreload>>(
      "doMTE2Preload 2", [](TCubeTiling& t, bool wrong) { t.stepKb = wrong ? 1 : 3, t.depthB1 = 2 * t.stepKb; });
  expect_tilings<Halves<kBasic>>("must equal", [](TCubeTiling& t, bool wrong) { t.baseK = wrong ? 16 : 32; });
  expect_tilings<Halves<kBasic>>("no tails", [](TCubeTiling& t, bool wrong) { t.singleCoreM = wrong ? 80 : 64; });
  expect_tilings<Halves<kOuter>>("stepN above 1", [](TCubeTiling& t, bool wrong) { t.stepN = wrong ? 1 : 2; });
  expect_tilings<Halves<kSharedL0>>(
      "isA2B2Shared", [](TCubeTiling& t, bool wrong) { t.dbL0A = 1, t.baseM = 256, t.baseK = wrong ? 80 : 64; });
  expect_tilings<Matmul<H, H, F, F, CFG_MDL, MatmulCallBackFunc<>, Impl::Detail::NBuffer33MatmulPolicy>>(
      "NBuffer33", [](TCubeTiling& t, bool wrong) { t.stepKa = t.stepKb = t.depthA1 = t.depthB1 = wrong ? 1 : 3; });
}

TEST(MatmulConstraints, FormatsRestrictTheShape) {
  const auto rows = [](TCubeTiling& t, bool wrong) { t.M = t.singleCoreM = wrong ? 40 : 48; };
  expect_tilings<Matmul<InGlobal<half, false, CubeFormat::NZ>, H, F>>("A is in CubeFormat::NZ", rows);
  expect_tilings<Halves<CFG_NORM, InGlobal<float, false, CubeFormat::NZ>>>("whole fractals", rows);
  expect_tilings<Matmul<InGlobal<half, false, CubeFormat::VECTOR>, H, F>>(
      "one row", [](TCubeTiling& t, bool wrong) { t.M = t.singleCoreM = wrong ? 2 : 1; });
  expect_tilings("multiples of 32 bytes", [](TCubeTiling& t, bool wrong) { t.N = t.singleCoreN = wrong ? 36 : 40; },
                 {k310P});
}

TEST(MatmulConstraints, TransposesAreDeclared) {
  expect_classes<Halves<>, Matmul<H, InGlobal<half, true>, F>>(
      "does not allow it", {.tiling = plain_tiling(kSide, kSide / 2, kSide, 32, 32, 32), .turn_b = true});
  const Result square = Kernel{.turn_b = true}.all<Halves<>>();
  ASSERT_EQ(square.findings.size(), 1);
  EXPECT_FALSE(square.findings[0].is_error());
  using Turned = Matmul<InGlobal<int8_t, true>, InGlobal<int8_t>, InGlobal<int32_t>>;
  expect_pair("must agree", [](bool wrong) {
    return Kernel{.tiling = plain_tiling(kSide, kSide, kSide, 48, 32, 32), .turn_a = !wrong}.all<Turned>();
  });
  expect_pair("transposed A of int8_t",
              [](bool wrong) { return Kernel{.soc = wrong ? k310P : k910B, .turn_a = true}.all<Turned>(); });
  expect_classes<Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>, H, F>, Halves<>>("its MatmulType says");
}

TEST(MatmulConstraints, ChipsLackTemplatesAndOptions) {
  static constexpr MatmulConfig kRelu = with(&MatmulConfig::enableRelu), kBasic = GetBasicConfig(32, 32, 32);
  expect_chips<Halves<CFG_MDL>>("MDL template", k310B, k310P);
  expect_chips<Halves<kBasic>>("BasicBlock", k310P);
  expect_chips<Halves<kRelu>>("enableRelu", k910B, k950);
  expect_chips<Halves<CFG_NORM, InGlobal<float, false, CubeFormat::ND_ALIGN>>>("ND_ALIGN", k310B);
  expect_chips<Halves<CFG_NORM, InGlobal<float, false, CubeFormat::COLUMN_MAJOR>>>("COLUMN_MAJOR", k910B, k950);
  expect_chips<Matmul<H, H, F, F, CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::TrianUpperMatmulPolicy>>("policy",
                                                                                                         k310B);
}

TEST(MatmulConstraints, ChipsLackCalls) {
  using Plain = Halves<>;
  using Global = GlobalTensor<float>;
  const std::pair<const char*, void (*)(Plain&, Global, Global)> rows[] = {
      {"enSequentialWrite", [](Plain& mm, Global c, Global) { mm.IterateAll(c, 0, true); }},
      {"IterateAll<false>", [](Plain& mm, Global c, Global) { mm.IterateAll<false>(c); }},
      {"enPartialSum",
       [](Plain& mm, Global, Global) { mm.SetTail(32, 32), mm.Iterate(), mm.SetTail(), mm.Iterate(true); }},
      {"a scalar", [](Plain& mm, Global, Global) { mm.SetTensorA(half(1)); }},
      {"SetHF32", [](Plain& mm, Global, Global) { mm.SetHF32(true); }},
      {"SetWorkspace", [](Plain& mm, Global c, Global) { mm.SetWorkspace(c); }},
      {"SetBatchNum", [](Plain& mm, Global, Global) { mm.SetBatchNum(1, 1); }},
      {"GetSubBlockIdx", [](Plain& mm, Global, Global) { mm.GetSubBlockIdx(); }},
      {"SetQuantVector",
       [](Plain& mm, Global, Global) { mm.SetQuantVector(LocalTensor<uint64_t>(TPosition::A1, 0, 8)); }},
  };
  for (const auto& row : rows) {
    expect_pair(row.first, [&](bool wrong) { return Kernel{wrong ? k310B : k910B}.run<Plain>(row.second); });
  }
  expect_calls("changes layouts",
               [](Plain& mm, auto c, auto, bool wrong) {
                 if (!wrong) mm.SetLocalWorkspace({});
                 mm.IterateAll(c);
               },
               {k310P});
  expect_pair("bias of bfloat16_t", [](bool wrong) {
    return Kernel{wrong ? k910B : k950}.run<Matmul<H, H, F, InGlobal<bfloat16_t>>>(
        [](auto& mm, auto, auto zeros) { mm.SetBias(zeros.template ReinterpretCast<bfloat16_t>()); });
  });
}

TEST(MatmulConstraints, OptionsNeedTheirTemplates) {
  static constexpr MatmulConfig kSplit = with(&MatmulConfig::isEnableChannelSplit);
  static constexpr MatmulConfig kPartial = with(&MatmulConfig::isPartialOutput, true, CFG_MDL);
  static constexpr MatmulConfig kDual = with(&MatmulConfig::enableMixDualMaster);
  expect_classes<Halves<kSplit>, Halves<kSplit, InGlobal<float, false, CubeFormat::NZ>>>("isEnableChannelSplit");
  expect_classes<Halves<kDual>, Matmul<Shared, Shared, F, F, kDual>>("IBSHARE on both", {.mixed = true});
  expect_pair("needs a mixed kernel",
              [](bool wrong) { return Kernel{.mixed = !wrong}.all<Matmul<H, Shared, F, F, CFG_IBSHARE_NORM>>(); });
  expect_calls<Halves<kPartial>>("needs enSequentialWrite",
                                 [](auto& mm, auto c, auto, bool wrong) { mm.Iterate(), mm.GetTensorC(c, 0, !wrong); });
  expect_pair("SetHF32 needs", [](bool wrong) {
    return Kernel{.mixed = wrong}.run<Halves<>>([](auto& mm, auto, auto) { mm.SetHF32(true); });
  });
}

TEST(MatmulConstraints, TemplateArgumentsMustSuitEachOther) {
  static constexpr MatmulConfig kBasic = GetBasicConfig(32, 32, 32), kPartial = with(&MatmulConfig::isPartialOutput);
  static constexpr MatmulConfig kBoth = with(&MatmulConfig::doSpecialMDL, true, CFG_MDL);
  static constexpr MatmulConfig kNoOrder =
      GetNormalConfig(false, false, false, BatchMode::NONE, true, IterateOrder::UNDEF, ScheduleType::OUTER_PRODUCT);
  using None = MatmulCallBackFunc<>;
  using Integers = InGlobal<int8_t>;
  const auto expect_refused = []<typename Class>(const char* text) {
    const auto nothing = [](auto&, auto, auto) {};
    expect_pair(text,
                [&](bool wrong) { return wrong ? Kernel().run<Class>(nothing) : Kernel().run<Halves<>>(nothing); });
  };
  expect_refused.operator()<Matmul<Integers, Integers, InGlobal<int32_t>, F, kBasic>>("takes no integers");
  expect_refused.operator()<Halves<kPartial>>("needs the MDL template");
  expect_refused.operator()<Halves<kBoth>>("doMultiDataLoad must be false");
  expect_refused.operator()<Halves<kNoOrder>>("needs an iterateOrder");
  expect_refused.operator()<Halves<CFG_NORM, MatmulType<TPosition::CO1, CubeFormat::ND, float>>>("C in CO1");
  expect_refused.operator()<Matmul<H, InGlobal<half, false, CubeFormat::VECTOR>, F>>("only A");
  expect_refused.operator()<Matmul<H, H, F, F, kBasic, None, Impl::Detail::TrianLowerMatmulPolicy>>("triangular");
  expect_refused.operator()<Matmul<H, H, F, F, CFG_NORM, None, Impl::Detail::NBuffer33MatmulPolicy>>("needs the MDL");
}

TEST(MatmulConstraints, TheObjectsOfAKernelAgree) {
  static constexpr MatmulConfig kSharedL0 = with(&MatmulConfig::isA2B2Shared);
  const auto run = []<typename First, typename Second>() {
    const Kernel plain;
    const auto kernel = [&] {
      TPipe pipe;
      First first;
      Second second;
      REGIST_MATMUL_OBJ(&pipe, nullptr, first, &plain.tiling, second, &plain.tiling);
    };
    return Chip().run(kernel, 1, kMixedCores);
  };
  const auto expect_alike = [&]<typename Class>(const char* text) {
    expect_pair(text,
                [&](bool wrong) { return wrong ? run.operator()<Class, Halves<>>() : run.operator()<Class, Class>(); });
  };
  expect_alike.operator()<Halves<kSharedL0>>("agree on isA2B2Shared");
  expect_alike.operator()<Matmul<Shared, Shared, F>>("all of the kernel's must");
}

TEST(MatmulConstraints, SwitchesRemoveTheirMembers) {
  static constexpr MatmulConfig kLean = [] {
    MatmulConfig config = with(&MatmulConfig::enableSetTail, false);
    config.iterateMode = ITERATE_MODE_ALL;
    return config;
  }();
  expect_calls<Halves<kLean>>("enableSetTail", [](auto& mm, auto, auto, bool wrong) {
    wrong ? mm.SetTail(1, 1, 1) : mm.SetSingleShape(1, 1, 1);
  });
  expect_calls<Halves<kLean>>("iterateMode", [](auto& mm, auto c, auto, bool wrong) {
    wrong ? static_cast<void>(mm.Iterate()) : mm.IterateAll(c);
  });
}

TEST(MatmulConstraints, CallsHaveAnOrder) {
  expect_calls("SetOrgShape must come before", [](auto& mm, auto c, auto, bool wrong) {
    if (!wrong) mm.IterateAll(c);
    mm.SetOrgShape(kSide, kSide, 2 * kSide);
  });
  expect_calls("SetSelfDefineData must come before", [](auto& mm, auto c, auto, bool wrong) {
    if (!wrong) mm.IterateAll(c);
    mm.SetSelfDefineData(1);
  });
  expect_calls<Bytes>("no scale was set", [](auto& mm, auto c, auto, bool wrong) {
    if (!wrong) mm.SetQuantScalar(0x3f800000);
    mm.IterateAll(c);
  });
  expect_calls<Bytes>("before the Iterate", [](auto& mm, auto c, auto, bool wrong) {
    mm.SetQuantScalar(0x3f800000), mm.Iterate();
    if (wrong) mm.SetQuantScalar(0x40000000);
    mm.GetTensorC(c);
  });
  expect_calls("another Matmul object", [](auto& mm, auto c, auto zeros, bool wrong) {
    Halves<> other;
    const Kernel plain;
    other.Init(&plain.tiling);
    other.SetTensorA(half(1)), other.SetTensorB(zeros.template ReinterpretCast<half>()), other.SetTail(1);
    other.IterateAll(c);
    if (!wrong) other.End();
    mm.IterateAll(c);
  });
  expect_calls("one base block", [](auto& mm, auto, auto, bool wrong) {
    mm.SetTail(32, wrong ? 64 : 32), mm.Iterate(), mm.SetTail(), mm.Iterate(true);
  });
  expect_calls(
      "no asynchronous call",
      [](Halves<>& mm, auto c, auto, bool wrong) { mm.IterateAll<false>(c, 0, false, !wrong), mm.WaitIterateAll(); },
      {.mixed = true});
  expect_calls<Halves<CFG_NORM, InUb>>("from a workspace",
                                       [](auto& mm, auto c, auto, bool wrong) {
                                         if (!wrong) mm.SetWorkspace(c);
                                         mm.template Iterate<false>(), mm.template GetTensorC<false>(in_ub());
                                       },
                                       {.mixed = true});
  expect_pair("needs isBias", [](bool wrong) {
    Kernel kernel;
    kernel.tiling.isBias = !wrong;
    return kernel.run<Halves<>>([](auto& mm, auto, auto zeros) { mm.SetBias(zeros); });
  });
}

TEST(MatmulConstraints, BuffersFollowTheRegistration) {
  const auto run = []<TPosition position>(bool early) {
    const Kernel plain;
    const auto kernel = [&] {
      TPipe pipe;
      TBuf<position> buffer;
      Halves<> mm;
      if (early) pipe.InitBuffer(buffer, 256);
      REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &plain.tiling);
      if (!early) pipe.InitBuffer(buffer, 256);
    };
    return Chip().run(kernel, 1, kMixedCores);
  };
  expect_pair("before REGIST_MATMUL_OBJ", [&](bool wrong) { return run.operator()<TPosition::A1>(wrong); });
  const Result result = run.operator()<TPosition::VECCALC>(true);
  EXPECT_TRUE(result.find(isa::Rule::queue_misuse) && !result.has_error(isa::Rule::queue_misuse)) << result;
}

TEST(MatmulConstraints, BatchesHaveTheirOwn) {
  using Batched = Matmul<Stack<half>, Stack<half>, Stack<float>>;
  Kernel kernel = {.mixed = true};
  kernel.tiling.BatchNum = 2;
  const auto twice = [](auto& mm, auto c, auto) { mm.IterateBatch(c, 2, 2, false); };
  const auto expect_refused = [&]<typename Class>(const char* text) {
    expect_pair(text, [&](bool wrong) { return wrong ? kernel.run<Class>(twice) : kernel.run<Batched>(twice); });
  };
  expect_refused.operator()<Matmul<Stack<half>, Stack<half>, Stack<float>, F, CFG_MDL>>("Norm template");
  expect_refused.operator()<Matmul<Stack<half>, H, Stack<float>>>("same LayoutMode");
  expect_pair("BatchNum", [&](bool wrong) { return (wrong ? Kernel{.mixed = true} : kernel).run<Batched>(twice); });
  expect_calls<Batched>(
      "no enSequentialWrite", [](auto& mm, auto c, auto, bool wrong) { mm.IterateBatch(c, 2, 2, wrong); }, kernel);
  expect_calls<Batched>(
      "no SetQuantScalar",
      [](auto& mm, auto c, auto, bool wrong) {
        if (wrong) mm.SetQuantScalar(0);
        mm.IterateBatch(c, 2, 2, false);
      },
      kernel);
  expect_calls<Batched>(
      "cannot write a LocalTensor",
      [](Batched& mm, auto, auto, bool wrong) {
        wrong ? mm.IterateBatch<false>(in_ub(), 2, 2, true) : mm.IterateBatch(in_ub(), 2, 2, true);
      },
      kernel);
  expect_calls<Batched>(
      "exceed L1",
      [](auto& mm, auto c, auto, bool wrong) {
        mm.SetSingleShape(16, 16, kSide), mm.IterateBatch(c, wrong ? 90 : 80, wrong ? 90 : 80, false);
      },
      kernel);
  expect_calls<Batched>(
      "isNBatch",
      [](auto& mm, auto c, auto, bool wrong) {
        mm.SetWorkspace(c);
        wrong ? mm.IterateNBatch(1, 2, 2, false) : mm.IterateBatch(c, 2, 2, false);
      },
      kernel);
}

}  // namespace constraints
}  // namespace
}  // namespace ascsim::testing
