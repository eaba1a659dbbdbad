// The toolkit's log, on which operators build their own macros. Its lines go where those of OP_LOGE do.
#pragma once

#include <cstdint>

#define LOG_TYPES_H_
#define DLOG_PUB_H_

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16
#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_SECURITY, DLOG_TYPE_RUN, DLOG_TYPE_OPERATION };
// Who logs. It makes no difference here.
enum { OP = 63 };

extern "C" {
// 1 if lines of that level are wanted.
int32_t CheckLogLevel(int32_t moduleId, int32_t level);
void DlogRecord(int32_t moduleId, int32_t level, const char* format, ...);
}

inline int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level) {
  return CheckLogLevel(static_cast<int32_t>(moduleId), level);
}
#define AlogRecord(moduleId, logType, level, ...) DlogRecord(moduleId, level, __VA_ARGS__)

#define dlog_debug(moduleId, ...) DlogRecord(moduleId, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(moduleId, ...) DlogRecord(moduleId, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(moduleId, ...) DlogRecord(moduleId, DLOG_WARN, __VA_ARGS__)
#define dlog_error(moduleId, ...) DlogRecord(moduleId, DLOG_ERROR, __VA_ARGS__)
#define dlog_event(moduleId, ...) DlogRecord(moduleId, DLOG_EVENT, __VA_ARGS__)

// The repositories of operators put these into their lines, and define them in their CMake files.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif
