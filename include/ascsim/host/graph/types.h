// Element types and formats, as host code names them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascsim/base/graph_types.h"
#include "ascsim/host/graph/ge_error_codes.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

#define ASCSIM_ROW(name, number, bits) DT_##name = number,
enum DataType { ASCSIM_GRAPH_DTYPES(ASCSIM_ROW) DT_MAX };
#undef ASCSIM_ROW

#define ASCSIM_ROW(name, number) FORMAT_##name = number,
enum Format { ASCSIM_GRAPH_FORMATS(ASCSIM_ROW) FORMAT_END, FORMAT_MAX = 0xff };
#undef ASCSIM_ROW

constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

// Bytes; or 1000 plus the bits, for a type narrower than a byte; or -1.
constexpr int GetSizeByDataType(DataType type) {
#define ASCSIM_ROW(name, number, bits) \
  type == (number) && (bits) != 0 ? ((bits) < 8 ? kDataTypeSizeBitOffset + (bits) : (bits) / 8):
  return ASCSIM_GRAPH_DTYPES(ASCSIM_ROW) - 1;
#undef ASCSIM_ROW
}

// -1 for a negative count, a type without a size, or an overflow.
inline int64_t GetSizeInBytes(int64_t count, DataType type) {
  const int size = GetSizeByDataType(type);
  const int64_t bits = size > kDataTypeSizeBitOffset ? size - kDataTypeSizeBitOffset : 8 * size;
  if (count < 0 || size < 0 || count > (INT64_MAX - 7) / bits) return -1;
  return (count * bits + 7) / 8;
}

// A format's number may carry a sub-format in bits 8 to 23 and a C0 code in bits 24 to 27.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
constexpr int32_t GetC0Format(int32_t format) { return (format >> 24) & 0xf; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
constexpr bool HasC0Format(int32_t format) { return GetC0Format(format) > 0; }
constexpr int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
constexpr int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
constexpr int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }
constexpr int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0) {
  return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}

// "ND", "FRACTAL_NZ".
inline const char* GetFormatName(Format format) {
  switch (GetPrimaryFormat(format)) {
#define ASCSIM_ROW(name, number) \
  case number:                   \
    return #name;
    ASCSIM_GRAPH_FORMATS(ASCSIM_ROW)
#undef ASCSIM_ROW
    default:
      return "UNKNOWN";
  }
}

template <typename Left, typename Right, typename Result>
bool AddOverflow(Left left, Right right, Result& result) {
  return __builtin_add_overflow(left, right, &result);
}
template <typename Left, typename Right, typename Result>
bool MulOverflow(Left left, Right right, Result& result) {
  return __builtin_mul_overflow(left, right, &result);
}

}  // namespace ge
