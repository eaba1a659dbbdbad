// Contexts that a program builds for itself.
#include "tiling/context/context_builder.h"

#include <gtest/gtest.h>

#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using context_ascendc::ContextBuilder;

struct Seen {
  int64_t second_rows, last_of_list, extra;
  uint16_t constant;
};

// Its inputs are a list, an optional tensor and a constant.
ge::graphStatus tile(gert::TilingContext* context) {
  if (context->GetOptionalInputShape(1) != nullptr) return ge::GRAPH_FAILED;
  *context->GetTilingData<Seen>() = {context->GetDynamicInputShape(0, 1)->GetStorageShape().GetDim(0),
                                     context->GetAttrs()->GetListInt(1)->GetData()[2],
                                     *context->GetCompileInfo<int64_t>(),
                                     context->GetRequiredInputTensor(2)->GetData<uint16_t>()[1]};
  context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
  context->GetWorkspaceSizes(2)[1] = static_cast<size_t>(*context->GetAttrs()->GetFloat(0));
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(BuiltByHand).Tiling(tile);

TEST(ContextBuilder, FeedsATilingFunctionAndKeepsWhatItDecides) {
  const auto data = gert::TilingData::CreateCap(64), sizes = gert::ContinuousVector::Create<size_t>(2);
  auto* const workspaces = reinterpret_cast<gert::ContinuousVector*>(sizes.get());
  float constants[] = {0, 1.5};
  int64_t compile_info = 77;
  const auto holder = ContextBuilder()
                          .SetOpNameType("node", "BuiltByHand")
                          .NodeIoNum(3, 1)
                          .IrInstanceNum({2, 0, 1})
                          .AddInputTd(2, ge::DT_FLOAT16, ge::FORMAT_ND, ge::FORMAT_ND, {{2}, {2}}, constants)
                          .AddInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{3, 4}, {3, 4}})
                          .AddInputTd(1, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{5, 4}, {5, 4}})
                          .AddOutputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{8, 4}, {8, 4}})
                          .AddAttr("bytes", 96.0F)
                          .AddAttr("axes", std::vector<int64_t>{1, 2, 9})
                          .CompileInfo(&compile_info)
                          .AddPlatformInfo("Ascend910B4")
                          .TilingData(data.get())
                          .Workspace(workspaces)
                          .BuildTilingContext();
  auto* const context = holder->GetContext<gert::TilingContext>();
  const context_ascendc::OpTilingRegistry registry;
  EXPECT_EQ(registry.GetTilingFunc("Unknown"), nullptr);
  ASSERT_EQ(registry.GetTilingFunc("BuiltByHand")(context), ge::GRAPH_SUCCESS);

  const auto& seen = *static_cast<const Seen*>(reinterpret_cast<gert::TilingData*>(data.get())->GetData());
  EXPECT_EQ(std::tuple(seen.second_rows, seen.last_of_list, seen.extra, seen.constant), std::tuple(5, 9, 77, 0x3e00));
  EXPECT_EQ(context->GetBlockDim(), 40U);
  EXPECT_STREQ(context->GetNodeName(), "node");
  EXPECT_EQ(static_cast<const size_t*>(workspaces->GetData())[workspaces->GetSize() - 1], 96U);
  EXPECT_EQ(context->GetWorkspaceSizes(3), nullptr);
}

TEST(ContextBuilder, BuildsAParseContextFromPointers) {
  char json[] = R"({"a": 1})";
  int info = 0;
  const auto holder = ContextBuilder().Inputs({json}).Outputs({&info}).BuildKernelRunContext();
  EXPECT_EQ(holder->GetContext<gert::KernelContext>()->GetOutputPointer<int>(0), &info);
  EXPECT_EQ(holder->GetContext<gert::TilingParseContext>()->GetCompiledInfo<int>(), &info);
  EXPECT_STREQ(holder->GetContext<gert::TilingParseContext>()->GetCompiledJson(), json);
}

TEST(ContextBuilder, NamesWhatIsWrong) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(ContextBuilder().NodeIoNum(1, 0).BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder().AddAttr("a", true).AddAttr("a", false).BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder().AddPlatformInfo("Pentium").BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder()
                .NodeIoNum(1, 0)
                .AddInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{2}, {2}}, "absent.bin")
                .BuildTilingContext(),
            nullptr);
  EXPECT_FALSE(context_ascendc::OpTilingRegistry().LoadTilingLibrary("absent.so"));
  const std::string messages = testing::internal::GetCapturedStderr();
  for (const char* cause :
       {"AddInputTd", "added twice", "Pentium", "8 bytes of input 0 from absent.bin", "absent.so"}) {
    EXPECT_NE(messages.find(cause), std::string::npos) << messages;
  }
}

}  // namespace
