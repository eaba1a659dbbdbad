// The checks of arguments in aclnn_kernels/common/op_error_check.h. Each logs what is wrong, and then runs `leave`.
#pragma once

#include "ascsim/host/opdev/log.h"
#include "ascsim/host/opdev/utilities.h"

#define ASCSIM_OP_REQUIRE(condition, leave, ...) OP_CHECK(condition, OP_LOGE(0, __VA_ARGS__), leave)
#define ASCSIM_OP_SHOWN(value) op::ToString(value).GetString()

#define OP_CHECK_NULL(pointer, leave) ASCSIM_OP_REQUIRE((pointer) != nullptr, leave, "%s is null", #pointer)
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)                                                     \
  ASCSIM_OP_REQUIRE((workspaceSize) != nullptr && (executor) != nullptr, return ACLNN_ERR_PARAM_NULLPTR, \
                    "workspaceSize or executor is null")
#define OP_CHECK_INFERSHAPE(failed, leave, ...) ASCSIM_OP_REQUIRE(!(failed), leave, __VA_ARGS__)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE OP_CHECK_INFERSHAPE

#define ASCSIM_OP_REQUIRE_DTYPE(tensor, condition, wanted, leave)                                                    \
  ASCSIM_OP_REQUIRE(condition, leave, "%s is %s, and must be %s", #tensor, ASCSIM_OP_SHOWN((tensor)->GetDataType()), \
                    ASCSIM_OP_SHOWN(wanted))
#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, dtypes, leave) \
  ASCSIM_OP_REQUIRE_DTYPE(tensor, op::CheckType((tensor)->GetDataType(), dtypes), dtypes, leave)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, leave) \
  ASCSIM_OP_REQUIRE_DTYPE(tensor, (tensor)->GetDataType() == (dtype), dtype, leave)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave) \
  ASCSIM_OP_REQUIRE(op::CanCast(from, to), leave, "%s cannot be cast to %s", ASCSIM_OP_SHOWN(from), ASCSIM_OP_SHOWN(to))

#define ASCSIM_OP_REQUIRE_SHAPE(tensor, condition, verb, shape, leave)                        \
  ASCSIM_OP_REQUIRE(condition, leave, "the shape of %s is %s, and must " verb " %s", #tensor, \
                    ASCSIM_OP_SHOWN((tensor)->GetViewShape()), ASCSIM_OP_SHOWN(shape))
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave) \
  ASCSIM_OP_REQUIRE_SHAPE(tensor, (tensor)->GetViewShape() == (shape), "be", shape, leave)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave)                                                          \
  ASCSIM_OP_REQUIRE_SHAPE(tensor, op::CheckBroadcastShape((tensor)->GetViewShape(), shape), "broadcast with", shape, \
                          leave)
#define OP_CHECK_BROADCAST(tensor, other, leave) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, leave)                                              \
  ASCSIM_OP_REQUIRE_SHAPE(tensor, op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), \
                          "broadcast with", (other)->GetViewShape(), leave)

#define ASCSIM_OP_REQUIRE_RANK(tensor, relation, rank, words, leave)                                \
  ASCSIM_OP_REQUIRE((tensor)->GetViewShape().GetDimNum() relation static_cast<size_t>(rank), leave, \
                    "%s has %zu dimensions, and must have " words "%zu", #tensor,                   \
                    (tensor)->GetViewShape().GetDimNum(), static_cast<size_t>(rank))
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) ASCSIM_OP_REQUIRE_RANK(tensor, ==, rank, "", leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) ASCSIM_OP_REQUIRE_RANK(tensor, <=, rank, "at most ", leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) ASCSIM_OP_REQUIRE_RANK(tensor, >=, rank, "at least ", leave)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, leave) \
  ASCSIM_OP_REQUIRE((list)->Size() == (other)->Size(), leave, "%s and %s differ in length", #list, #other)
