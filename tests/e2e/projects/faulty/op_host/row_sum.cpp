// The sum of each row of a matrix. The attribute `fault` chooses a mistake.
#include "../op_kernel/row_sum_tiling.h"
#include "register/op_def_registry.h"

namespace {

volatile uint32_t zero = 0;
uint32_t* volatile nowhere = nullptr;

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() != 2 || shape[0] > 5000) return ge::GRAPH_FAILED;
  const std::string fault = context->GetAttrs()->GetStr(0);
  auto& data = *context->GetTilingData<RowSumTiling>();
  data.rows = shape[0];
  data.columns = shape[1];
  data.columns_of_core_1 = fault == "short" && data.columns > 300 ? 300 : data.columns;
  data.skipped_row = fault == "skip" ? 20 : data.rows;
  if (data.rows == 2) {
    // clang-format off
    if (fault == "divide") data.rows = data.columns / zero;
    if (fault == "null") *nowhere = 1;
    if (fault == "hang") while (zero == 0) {}
    // clang-format on
  }
  context->SetBlockDim((data.rows + kRowsPerCore - 1) / kRowsPerCore);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus OnePerRow(gert::InferShapeContext* context) {
  const bool empty = std::string(context->GetAttrs()->GetStr(0)) == "empty";
  *context->GetOutputShape(0) = {empty ? 0 : context->GetInputShape(0)->GetDim(0)};
  return ge::GRAPH_SUCCESS;
}

}  // namespace

class RowSum : public ops::OpDef {
 public:
  explicit RowSum(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Attr("fault").AttrType(ops::OPTIONAL).String("");
    SetInferShape(OnePerRow);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(RowSum);
