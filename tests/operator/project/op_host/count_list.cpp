// In the repositories' style: functions registered apart, a plain tiling struct and a template kernel.
#include "../op_kernel/count_list_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "runtime/continuous_vector.h"
#include "util/platform_util.h"

namespace {

struct CompileInfo {
  uint32_t cores;
};

ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<CompileInfo>()->cores = Ops::Base::GetAivCoreNum(context);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tiling(gert::TilingContext* context) {
  const gert::Tensor* weights = context->GetRequiredInputTensor(1);
  OP_CHECK_IF(weights->GetShapeSize() != 2, OP_LOGE(context, "%ld weights", weights->GetShapeSize()),
              return ge::GRAPH_FAILED);
  auto* tiling = context->GetTilingData<CountListTiling>();
  OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
  memcpy_s(tiling->weights, sizeof(tiling->weights), weights->GetData<int64_t>(), weights->GetSize());
  tiling->options.negate = *context->GetAttrs()->GetBool(1);
  context->SetBlockDim(context->GetCompileInfo<CompileInfo>()->cores == 48 ? 1 : 0);
  ASCENDC_TPL_SEL_PARAM(context, context->GetDynamicInputDesc(0, 0)->GetDataType(), *context->GetAttrs()->GetInt(0));
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {2};
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(CountList).Tiling(Tiling).TilingParse<CompileInfo>(Parse);
IMPL_OP_INFERSHAPE(CountList).InferShape(InferShape);

namespace ops {

class CountList : public OpDef {
 public:
  explicit CountList(const char* name) : OpDef(name) {
    Input("xs").ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT64});
    Input("weights").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
    Output("y").Follow("xs", FollowType::DTYPE).InitValue({ScalarType::INT32, 5}).OutputShapeDependOnCompute();
    Attr("step").Int();
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(CountList);

}  // namespace ops
