// The host side of z = x - y: the prototype, the result's shape and the tiling.
#include "../op_kernel/sub_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr uint64_t kQueues = 3;  // x, y and z

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape != context->GetInputShape(1)->GetStorageShape()) return ge::GRAPH_FAILED;

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ub_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
  const uint64_t element_bytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const auto budget = ascsim::tiling::Budget(ub_bytes).tiles(kQueues * kBuffers, element_bytes);

  auto* tiling = context->GetTilingData<SubCustomTilingData>();
  tiling->split = ascsim::tiling::split_elements(shape.GetShapeSize(), platform.GetCoreNumAiv(), budget);
  context->SetBlockDim(tiling->split.coreNum);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus ShapeOfResult(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TypeOfResult(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

}  // namespace

namespace ops {

class SubCustom : public OpDef {
 public:
  explicit SubCustom(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
    const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
    Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
    Input("y").ParamType(REQUIRED).DataType(types).Format(formats);
    Output("z").ParamType(REQUIRED).DataType(types).Format(formats);
    SetInferShape(ShapeOfResult).SetInferDataType(TypeOfResult);
    AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend310b").AddConfig("ascend950");
  }
};

OP_ADD(SubCustom);

}  // namespace ops
