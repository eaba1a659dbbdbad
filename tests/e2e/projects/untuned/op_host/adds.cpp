// Two first drafts of z = x + y in half. Both drop whatever does not divide evenly.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(EightByEightTiling)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, tileNum);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(EightByEight, EightByEightTiling)

BEGIN_TILING_DATA_DEF(SmallTilesTiling)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(SmallTiles, SmallTilesTiling)

const uint32_t BLOCK_DIM = 8;
const uint32_t TILE_NUM = 8;

template <typename Data>
ge::graphStatus Save(Data& data, gert::TilingContext* context) {
  data.set_totalLength(context->GetInputTensor(0)->GetShapeSize());
  gert::TilingData* raw = context->GetRawTilingData();
  data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(data.GetDataSize());
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileEightByEight(gert::TilingContext* context) {
  EightByEightTiling data;
  data.set_tileNum(TILE_NUM);
  context->SetBlockDim(BLOCK_DIM);
  return Save(data, context);
}

ge::graphStatus TileSmall(gert::TilingContext* context) {
  SmallTilesTiling data;
  data.set_tileLength(64);
  context->SetBlockDim(4);
  return Save(data, context);
}

}  // namespace optiling

namespace ops {

struct HalfAdd : OpDef {
  HalfAdd(const char* name, ge::graphStatus (*tile)(gert::TilingContext*)) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    AICore().SetTiling(tile);
    AICore().AddConfig("ascend910b");
  }
};

struct EightByEight : HalfAdd {
  explicit EightByEight(const char* name) : HalfAdd(name, optiling::TileEightByEight) {}
};
OP_ADD(EightByEight);

struct SmallTiles : HalfAdd {
  explicit SmallTiles(const char* name) : HalfAdd(name, optiling::TileSmall) {}
};
OP_ADD(SmallTiles);

}  // namespace ops
