// Ready-made shape inference.
#pragma once

#include "ascsim/host/op_common/log.h"
#include "ascsim/host/op_common/shape_util.h"

namespace ascsim::host {

// No axes means all of them. Fails for an axis out of range.
ge::graphStatus reduce_shape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keep,
                             gert::Shape& result);

}  // namespace ascsim::host

namespace Ops::Base {

// Every output takes the first input's shape.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
// Of the first two inputs, or of the first `inputs`.
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);

// The second input holds the axes, and the first attribute whether to keep them.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
  return ascsim::host::reduce_shape(*shape, std::vector<int64_t>(axes, axes + count), true, *result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
  return ascsim::host::reduce_shape(*shape, std::vector<int64_t>(axes, axes + count), false, *result);
}

}  // namespace Ops::Base
