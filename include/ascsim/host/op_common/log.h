// The OP_LOG* and OP_CHECK* macros of the community's operator repositories.
#pragma once

#include <string>
#include <type_traits>

#include "ascsim/host/graph/utils/type_utils.h"
#include "ascsim/host/log/err_msg.h"
#include "ascsim/host/log/slog.h"
#include "ascsim/host/register/op_impl_registry.h"
#include "ascsim/host/securec.h"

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

// That of a DLOG_ number.
inline LogLevel level_numbered(int number) {
  return number > DLOG_ERROR ? LogLevel::info : static_cast<LogLevel>(number);
}

// An argument of the OP_LOGE_FOR macros: a string, an index or a count.
template <typename Number, typename = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
std::string as_text(Number number) {
  return std::to_string(number);
}
inline std::string as_text(std::string text) { return text; }

}  // namespace ascsim::host

namespace Ops::Base {

std::string ToString(const gert::Shape& shape);
inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

}  // namespace Ops::Base

// The first argument, a context or a name, is not shown: the location tells more. Alone, it is the message.
#define OpLogSub(moduleId, level, ...)                                                                   \
  do {                                                                                                   \
    if (CheckLogLevel(moduleId, level) == 1)                                                             \
      ::ascsim::host::log_about(::ascsim::host::level_numbered(level), __FILE__, __LINE__, __VA_ARGS__); \
  } while (false)

#define OP_LOGD(...) OpLogSub(OP, DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) OpLogSub(OP, DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) OpLogSub(OP, DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(...) OpLogSub(OP, DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE

#define ASCSIM_OP_TEXT(value) ::ascsim::host::as_text(value).c_str()
#define ASCSIM_OP_LOG_INVALID(what, subject, name, given, expected) \
  OP_LOGE(subject, "the " what " %s is %s: %s", ASCSIM_OP_TEXT(name), ASCSIM_OP_TEXT(given), ASCSIM_OP_TEXT(expected))
#define ASCSIM_OP_LOG_REFUSED(what, subject, name, reason) \
  OP_LOGE(subject, what " %s: %s", ASCSIM_OP_TEXT(name), ASCSIM_OP_TEXT(reason))

#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) ASCSIM_OP_LOG_INVALID("dtype of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCSIM_OP_LOG_INVALID("dtype of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("dtype of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("dtype of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) ASCSIM_OP_LOG_INVALID("format of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCSIM_OP_LOG_INVALID("format of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("format of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("format of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCSIM_OP_LOG_INVALID("shape of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("shape of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("shape of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCSIM_OP_LOG_INVALID("rank of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("rank of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("rank of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCSIM_OP_LOG_INVALID("size of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("size of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("size of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) ASCSIM_OP_LOG_INVALID("length of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCSIM_OP_LOG_INVALID("length of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("length of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCSIM_OP_LOG_INVALID("stride of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCSIM_OP_LOG_INVALID("tensor count of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("tensor count of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) ASCSIM_OP_LOG_INVALID("value of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCSIM_OP_LOG_INVALID("value of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("value of", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCSIM_OP_LOG_INVALID("value of", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) ASCSIM_OP_LOG_INVALID("shape of input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) ASCSIM_OP_LOG_INVALID("size of input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(subject, name) OP_LOGE(subject, "%s is missing", ASCSIM_OP_TEXT(name))
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) ASCSIM_OP_LOG_REFUSED("invalid argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(node, reason) ASCSIM_OP_LOG_REFUSED("invalid node", node, node, reason)
#define OP_LOGE_FOR_FILE_OPEN(...) ASCSIM_OP_LOG_REFUSED("cannot open", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(...) ASCSIM_OP_LOG_REFUSED("cannot parse", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(...) ASCSIM_OP_LOG_REFUSED("invalid path", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(subject, file, item, given, expected)                                    \
  OP_LOGE(subject, "%s in %s is %s: %s", ASCSIM_OP_TEXT(item), ASCSIM_OP_TEXT(file), ASCSIM_OP_TEXT(given), \
          ASCSIM_OP_TEXT(expected))
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG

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
