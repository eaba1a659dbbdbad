// Error reports. Each becomes a line of the log, unless it repeats the line before.
#pragma once

namespace ascsim {
namespace host {
void report_error(const char* file, int line, const char* format, ...);
}
}  // namespace ascsim

#define REPORT_INNER_ERR_MSG(code, ...) ::ascsim::host::report_error(__FILE__, __LINE__, __VA_ARGS__)
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
