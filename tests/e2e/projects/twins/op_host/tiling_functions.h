// The operators' tiling functions. Each refuses the shapes that its kernel does not take.
#pragma once

#include "../op_kernel/tilings.h"
#include "shape_functions.h"
#include "tiling/tiling_api.h"

inline const gert::Shape& ShapeOf(gert::TilingContext* context, size_t input) {
  return context->GetInputShape(input)->GetStorageShape();
}

inline int64_t VectorCores(gert::TilingContext* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

inline ge::graphStatus UseCores(gert::TilingContext* context, int64_t rows, int64_t columns, int64_t tile = kTile) {
  if (rows <= 0 || columns <= 0) return ge::GRAPH_FAILED;
  context->SetBlockDim(std::min(VectorCores(context), rows * ((columns + tile - 1) / tile)));
  return ge::GRAPH_SUCCESS;
}

// Every input after the first must have the shape `others`.
inline ge::graphStatus SetRows(gert::TilingContext* context, int64_t columns, const gert::Shape& others,
                               int64_t tile = kTile) {
  for (size_t input = 1; input < context->GetComputeNodeInputNum(); ++input) {
    if (ShapeOf(context, input) != others) return ge::GRAPH_FAILED;
  }
  const int64_t rows = columns == 0 ? 0 : ShapeOf(context, 0).GetShapeSize() / columns;
  *context->GetTilingData<RowsTiling>() = {rows, columns, 0};
  return UseCores(context, rows, columns, tile);
}

// Passes on the float attribute of an operator that has one.
inline ge::graphStatus WithAttribute(gert::TilingContext* context, ge::graphStatus status) {
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  if (attributes.GetAttrNum() > 0) context->GetTilingData<RowsTiling>()->attribute = *attributes.GetFloat(0);
  return status;
}

template <int64_t kTileLength = kTile>
ge::graphStatus TileElements(gert::TilingContext* context) {
  const gert::Shape& shape = ShapeOf(context, 0);
  return WithAttribute(context, SetRows(context, shape.GetShapeSize(), shape, kTileLength));
}

inline ge::graphStatus TileLerp(gert::TilingContext* context) {
  const int64_t length = ShapeOf(context, 0).GetShapeSize();
  context->SetTilingKey(length % kTile == 0 && length > VectorCores(context) * kTile ? 2 : 1);
  return TileElements(context);
}

// Inputs after the first have an element for each column.
inline ge::graphStatus TileRows(gert::TilingContext* context) {
  const int64_t columns = FromEnd(ShapeOf(context, 0), 0);
  return WithAttribute(context, SetRows(context, columns, {columns}));
}

inline ge::graphStatus TileOneMatrix(gert::TilingContext* context) {
  return ShapeOf(context, 0).GetDimNum() == 2 ? TileRows(context) : ge::GRAPH_FAILED;
}

inline ge::graphStatus TileVariance(gert::TilingContext* context) {
  const int64_t columns = FromEnd(ShapeOf(context, 0), 0);
  const ge::graphStatus status = SetRows(context, columns, {});
#ifdef FAULT  // This tests the pointer, not the attribute. It shows with unbiased = false.
  const bool unbiased = context->GetAttrs()->GetBool(0);
#else
  const bool unbiased = *context->GetAttrs()->GetBool(0);
#endif
  context->GetTilingData<RowsTiling>()->attribute = static_cast<float>(unbiased ? columns - 1 : columns);
  return status;
}

// The innermost axes along which both operands behave alike become the columns.
inline ge::graphStatus SetBroadcast(gert::TilingContext* context, const gert::Shape& x, const gert::Shape& y) {
  const gert::Shape& z = context->GetOutputShape(0)->GetStorageShape();
  if (z.GetDimNum() > kMaxRank) return ge::GRAPH_FAILED;
  OperandsTiling& data = *context->GetTilingData<OperandsTiling>() = {1, 1, 0, {}, {1, 1, {}}, {1, 1, {}}};
  for (size_t axis = 0; axis < z.GetDimNum(); ++axis) {
    const int64_t length = FromEnd(z, axis), left = FromEnd(x, axis), right = FromEnd(y, axis);
    if (length == 1) continue;
    const bool is_alike = (left == 1) == (data.x.columns == 1) && (right == 1) == (data.y.columns == 1);
    if (data.columns == 1 || (data.rank == 0 && is_alike)) {
      data.columns *= length;
      data.x.columns *= left;
      data.y.columns *= right;
      continue;
    }
    data.x.strides[data.rank] = left == 1 ? 0 : data.x.rows * data.x.columns;
    data.y.strides[data.rank] = right == 1 ? 0 : data.y.rows * data.y.columns;
    data.axes[data.rank++] = length;
    data.rows *= length;
    data.x.rows *= left;
    data.y.rows *= right;
  }
  return UseCores(context, data.rows, data.columns);
}

inline ge::graphStatus TileBroadcast(gert::TilingContext* context) {
  return SetBroadcast(context, ShapeOf(context, 0), ShapeOf(context, 1));
}

inline ge::graphStatus TileAdd(gert::TilingContext* context) {
  gert::Shape x = ShapeOf(context, 0), y = ShapeOf(context, 1);
#ifdef FAULT  // The lower rank is filled up at the end, not at the front. It shows at 8 x 8 and 8.
  while (x.GetDimNum() < y.GetDimNum()) x.AppendDim(1);
  while (y.GetDimNum() < x.GetDimNum()) y.AppendDim(1);
#endif
  return SetBroadcast(context, x, y);
}

// Two matrices are shared among the cores. Of two batches, which have rank 3, a core takes whole matrices.
inline ge::graphStatus SetProduct(gert::TilingContext* context, size_t rank, bool transpose_b, bool has_bias) {
  namespace mm = matmul_tiling;
  constexpr int64_t kLongestAxis = 65535;  // The strides of a copy into L1 have 16 bits.
  const gert::Shape &a = ShapeOf(context, 0), &b = ShapeOf(context, 1);
  const int64_t batches = FromEnd(a, 2), m = FromEnd(a, 1), k = FromEnd(a, 0), n = FromEnd(b, transpose_b ? 1 : 0);
  if (a.GetDimNum() != rank || b.GetDimNum() != rank || FromEnd(b, 2) != batches ||
      FromEnd(b, transpose_b ? 0 : 1) != k || (has_bias && ShapeOf(context, 2) != gert::Shape({n})) ||
      std::min({batches, m, k, n}) < 1 || std::max({m, k, n}) > kLongestAxis) {
    return ge::GRAPH_FAILED;
  }

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t cores = platform.GetCoreNumAic();
  mm::MultiCoreMatmulTiling tiler(platform);
  tiler.SetDim(rank == 2 ? cores : 1);
  tiler.SetAType(mm::TPosition::GM, mm::CubeFormat::ND, mm::DataType::DT_FLOAT16);
  tiler.SetBType(mm::TPosition::GM, mm::CubeFormat::ND, mm::DataType::DT_FLOAT16, transpose_b);
  tiler.SetCType(mm::TPosition::GM, mm::CubeFormat::ND, mm::DataType::DT_FLOAT16);
  tiler.SetBiasType(mm::TPosition::GM, mm::CubeFormat::ND, mm::DataType::DT_FLOAT16);
  tiler.EnableBias(has_bias);
  tiler.SetOrgShape(m, n, k);
  tiler.SetShape(m, n, k);
  ProductTiling& data = *context->GetTilingData<ProductTiling>();
  if (tiler.GetTiling(data.cube) != 0) return ge::GRAPH_FAILED;
  data.batches = batches;
  data.transpose_b = transpose_b;
  context->SetBlockDim(rank == 2 ? data.cube.usedCoreNum : std::min(cores, batches));
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus TileMatmul(gert::TilingContext* context) { return SetProduct(context, 2, false, false); }
inline ge::graphStatus TileLinear(gert::TilingContext* context) { return SetProduct(context, 2, true, true); }
inline ge::graphStatus TileBatchMatmul(gert::TilingContext* context) { return SetProduct(context, 3, false, false); }
inline ge::graphStatus TileGemm(gert::TilingContext* context) {
  return SetProduct(context, 2, *context->GetAttrs()->GetBool(0), false);
}
