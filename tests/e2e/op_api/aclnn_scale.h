// Hand-written functions for tests/project/fixture, whose parameters differ from the generated ones'.
#pragma once

#include "aclnn/aclnn_base.h"

extern "C" {
// out = the transpose of x, times factor, plus a bias of 0.5, in out's type.
aclnnStatus aclnnScaleGetWorkspaceSize(float factor, const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnScale(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
// out = 3 * x, through the generated function.
aclnnStatus aclnnTripleGetWorkspaceSize(const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor);
}
