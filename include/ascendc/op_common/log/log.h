// The OP_LOG* and OP_CHECK* macros of the community's operator repositories.
#pragma once

#include <string>

#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"
#include "securec.h"

namespace ascsim::host {

enum class LogLevel { debug, info, warning, error };

// Errors and warnings join the result of the running host function. The others are printed only if
// ASCEND_SLOG_PRINT_TO_STDOUT is 1 and ASCEND_GLOBAL_LOG_LEVEL asks for them.
bool log_wanted(LogLevel level);
void log(LogLevel level, const char* file, int line, const char* format, ...);

template <typename Subject, typename... Values>
void log_about(LogLevel level, const char* file, int line, const Subject&, const char* format, Values... values) {
  log(level, file, line, format, values...);
}
inline void log_about(LogLevel level, const char* file, int line, const char* text) {
  log(level, file, line, "%s", text);
}

}  // namespace ascsim::host

namespace Ops::Base {

std::string ToString(const gert::Shape& shape);
inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

}  // namespace Ops::Base

// The first argument, a context or a name, is not shown: the location tells more. Alone, it is the message.
#define ASCSIM_OP_LOG(level, ...)                                                                  \
  do {                                                                                             \
    if (::ascsim::host::log_wanted(::ascsim::host::LogLevel::level)) {                             \
      ::ascsim::host::log_about(::ascsim::host::LogLevel::level, __FILE__, __LINE__, __VA_ARGS__); \
    }                                                                                              \
  } while (false)

#define OP_LOGD(...) ASCSIM_OP_LOG(debug, __VA_ARGS__)
#define OP_LOGI(...) ASCSIM_OP_LOG(info, __VA_ARGS__)
#define OP_LOGW(...) ASCSIM_OP_LOG(warning, __VA_ARGS__)
#define OP_LOGE(...) ASCSIM_OP_LOG(error, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE

#define ASCSIM_OP_LOG_INVALID(what, subject, name, given, expected)                                       \
  OP_LOGE(subject, "the " what " of %s is %s: %s", std::string(name).c_str(), std::string(given).c_str(), \
          std::string(expected).c_str())
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) ASCSIM_OP_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) ASCSIM_OP_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCSIM_OP_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCSIM_OP_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCSIM_OP_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCSIM_OP_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCSIM_OP_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("value", __VA_ARGS__)

#define OP_CHECK_IF(condition, report, leave) \
  do {                                        \
    if (condition) {                          \
      report;                                 \
      leave;                                  \
    }                                         \
  } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif
#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
