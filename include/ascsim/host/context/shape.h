// Shapes, as the host functions of an operator see them.
#pragma once

#include <initializer_list>

#include "ascsim/host/graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    if (dims.size() > kMaxDimNum) return;
    for (const int64_t dim : dims) AppendDim(dim);
  }

  bool operator==(const Shape& other) const;
  bool operator!=(const Shape& other) const { return !(*this == other); }
  const int64_t& operator[](size_t index) const { return dims_[index]; }
  int64_t& operator[](size_t index) { return dims_[index]; }

  // 1 for a scalar; kInvalidDimValue on overflow.
  int64_t GetShapeSize() const;
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { SetDimNum(0); }
  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) {
    rank_ = rank;
    ascsim_unset = false;
  }
  int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
  // Raises the rank to include that dimension.
  void SetDim(size_t index, int64_t value);
  Shape& AppendDim(int64_t value);

  bool ascsim_unset = false;  // Tells an output that inference left alone from a scalar.

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_, storage_;
};

template <typename T>
class Range {
 public:
  Range() = default;
  Range(T* min, T* max) : min_(min), max_(max) {}
  explicit Range(T* both) : min_(both), max_(both) {}

  const T* GetMin() const { return min_; }
  const T* GetMax() const { return max_; }
  T* GetMin() { return min_; }
  T* GetMax() { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }
  bool operator==(const Range& other) const { return *min_ == *other.min_ && *max_ == *other.max_; }

 private:
  T *min_ = nullptr, *max_ = nullptr;
};

}  // namespace gert
