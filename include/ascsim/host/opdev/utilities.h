// Types, shapes, formats and the chip, for hand-written aclnn functions (opbase: opdev/*_utils, opdev/platform).
#pragma once

#include <string>

#include "ascsim/host/graph/utils/type_utils.h"
#include "ascsim/host/opdev/objects.h"
#include "ascsim/host/platform/platform_ascendc.h"

namespace op {

using ge::DT_BF16, ge::DT_BOOL, ge::DT_DOUBLE, ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64,
    ge::DT_INT8, ge::DT_UINT8, ge::DT_UNDEFINED, ge::FORMAT_ND;

template <typename List = std::initializer_list<DataType>>
bool CheckType(DataType dtype, const List& valid) {
  return std::find(std::begin(valid), std::end(valid), dtype) != std::end(valid);
}
inline bool IsComplexType(DataType dtype) {
  return CheckType(dtype, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}
inline bool IsFloatingType(DataType dtype) { return CheckType(dtype, {DT_FLOAT16, DT_BF16, DT_FLOAT, DT_DOUBLE}); }
inline bool IsIntegralType(DataType dtype, bool includeBool = false) {
  return CheckType(dtype,
                   {DT_INT8, DT_UINT8, DT_INT16, ge::DT_UINT16, DT_INT32, ge::DT_UINT32, DT_INT64, ge::DT_UINT64}) ||
         (includeBool && dtype == DT_BOOL);
}
inline bool IsRealNumberType(DataType dtype) { return IsFloatingType(dtype) || IsIntegralType(dtype); }
inline bool IsNumberType(DataType dtype) { return IsRealNumberType(dtype) || IsComplexType(dtype); }
inline bool IsBasicType(DataType dtype) { return IsNumberType(dtype) || dtype == DT_BOOL; }
inline size_t TypeSize(DataType dtype) { return ge::GetSizeByDataType(dtype); }
// PyTorch's rules. DT_UNDEFINED if there is no common type.
DataType PromoteType(DataType left, DataType right);
bool CanCast(DataType from, DataType to);

DataType ToOpDataType(aclDataType dtype);
inline aclDataType ToAclDataType(DataType dtype) {
  return dtype == DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(dtype);
}
Format ToOpFormat(aclFormat format);
inline aclFormat ToAclFormat(Format format) { return static_cast<aclFormat>(format); }
inline Format GetPrimaryFormat(Format format) { return static_cast<Format>(ge::GetPrimaryFormat(format)); }
bool IsPrivateFormat(Format format);

inline ShapeVector ToShapeVector(const Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }
inline void ToShape(const int64_t* dims, uint64_t dimNum, Shape& shape) {
  shape.SetScalar();
  for (uint64_t axis = 0; axis < dimNum; ++axis) shape.AppendDim(dims[axis]);
}
inline void ToShape(const ShapeVector& dims, Shape& shape) { ToShape(dims.data(), dims.size(), shape); }
bool BroadcastInferShape(const Shape& self, const Shape& other, Shape& broadcastShape);
inline bool CheckBroadcastShape(const Shape& self, const Shape& other) {
  Shape both;
  return BroadcastInferShape(self, other, both);
}
bool IsContiguous(const aclTensor* tensor);

inline ge::AscendString ToString(DataType dtype) { return ge::TypeUtils::DataTypeToAscendString(dtype); }
inline ge::AscendString ToString(Format format) { return ge::TypeUtils::FormatToAscendString(format); }
template <typename List, typename Show>
ge::AscendString ascsim_listed(const List& items, Show show) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + std::string(show(item));
  return ("[" + text + "]").c_str();
}
inline ge::AscendString ToString(const Strides& numbers) {
  return ascsim_listed(numbers, [](int64_t number) { return std::to_string(number); });
}
inline ge::AscendString ToString(const Shape& shape) { return ToString(ToShapeVector(shape)); }
inline ge::AscendString ToString(const std::initializer_list<DataType>& dtypes) {
  return ascsim_listed(dtypes, ge::TypeUtils::DataTypeToSerialString);
}

// Code compares these, so their order counts.
enum class SocVersion {
  ASCEND910 = 0,
  ASCEND910B,
  ASCEND910_93,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910E,
  ASCEND310,
  ASCEND310P,
  ASCEND310B,
  ASCEND310C,
  ASCEND610LITE,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999
};
inline ge::AscendString ToString(SocVersion version) {
  static constexpr const char* kNames[] = {"Ascend910",  "Ascend910B", "Ascend910_93", "Ascend950",
                                           "Ascend910E", "Ascend310",  "Ascend310P",   "Ascend310B"};
  return version <= SocVersion::ASCEND310B ? kNames[static_cast<int>(version)] : "unknown";
}

class PlatformInfo {
 public:
  SocVersion GetSocVersion() const;
  std::string GetSocLongVersion() const { return chip_name(); }
  NpuArch GetCurNpuArch() const { return chip().GetCurNpuArch(); }
  uint32_t GetCubeCoreNum() const { return chip().GetCoreNumAic(); }
  uint32_t GetVectorCoreNum() const { return chip().GetCoreNumAiv(); }
  int64_t GetBlockSize() const { return 32; }

 private:
  static platform_ascendc::PlatformAscendC chip() { return platform_ascendc::PlatformAscendC(nullptr); }
  static const char* chip_name();
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
  static const PlatformInfo only;
  return only;
}

}  // namespace op
