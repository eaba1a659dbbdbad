// Operators that leave the test to guess what they take. All keep the shape inference that a generator writes.
#include <cstdio>

#include "../op_kernel/lengths.h"
#include "register/op_def_registry.h"

namespace {

constexpr int64_t kMostElements = 70000;  // The kernels are scalar loops.

ge::graphStatus ByRows(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetShapeSize() > kMostElements) return ge::GRAPH_FAILED;
  const auto columns = static_cast<uint32_t>(shape.GetDim(shape.GetDimNum() - 1));
  *context->GetTilingData<Lengths>() = {static_cast<uint32_t>(shape.GetShapeSize() / columns), columns};
  return context->SetBlockDim(1);
}

ge::graphStatus OneAxis(gert::TilingContext* context) {
  return context->GetInputShape(0)->GetStorageShape().GetDimNum() == 1 ? ByRows(context) : ge::GRAPH_FAILED;
}

ge::graphStatus Always2048(gert::TilingContext* context) {
  *context->GetTilingData<Lengths>() = {1, 2048};
  return context->SetBlockDim(1);
}

ge::graphStatus OnlyEvenFloats(gert::TilingContext* context) {
  if (context->GetInputDesc(0)->GetDataType() != ge::DT_FLOAT) return std::puts("no halves yet"), ge::GRAPH_FAILED;
  if (context->GetInputTensor(0)->GetShapeSize() % 2 != 0) return std::fputs("odd\n", stderr), ge::GRAPH_FAILED;
  return ByRows(context);
}

ge::graphStatus ReadsValues(gert::TilingContext* context) {
  return context->GetInputTensor(1)->GetData<int32_t>()[0] == 7 ? ByRows(context) : ge::GRAPH_FAILED;
}

ge::graphStatus LikeFirstInput(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

using Types = std::vector<ge::DataType>;

struct Binary : ops::OpDef {
  Binary(const char* name, const char* second, const Types& data, const Types& seconds,
         ge::graphStatus (*tiling)(gert::TilingContext*))
      : OpDef(name) {
    const std::vector<ge::Format> formats(data.size(), ge::FORMAT_ND);
    Input("x").DataType(data).Format(formats);
    Input(second).DataType(seconds).Format(formats);
    Output("z").DataType(data).Format(formats);
    SetInferShape(LikeFirstInput);
    AICore().SetTiling(tiling).AddConfig("ascend910b").AddConfig("ascend310b");
  }
};

const Types kFloat = {ge::DT_FLOAT}, kInt = {ge::DT_INT32}, kFloats = {ge::DT_FLOAT16, ge::DT_FLOAT};

}  // namespace

#define OPERATOR(Name, ...)                                        \
  struct Name : Binary {                                           \
    explicit Name(const char* name) : Binary(name, __VA_ARGS__) {} \
  };                                                               \
  OP_ADD(Name)

OPERATOR(Dot, "y", kInt, kInt, ByRows);
OPERATOR(TimesScalar, "y", kFloat, kFloat, ByRows);
OPERATOR(TimesColumn, "scale", kFloat, kFloat, ByRows);
OPERATOR(Quotient, "y", kInt, kInt, ByRows);
OPERATOR(Take, "places", kFloat, kInt, OneAxis);
OPERATOR(Fixed, "y", kFloat, kFloat, Always2048);
OPERATOR(Picky, "y", kFloats, kFloats, OnlyEvenFloats);
OPERATOR(Peeks, "y", kFloat, kInt, ReadsValues);
OPERATOR(Idle, "y", kFloat, kFloat, ByRows);

struct FirstOfList : ops::OpDef {
  explicit FirstOfList(const char* name) : OpDef(name) {
    Input("x").ParamType(ops::DYNAMIC).DataType(kFloat).Format({ge::FORMAT_ND});
    Output("z").DataType(kFloat).Format({ge::FORMAT_ND});
    SetInferShape(LikeFirstInput);
    AICore().SetTiling(OneAxis).AddConfig("ascend910b");
  }
};
OP_ADD(FirstOfList);
