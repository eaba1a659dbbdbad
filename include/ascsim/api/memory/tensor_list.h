// ListTensorDesc: how a kernel reads a dynamic input or output.
//
// The list is 64-bit words: the byte offset of the pointers; then for each tensor its rank (low half) and index (high
// half), followed by its dimensions, or by one unused word if it has none; then the pointers.
#pragma once

#include "ascsim/api/memory/global_tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  __gm__ T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  __gm__ T* data_ = nullptr;
  uint32_t rank_ = 0, index_ = 0;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(__gm__ void* data, uint32_t length = 0xffffffff, uint32_t count = 0xffffffff) {
    Init(data, length, count);
  }

  void Init(__gm__ void* data, uint32_t /*length*/ = 0xffffffff, uint32_t /*count*/ = 0xffffffff) {
    words_ = (const uint64_t*)data;
    count_ = 0;
    for (const uint64_t* record = words_ + 1; record < pointers(); record = after(record)) ++count_;
  }

  uint32_t GetSize() const { return count_; }

  // Null past the last tensor.
  template <typename T>
  __gm__ T* GetDataPtr(uint32_t index) const {
    return index < count_ ? reinterpret_cast<__gm__ T*>(pointers()[index]) : nullptr;
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    const uint64_t* record = words_ + 1;
    for (uint32_t i = 0; i < index && i < count_; ++i) record = after(record);
    desc.rank_ = index < count_ ? static_cast<uint32_t>(*record) : 0;
    desc.index_ = index;
    desc.data_ = GetDataPtr<T>(index);
    for (uint32_t axis = 0; axis < desc.rank_ && desc.shape_ != nullptr; ++axis) desc.shape_[axis] = record[1 + axis];
  }

 private:
  const uint64_t* pointers() const { return words_ + words_[0] / sizeof(uint64_t); }
  static const uint64_t* after(const uint64_t* record) {
    const auto rank = static_cast<uint32_t>(*record);
    return record + 1 + (rank == 0 ? 1 : rank);
  }

  const uint64_t* words_ = nullptr;
  uint32_t count_ = 0;
};

}  // namespace AscendC
