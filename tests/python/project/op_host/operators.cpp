// Operators for the Python package's tests. Each copies its input, or fails in the way that `fault` names.
#include <cstdio>

#include "../op_kernel/copy_tiling.h"
#include "register/op_def_registry.h"

namespace {

ge::graphStatus Tile(gert::TilingContext* context) {
  auto& data = *context->GetTilingData<CopyTiling>();
  data.bytes = context->GetInputTensor(0)->GetSize();
  data.fault = *context->GetAttrs()->GetInt(0);
  if (data.fault == kPrints) std::printf("tiling %d bytes\n", static_cast<int>(data.bytes));
  if (data.fault == kTrustsWorkspace) context->GetWorkspaceSizes(1)[0] = (16 << 20) + 4 * data.bytes;
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

struct Copying : ops::OpDef {
  Copying(const char* name, std::initializer_list<const char*> outputs) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16, ge::DT_BOOL});
    for (const char* output : outputs) Output(output).Follow("x", ops::FollowType::DTYPE);
    Attr("fault").AttrType(ops::OPTIONAL).Int(0);
    Attr("lambda").AttrType(ops::OPTIONAL).ListFloat({1.5});
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

}  // namespace

struct Unruly : Copying {
  explicit Unruly(const char* name) : Copying(name, {"y"}) {}
};
OP_ADD(Unruly);

// Also clears x, in place.
struct MoveOut : Copying {
  explicit MoveOut(const char* name) : Copying(name, {"x", "y"}) {}
};
OP_ADD(MoveOut);
