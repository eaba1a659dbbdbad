// What the handles of aclnn/acl_meta.h point to, as hand-written aclnn functions see them (opbase: opdev/common_types).
// Installed packages hold these layouts, so a new member goes last.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "ascsim/host/aclnn/aclnn_base.h"
#include "ascsim/host/context/shape.h"
#include "ascsim/host/op_common/fp16.h"

namespace op {

using DataType = ge::DataType;
using Format = ge::Format;
using Shape = gert::Shape;
using std::size_t;

constexpr size_t MAX_DIM_NUM = 25;

template <typename T, size_t N = 8>
using FVector = std::vector<T>;
using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = FVector<int64_t, MAX_DIM_NUM>;

void ToContiguousStrides(const Shape& shape, Strides& strides);

}  // namespace op

// The memory that a tensor and its views share.
struct aclStorage {
  void* GetAddr() const { return address; }
  bool IsFromWorkspace() const { return is_temporary; }

  void* address = nullptr;
  bool is_temporary = false;  // The executor allocates it for each run, with `values` at its start.
  uint64_t bytes = 0;         // Of a temporary: as far as any step reaches.
  std::vector<uint8_t> values = {};
};

// Its setters are const in the vendor's interface.
struct aclTensor {
  op::DataType GetDataType() const { return dtype; }
  const op::Shape& GetViewShape() const { return shape; }
  const op::Shape& GetStorageShape() const { return storage_shape; }
  const op::Shape& GetOriginalShape() const { return original_shape; }
  const op::Strides& GetViewStrides() const { return strides; }
  int64_t GetViewOffset() const { return offset; }
  int64_t GetStorageOffset() const { return 0; }
  op::Format GetViewFormat() const { return view_format; }
  op::Format GetStorageFormat() const { return format; }
  op::Format GetOriginalFormat() const { return original_format; }
  const aclStorage* GetStorage() const { return storage.get(); }
  void* GetStorageAddr() const { return storage->address; }
  void* GetData() const { return storage->address; }
  bool IsFromWorkspace() const { return storage->is_temporary; }
  int64_t Numel() const { return shape.GetShapeSize(); }
  int64_t Size() const { return Numel(); }
  bool IsEmpty() const { return Numel() == 0; }

  void SetDataType(op::DataType value) const { dtype = value; }
  void SetViewShape(const op::Shape& value) const { op::ToContiguousStrides(shape = value, strides); }
  void SetStorageShape(const op::Shape& value) const { storage_shape = value; }
  void SetOriginalShape(const op::Shape& value) const { original_shape = value; }
  void SetViewStrides(const op::Strides& value) const { strides = value; }
  void SetViewOffset(int64_t value) const { offset = value; }
  void SetViewFormat(op::Format value) const { view_format = value; }
  void SetStorageFormat(op::Format value) const { format = value; }
  void SetOriginalFormat(op::Format value) const { original_format = value; }
  void SetStorageAddr(void* value) const { storage->address = value; }

  mutable op::DataType dtype = ge::DT_UNDEFINED;
  mutable op::Format format = ge::FORMAT_ND, view_format = ge::FORMAT_ND, original_format = ge::FORMAT_ND;
  mutable op::Shape shape = {}, storage_shape = {}, original_shape = {};
  mutable op::Strides strides = {};  // In elements, as is the offset.
  mutable int64_t offset = 0;
  std::shared_ptr<aclStorage> storage = {};
};

struct aclScalar {
  op::DataType GetDataType() const { return dtype; }
  const void* GetData() const { return bits; }
  uint64_t Size() const { return ge::GetSizeInBytes(1, dtype); }
  bool ToBool() const { return number() != 0; }
  int8_t ToInt8() const { return static_cast<int8_t>(ToInt64()); }
  int16_t ToInt16() const { return static_cast<int16_t>(ToInt64()); }
  int32_t ToInt32() const { return static_cast<int32_t>(ToInt64()); }
  int64_t ToInt64() const { return static_cast<int64_t>(number()); }
  uint8_t ToUint8() const { return static_cast<uint8_t>(ToInt64()); }
  uint16_t ToUint16() const { return static_cast<uint16_t>(ToInt64()); }
  uint32_t ToUint32() const { return static_cast<uint32_t>(ToInt64()); }
  uint64_t ToUint64() const { return static_cast<uint64_t>(number()); }
  op::fp16_t ToFp16() const { return op::fp16_t(ToFloat()); }
  op::bfloat16 ToBf16() const { return op::bfloat16(ToFloat()); }
  float ToFloat() const { return static_cast<float>(number()); }
  double ToDouble() const { return static_cast<double>(number()); }
  template <typename To>
  bool CheckOverflows() const {
    using Limits = std::numeric_limits<To>;
    const long double value = number();
    const bool is_finite = __builtin_isfinite(value);
    return is_finite
               ? value < static_cast<long double>(Limits::lowest()) || value > static_cast<long double>(Limits::max())
               : Limits::is_integer;
  }

  // Of a complex number, its real part.
  long double number() const;

  op::DataType dtype;
  uint64_t bits[2];
};

template <typename T>
struct aclArray {
  aclArray(const T* values, uint64_t size) : items(new T[size]), count(size) {
    std::copy(values, values + size, items.get());
  }

  uint64_t Size() const { return count; }
  const T* GetData() const { return items.get(); }
  T& operator[](uint64_t index) const { return items[index]; }
  const T* begin() const { return items.get(); }
  const T* end() const { return items.get() + count; }

  std::unique_ptr<T[]> items;
  uint64_t count;
};

// clang-format off
struct aclIntArray : aclArray<int64_t> { using aclArray::aclArray; };
struct aclFloatArray : aclArray<float> { using aclArray::aclArray; };
struct aclBoolArray : aclArray<bool> { using aclArray::aclArray; };
struct aclTensorList : aclArray<const aclTensor*> { using aclArray::aclArray; };
struct aclScalarList : aclArray<const aclScalar*> { using aclArray::aclArray; };
// clang-format on
