// The attributes of a call, by their place in the prototype.
#pragma once

#include <memory>

#include "ascsim/host/graph/types.h"

namespace gert {

class ContinuousVector {
 public:
  ContinuousVector(const void* data, size_t size) : data_(data), size_(size), capacity_(size) {}

  // An empty vector, followed by room for its elements. Null if that is more than can be allocated.
  template <typename T>
  static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
    return create(capacity, sizeof(T));
  }

  size_t GetSize() const { return size_; }
  ge::graphStatus SetSize(size_t size);
  size_t GetCapacity() const { return capacity_; }
  const void* GetData() const { return data_; }
  void* MutableData() { return const_cast<void*>(data_); }

 private:
  static std::unique_ptr<uint8_t[]> create(size_t capacity, size_t element_bytes);

  const void* data_;
  size_t size_, capacity_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector : private ContinuousVector {
 public:
  using ContinuousVector::GetSize;
  const gert::ContinuousVector* Get(size_t index) const {
    return index < GetSize() ? static_cast<const gert::ContinuousVector*>(GetData()) + index : nullptr;
  }
};

// Every getter returns null past the last attribute.
class RuntimeAttrs {
 public:
  RuntimeAttrs(const void* const* values, size_t count) : values_(values), count_(count) {}

  size_t GetAttrNum() const { return count_; }
  template <typename T>
  const T* GetAttrPointer(size_t index) const {
    return index < count_ ? static_cast<const T*>(values_[index]) : nullptr;
  }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

 private:
  const void* const* values_;
  size_t count_;
};

}  // namespace gert
