// The operators' shape inference.
#pragma once

#include <algorithm>

#include "register/op_def_registry.h"

// Counting from the last axis, which is 0. An axis that the shape lacks is 1.
inline int64_t FromEnd(const gert::Shape& shape, size_t axis) {
  return axis < shape.GetDimNum() ? shape[shape.GetDimNum() - 1 - axis] : 1;
}

inline ge::graphStatus LikeInput(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus BroadcastShape(gert::InferShapeContext* context) {
  const gert::Shape &x = *context->GetInputShape(0), &y = *context->GetInputShape(1);
  gert::Shape z;
  for (size_t axis = std::max(x.GetDimNum(), y.GetDimNum()); axis-- > 0;) {
    const int64_t left = FromEnd(x, axis), right = FromEnd(y, axis);
    if (left != right && left != 1 && right != 1) return ge::GRAPH_FAILED;
    z.AppendDim(left == 1 ? right : left);
  }
  *context->GetOutputShape(0) = z;
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus WithoutLastAxis(gert::InferShapeContext* context) {
  gert::Shape& shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
  if (shape.GetDimNum() == 0) return ge::GRAPH_FAILED;
  shape.SetDimNum(shape.GetDimNum() - 1);
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus WithLastAxis(gert::InferShapeContext* context, int64_t length) {
  if (WithoutLastAxis(context) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
  context->GetOutputShape(0)->AppendDim(length);
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus LastAxisOfOne(gert::InferShapeContext* context) { return WithLastAxis(context, 1); }

inline ge::graphStatus MatmulShape(gert::InferShapeContext* context) {
  return WithLastAxis(context, FromEnd(*context->GetInputShape(1), 0));
}

inline ge::graphStatus LinearShape(gert::InferShapeContext* context) {
  return WithLastAxis(context, FromEnd(*context->GetInputShape(1), 1));
}

inline ge::graphStatus GemmShape(gert::InferShapeContext* context) {
  return *context->GetAttrs()->GetBool(0) ? LinearShape(context) : MatmulShape(context);
}

inline ge::graphStatus OnePerColumn(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {FromEnd(*context->GetInputShape(0), 0)};
  return ge::GRAPH_SUCCESS;
}
