// Logs and checks of hand-written aclnn functions. Unlike a tiling function's, only OP_LOGE has a subject: a status.
#pragma once

#include "ascsim/host/op_common/log.h"

#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#define OP_LOGD(...) OpLogSub(OP, DLOG_DEBUG, 0, __VA_ARGS__)
#define OP_LOGI(...) OpLogSub(OP, DLOG_INFO, 0, __VA_ARGS__)
#define OP_LOGW(...) OpLogSub(OP, DLOG_WARN, 0, __VA_ARGS__)

#define OP_CHECK(condition, report, leave) OP_CHECK_IF(!(condition), report, leave)
#define CHECK_COND(condition, status, ...) OP_CHECK(condition, OP_LOGE(status, __VA_ARGS__), return status)
#define CHECK_RET(condition, result) \
  do {                               \
    if (!(condition)) return result; \
  } while (false)
#define CHECK_RET_CODE(call, ...)                                                            \
  do {                                                                                       \
    const aclnnStatus ascsim_status = (call);                                                \
    OP_CHECK(ascsim_status == ACLNN_SUCCESS, OP_LOGE(0, __VA_ARGS__), return ascsim_status); \
  } while (false)
