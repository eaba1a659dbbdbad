// Names and sizes of element types and formats.
#pragma once

#include <string>

#include "ascsim/host/graph/ascend_string.h"
#include "ascsim/host/graph/types.h"

namespace ge {

class TypeUtils {
 public:
  // False for a type without a size.
  static bool GetDataTypeLength(DataType dtype, uint32_t& length);

  // "DT_FLOAT16" and "ND". An unknown name gives DT_UNDEFINED or FORMAT_RESERVED.
  static std::string DataTypeToSerialString(DataType dtype) { return name_of(dtype); }
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static DataType SerialStringToDataType(const std::string& name) { return dtype_named(name.c_str()); }
  static Format SerialStringToFormat(const std::string& name) { return format_named(name.c_str()); }
  static Format DataFormatToFormat(const AscendString& name) { return AscendStringToFormat(name); }
  static Format DataFormatToFormat(const std::string& name) { return SerialStringToFormat(name); }

  static AscendString DataTypeToAscendString(DataType dtype) { return DataTypeToSerialString(dtype).c_str(); }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
  static DataType AscendStringToDataType(const AscendString& name) { return SerialStringToDataType(name.GetString()); }
  static Format AscendStringToFormat(const AscendString& name) { return SerialStringToFormat(name.GetString()); }

 private:
  // No std::string reaches the library, since programs may have the older one of _GLIBCXX_USE_CXX11_ABI=0.
  static const char* name_of(DataType dtype);
  static DataType dtype_named(const char* name);
  static Format format_named(const char* name);
};

}  // namespace ge
