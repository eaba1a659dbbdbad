// The host side of z = x + y. The tiling key chooses between two kernels.
#include "../op_kernel/add_custom_plan.h"
#include "add_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

// The 910A and the 310P keep the top of the Unified Buffer for the APIs' own scratch.
constexpr uint64_t kScratchBytes = 8192;

ge::graphStatus ChooseKernel(gert::TilingContext* context) {
  const uint64_t length = context->GetInputTensor(0)->GetShapeSize();
  if (static_cast<uint64_t>(context->GetInputTensor(1)->GetShapeSize()) != length) return ge::GRAPH_FAILED;

  const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
  uint64_t ub_bytes = 0;
  chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
  ub_bytes -= kScratchBytes;

  if (length == kFixedCores * kFixedCoreLength) {
    context->SetTilingKey(KEY_FIXED_SHAPE);
    context->SetBlockDim(kFixedCores);
  } else {
    const auto budget = BudgetOf(ub_bytes, ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType()));
    context->SetTilingKey(KEY_ANY_SHAPE);
    context->SetBlockDim(ascsim::tiling::split_elements(length, chip.GetCoreNumAiv(), budget).coreNum);
  }

  optiling::AddCustomTilingData data;
  data.set_length(length);
  data.set_ub_bytes(ub_bytes);
  gert::TilingData* raw = context->GetRawTilingData();
  data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(data.GetDataSize());
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus SameShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class AddCustom : public OpDef {
 public:
  explicit AddCustom(const char* name) : OpDef(name) {
    Describe(Input("x"));
    Describe(Input("y"));
    Describe(Output("z"));
    SetInferShape(SameShape);
    AICore().SetTiling(ChooseKernel);
    for (const char* chip : {"ascend910b", "ascend910", "ascend310p", "ascend310b"}) AICore().AddConfig(chip);
  }

 private:
  static void Describe(OpParamDef& tensor) {
    tensor.ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
  }
};

OP_ADD(AddCustom);

}  // namespace ops
