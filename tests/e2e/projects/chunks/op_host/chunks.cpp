// z = 2 * x, for whole chunks. It drops what does not divide among the blocks, so only one block is always right.
#include "../op_kernel/chunks_tiling.h"
#include "register/op_def_registry.h"

namespace ops {

ge::graphStatus TileChunks(gert::TilingContext* context) {
  const int64_t length = context->GetInputTensor(0)->GetShapeSize();
  if (length % kChunk != 0) return ge::GRAPH_FAILED;
  ChunksTiling* const data = context->GetTilingData<ChunksTiling>();
  data->chunks = length / kChunk;
  data->batch = 1;
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

struct Chunks : OpDef {
  explicit Chunks(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    AICore().SetTiling(TileChunks).AddConfig("ascend910b");
  }
};
OP_ADD(Chunks);

}  // namespace ops
