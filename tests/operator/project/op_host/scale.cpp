// y = x * factor + bias, where the bias is optional. In the older style: one file, and tiling data from macros.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Factor)
TILING_DATA_FIELD_DEF(float, value);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(FactorOp, Factor)

BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint8_t, rank);
TILING_DATA_FIELD_DEF_ARR(int16_t, 3, dims);
TILING_DATA_FIELD_DEF_STRUCT(Factor, factor);
TILING_DATA_FIELD_DEF(uint32_t, perBlock);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  ScaleTiling tiling;
  int16_t dims[3] = {-1, -1, -1};
  for (size_t i = 0; i < shape.GetDimNum() && i < 3; ++i) dims[i] = shape.GetDim(i);
  tiling.set_rank(shape.GetDimNum());
  tiling.set_dims(dims);
  tiling.factor.set_value(*context->GetAttrs()->GetFloat(0));
  tiling.set_perBlock(32);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(shape.GetShapeSize() / 32);
  context->SetTilingKey(context->GetOptionalInputShape(1) == nullptr ? 1 : 2);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class Scale : public OpDef {
 public:
  explicit Scale(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE);
    Output("y").ParamType(REQUIRED).Follow("x");
    Attr("factor").AttrType(OPTIONAL).Float(2.0);
    AICore().SetTiling(optiling::TilingFunc);
    AICore().AddConfig("ascend310b");
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(Scale);

}  // namespace ops
