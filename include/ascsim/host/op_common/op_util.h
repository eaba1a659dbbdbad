// Helpers for the messages of shape inference.
#pragma once

#include <sstream>

#include "ascsim/host/op_common/log.h"

namespace ops {

template <typename... Parts>
std::string ConcatString(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// A negative axis counts from the end.
inline bool IsDimValid(int64_t rank, int64_t axis) { return axis >= -rank && axis < rank; }

inline std::string GenInvalidDimMsg(const std::string& name, int64_t rank, int64_t axis) {
  return ConcatString(name, " is ", axis, ", outside the ", rank, " axes");
}

}  // namespace ops
