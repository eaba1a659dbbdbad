// Thirty operators. With -DFAULT each has one typical mistake, marked in its kernel or in tiling_functions.h.
#include "shape_functions.h"
#include "tiling_functions.h"

namespace {

using Types = std::vector<ge::DataType>;
const Types kHalf = {ge::DT_FLOAT16}, kFloat = {ge::DT_FLOAT}, kBoth = {ge::DT_FLOAT16, ge::DT_FLOAT};
const Types kInt = {ge::DT_INT32}, kBool = {ge::DT_BOOL};

struct Tensor {
  const char* name;
  Types types = {};  // If they are not the operator's.
};

struct Twin : ops::OpDef {
  // The last tensor is the output.
  void Define(const Types& types, const std::vector<Tensor>& tensors,
              ge::graphStatus (*infer)(gert::InferShapeContext*), ge::graphStatus (*tile)(gert::TilingContext*)) {
    for (const Tensor& tensor : tensors) {
      (&tensor == &tensors.back() ? Output(tensor.name) : Input(tensor.name))
          .ParamType(ops::REQUIRED)
          .DataType(tensor.types.empty() ? types : tensor.types)
          .Format(std::vector<ge::Format>(types.size(), ge::FORMAT_ND));
    }
    SetInferShape(infer);
    AICore().SetTiling(tile).AddConfig("ascend910b");
  }
  ops::OpAttrDef& Optional(const char* name) { return Attr(name).AttrType(ops::OPTIONAL); }

  using OpDef::OpDef;
};

}  // namespace

#define TWIN(Name, ...)                                           \
  struct Name : Twin {                                            \
    explicit Name(const char* name) : Twin(name) { __VA_ARGS__; } \
  };                                                              \
  OP_ADD(Name)

// Element-wise
TWIN(TanhCustom, Define(kBoth, {{"x"}, {"y"}}, LikeInput, TileElements<>));
TWIN(Expm1Custom, Define(kFloat, {{"x"}, {"y"}}, LikeInput, TileElements<>));
TWIN(SwishCustom, Define(kHalf, {{"x"}, {"y"}}, LikeInput, TileElements<>), Optional("beta").Float(1));
TWIN(RsqrtCustom, Define(kFloat, {{"x"}, {"y"}}, LikeInput, TileElements<>));
TWIN(MaximumCustom, Define(kInt, {{"x"}, {"y"}, {"z"}}, LikeInput, TileElements<>));
TWIN(LessEqualCustom, Define(kFloat, {{"x"}, {"y"}, {"z", kBool}}, LikeInput, TileElements<>));
TWIN(Relu6Custom, Define(kFloat, {{"x"}, {"y"}}, LikeInput, TileElements<>));
TWIN(WhereCustom, Define(kFloat, {{"condition", kBool}, {"x"}, {"y"}, {"z"}}, LikeInput, TileElements<>));
TWIN(SquareCustom, Define(kHalf, {{"x"}, {"y"}}, LikeInput, TileElements<kSquareTile>));
TWIN(LerpCustom, Define(kFloat, {{"start"}, {"end"}, {"y"}}, LikeInput, TileLerp), Optional("weight").Float(0.5F));

// Broadcasting
TWIN(AddCustom, Define(kBoth, {{"x"}, {"y"}, {"z"}}, BroadcastShape, TileAdd));
TWIN(SubCustom, Define(kFloat, {{"x"}, {"y"}, {"z"}}, BroadcastShape, TileBroadcast));
TWIN(MulCustom, Define(kHalf, {{"x"}, {"y"}, {"z"}}, BroadcastShape, TileBroadcast));
TWIN(DivCustom, Define(kFloat, {{"x"}, {"y"}, {"z"}}, BroadcastShape, TileBroadcast));
TWIN(BiasAddCustom, Define(kFloat, {{"x"}, {"bias"}, {"y"}}, LikeInput, TileRows));

// Row-wise
TWIN(SoftmaxCustom, Define(kBoth, {{"x"}, {"y"}}, LikeInput, TileRows));
TWIN(LogSoftmaxCustom, Define(kFloat, {{"x"}, {"y"}}, LikeInput, TileRows));
TWIN(RmsNormCustom, Define(kBoth, {{"x"}, {"gamma"}, {"y"}}, LikeInput, TileRows), Optional("epsilon").Float(1e-6F));
TWIN(NormalizeCustom, Define(kFloat, {{"x"}, {"y"}}, LikeInput, TileRows), Optional("eps").Float(1e-12F));
TWIN(LayerNormCustom, Define(kFloat, {{"x"}, {"gamma"}, {"beta"}, {"y"}}, LikeInput, TileRows),
     Optional("epsilon").Float(1e-5F));
TWIN(RowMaxCustom, Define(kBoth, {{"x"}, {"y"}}, LastAxisOfOne, TileRows));
TWIN(RowMeanCustom, Define(kHalf, {{"x"}, {"y"}}, LastAxisOfOne, TileRows));
TWIN(RowVarianceCustom, Define(kFloat, {{"x"}, {"y"}}, LastAxisOfOne, TileVariance), Optional("unbiased").Bool(true));
TWIN(RowSumCustom, Define(kFloat, {{"x"}, {"y"}}, WithoutLastAxis, TileRows));

// Matrices
TWIN(MatmulCustom, Define(kHalf, {{"a"}, {"b"}, {"c"}}, MatmulShape, TileMatmul));
TWIN(LinearCustom, Define(kHalf, {{"x"}, {"weight"}, {"bias"}, {"y"}}, LinearShape, TileLinear));
TWIN(GemmCustom, Define(kHalf, {{"a"}, {"b"}, {"c"}}, GemmShape, TileGemm), Optional("transpose_b").Bool(false));
TWIN(BatchMatmulCustom, Define(kHalf, {{"a"}, {"b"}, {"c"}}, MatmulShape, TileBatchMatmul));
TWIN(GemvCustom, Define(kFloat, {{"a"}, {"x"}, {"y"}}, WithoutLastAxis, TileOneMatrix));
TWIN(ColumnSumCustom, Define(kFloat, {{"x"}, {"y"}}, OnePerColumn, TileOneMatrix));
