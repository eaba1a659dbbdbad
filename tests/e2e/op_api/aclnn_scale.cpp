#include "aclnn_scale.h"

#include "aclnnInner_scale.h"
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "opdev/make_op_executor.h"

namespace l0op {

OP_TYPE_REGISTER(Scale);

const aclTensor* Scale(const aclTensor* x, const aclTensor* bias, float factor, aclOpExecutor* executor) {
  L0_DFX(Scale, x, bias, factor);
  aclTensor* y = executor->AllocTensor(x->GetDataType(), op::Format::FORMAT_ND, op::Format::FORMAT_ND);
  CHECK_RET(INFER_SHAPE(Scale, OP_INPUT(x, bias), OP_OUTPUT(y), OP_ATTR(factor)) == ACLNN_SUCCESS, nullptr);
  const auto status = ADD_TO_LAUNCHER_LIST_AICORE(Scale, OP_INPUT(x, bias), OP_OUTPUT(y), OP_ATTR(factor));
  return status == ACLNN_SUCCESS ? y : nullptr;
}

}  // namespace l0op

aclnnStatus aclnnScaleGetWorkspaceSize(float factor, const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  auto unique = CREATE_EXECUTOR();
  OP_CHECK_DTYPE_NOT_MATCH(x, op::DataType::DT_FLOAT, return ACLNN_ERR_PARAM_INVALID);
  const int64_t axes[] = {1, 0};
  const aclTensor* turned = l0op::Transpose(x, unique->AllocIntArray(axes, 2), unique.get());
  const op::ShapeVector dims = op::ToShapeVector(turned->GetViewShape());
  const aclTensor* bias = l0op::BroadcastTo(unique->ConvertToTensor(unique->AllocScalar(0.5), op::DT_FLOAT),
                                            unique->AllocIntArray(dims.data(), dims.size()), unique.get());
  const aclTensor* y = l0op::Cast(l0op::Scale(turned, bias, factor, unique.get()), out->GetDataType(), unique.get());
  CHECK_RET(l0op::ViewCopy(y, out, unique.get()) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  *workspaceSize = unique->GetWorkspaceSize();
  unique.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnScale(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnTripleGetWorkspaceSize(const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return aclnnInnerScaleGetWorkspaceSize(x, nullptr, 3.0, out, workspaceSize, executor);
}
