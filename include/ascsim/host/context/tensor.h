// Tensors, as the host functions of an operator see them.
#pragma once

#include "ascsim/host/context/shape.h"

namespace gert {

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
struct TensorPlacementUtils {
  static bool IsOnDevice(TensorPlacement placement) { return placement == kOnDeviceHbm || placement == kOnDeviceP2p; }
  static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost || placement == kFollowing; }
  static bool IsOnHostFollowing(TensorPlacement placement) { return placement == kFollowing; }
  static bool IsOnHostNotFollowing(TensorPlacement placement) { return placement == kOnHost; }
  static bool IsOnDeviceHbm(TensorPlacement placement) { return placement == kOnDeviceHbm; }
  static bool IsOnDeviceP2p(TensorPlacement placement) { return placement == kOnDeviceP2p; }
};
using TensorAddress = void*;

// Only graph compilation pads dimensions, so here it is always empty.
struct ExpandDimsType {};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType&) : origin_(origin), storage_(storage) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  void SetOriginFormat(ge::Format format) { origin_ = format; }
  void SetStorageFormat(ge::Format format) { storage_ = format; }
  bool operator==(const StorageFormat& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND, storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return dtype_; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  bool IsExist() const { return true; }
  StorageFormat& MutableFormat() { return format_; }
  void SetDataType(ge::DataType dtype) { dtype_ = dtype; }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

 private:
  ge::DataType dtype_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType dtype)
      : Tensor(shape, format, kOnDeviceHbm, dtype, nullptr) {}
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType dtype,
         TensorAddress address)
      : shape_(shape), placement_(placement), address_(address) {
    MutableFormat() = format;
    SetDataType(dtype);
  }

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }
  TensorPlacement GetPlacement() const { return placement_; }

  const void* GetAddr() const { return address_; }
  void* GetAddr() { return address_; }
  template <typename T>
  const T* GetData() const {
    return static_cast<const T*>(address_);
  }
  template <typename T>
  T* GetData() {
    return static_cast<T*>(address_);
  }

 private:
  StorageShape shape_;
  TensorPlacement placement_ = kOnDeviceHbm;
  void* address_ = nullptr;
};

using TensorRange = Range<Tensor>;

}  // namespace gert
