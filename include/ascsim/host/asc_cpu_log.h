// Logging for tiling code (api/Utils-API/log). It goes to standard error, from ASCEND_GLOBAL_LOG_LEVEL upwards.
#pragma once

#include "ascsim/host/acl/acl_base.h"

#define ASC_CPU_LOG_DEBUG(...) ACL_APP_LOG(ACL_DEBUG, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) ACL_APP_LOG(ACL_INFO, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) ACL_APP_LOG(ACL_WARNING, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) ACL_APP_LOG(ACL_ERROR, __VA_ARGS__)
